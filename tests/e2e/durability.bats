#!/usr/bin/env bats
# Whatever ends a recording, what is left opens and is a true prefix.

load helpers
load terminal

setup() {
    isolate
    command_of loop-two-patterns
}

teardown() {
    [ -z "${RECORDER:-}" ] || kill -9 "$RECORDER" 2>/dev/null || true
}

step_count() {
    sqlite3 run.irstep 'SELECT count(*) FROM step_rows'
}

has_steps() {
    irstep show run.irstep "$(($1 - 1))" 2>/dev/null
}

is_gone() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

# start_recording STEPS: records COMMAND in the background until that many steps can be read. The
# compiler is a script's child. Sets RECORDER and COMPILER.
start_recording() {
    # shellcheck disable=SC2016
    "$IRSTEP" record -o run.irstep --keep-loops -- \
        bash -c '"$@" & echo $! >compiler.pid; wait $!' - "${COMMAND[@]}" &>output.txt 3>&- &
    RECORDER=$!
    eventually has_steps "$1"
    COMPILER=$(<compiler.pid)
}

finish_recording() {
    STATUS=0
    wait "$RECORDER" || STATUS=$?
    RECORDER=
    eventually is_gone "$COMPILER"
}

# is_prefix [STEP]: run.irstep is sound, and up to STEP or its end the same as an undisturbed run.
is_prefix() {
    local last=${1:-$(($(step_count) - 1))}
    run -124 irstep record -o whole.irstep --keep-loops --max-steps "$last" -- "${COMMAND[@]}"
    same "$(irstep show run.irstep "$last")" "$(irstep show whole.irstep "$last")"
    local steps="SELECT step, rule, op, verdict, result FROM step_rows WHERE step <= $last"
    cmp <(sqlite3 run.irstep "$steps") <(sqlite3 whole.irstep "$steps")
    same "$(sqlite3 run.irstep 'PRAGMA integrity_check')" ok
}

@test "killing irstep leaves an unfinished prefix and no compiler" {
    start_recording 1000
    contains "$(irstep show run.irstep 1 2>&1)" 'unfinished and still growing'
    kill -9 "$RECORDER"
    finish_recording
    contains "$(irstep show run.irstep 1 2>&1)" 'run.irstep is unfinished: it holds the first'
    (($(step_count) >= 1000))
    is_prefix
}

@test "killing irstep also ends a compiler that hangs inside a pattern" {
    command_of hang-in-pattern
    start_recording 1
    kill -9 "$RECORDER"
    finish_recording
}

@test "killing the compiler ends the recording with a crash" {
    start_recording 1000
    kill -9 "$COMPILER"
    finish_recording
    same "$STATUS" 137
    same "$(sqlite3 run.irstep 'SELECT result FROM steps ORDER BY step DESC LIMIT 1')" crashed
    contains "$(irstep why run.irstep)" SIGKILL
    is_prefix $(($(step_count) - 2))
}

@test "SIGTERM reaches the compiler, and the recording says so" {
    start_recording 10
    kill -TERM "$RECORDER"
    finish_recording
    same "$STATUS" 143
    contains "$(irstep why run.irstep)" SIGTERM
}

@test "a process that outlives the compiler and goes on writing does not hold irstep" {
    # shellcheck disable=SC2016
    irstep record -o run.irstep -- bash -c '"$@"; yes >&2 & echo $! >yes.pid' - \
        "$MLIR_OPT" "$ROOT/examples/tour.mlir" &>/dev/null 3>&-
    run ! is_gone "$(<yes.pid)"
    kill "$(<yes.pid)"
    contains "$(irstep show run.irstep last)" @order_total
}

# bats test_tags=once
@test "irstep may be killed at each of its writes" {
    words=(record -o run.irstep "$ROOT/examples/tour.mlir" --canonicalize)
    irstep "${words[@]}" >/dev/null
    mv run.irstep whole.irstep
    for ((write = 1, status = 137; status == 137; write++)); do
        rm -f run.irstep*
        run strace -o /dev/null -e inject=pwrite64:signal=KILL:when=$write "$IRSTEP" "${words[@]}"
        [ -e run.irstep ] || continue
        irstep log --json run.irstep >log.json 2>said.txt
        same "$(sqlite3 run.irstep 'PRAGMA integrity_check')" ok
        steps=$(wc -l <log.json)
        same "$(<log.json)" "$(irstep log --json whole.irstep | head -n "$steps")"
        cmp -s log.json <(irstep log --json whole.irstep) || contains "$(<said.txt)" unfinished
        same "$(echo run.irstep-wa?)" 'run.irstep-wa?'
        ((steps == 0)) || same "$(irstep show run.irstep last 2>/dev/null)" \
            "$(irstep show whole.irstep $((steps - 1)))"
    done
    ((status == 0 && write > 50))
}

@test "a full disk stops the compile, says why, and leaves a prefix" {
    unshare --map-root-user --mount true || skip 'no private mount can be made here'
    mkdir small
    # shellcheck disable=SC2016
    run unshare --map-root-user --mount bash -c 'mount -t tmpfs -o size=12m none small &&
        "$@"; echo "left with $?"; cp small/* .' - \
        "$IRSTEP" record -o small/run.irstep --keep-loops -- "${COMMAND[@]}"
    contains "$output" 'small/run.irstep: database or disk is full'
    contains "$output" 'left with 125'
    contains "$(irstep show run.irstep 0 2>&1)" unfinished
    is_prefix
}

@test "so does a limit on the size of files" {
    run -125 prlimit --fsize=12000000 "$IRSTEP" record -o run.irstep --keep-loops -- "${COMMAND[@]}"
    contains "$output" 'run.irstep: File too large'
    contains "$(irstep show run.irstep 0 2>&1)" unfinished
    is_prefix
}

@test "a finished recording is one file, and opens from a read-only folder" {
    mkdir kept
    irstep record -o kept/run.irstep "$ROOT/examples/tour.mlir" --canonicalize >out.mlir
    same "$(ls -A kept)" run.irstep
    expected=$(irstep show kept/run.irstep last)
    chmod -R a-w kept
    reader=("$IRSTEP")
    ((EUID != 0)) || reader=(setpriv --bounding-set=-dac_override --inh-caps=-all "$IRSTEP")
    run -0 "${reader[@]}" show kept/run.irstep last
    same "$output" "$expected"
    "${reader[@]}" replay --batch -ex continue -ex why kept/run.irstep
    run ! "${reader[@]}" replay --batch -ex 'note mine' kept/run.irstep
    contains "$output" read
    chmod u+w kept
}

@test "a second irstep does not record over one that is growing" {
    start_recording 1
    run -125 irstep record -o run.irstep "$ROOT/examples/tour.mlir"
    contains "$output" 'another irstep is recording into it'
}

@test "a recording holds nothing of the environment" {
    PRIVATE_NAME=private-value record_input crash-segfault
    run -1 grep -c -e PRIVATE_NAME -e private-value -e LD_PRELOAD run.irstep
    mkdir blobs
    for table in sources terms large_terms edits keyframes; do
        sqlite3 run.irstep "SELECT writefile('blobs/$table' || rowid, data) FROM $table"
    done
    cat blobs/* | zstd -dc >unpacked
    grep -q faulty.a unpacked
    run -1 grep -c -e PRIVATE_NAME -e private-value -e LD_PRELOAD unpacked
}
