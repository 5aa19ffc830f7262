#!/usr/bin/env bats
# Those who read a growing recording, and limits on files, leave the compile alone.

load helpers
load terminal

setup() {
    isolate
}

teardown() {
    [ -z "${RECORDER:-}" ] || kill -9 "$RECORDER" 2>/dev/null || true
}

# Records a compile that begins when the file `go` appears. Sets RECORDER.
record_on_cue() {
    # shellcheck disable=SC2016
    "$IRSTEP" record -o run.irstep -- bash -c 'until [ -e go ]; do sleep 0.02; done; "$@"' - \
        "$MLIR_OPT" "$ROOT/examples/tour.mlir" --canonicalize >out.mlir 3>&- &
    RECORDER=$!
    eventually test -e run.irstep
}

# read_through_compile SQL: a sqlite3 that has run SQL stays open until the recording has ended.
read_through_compile() {
    record_on_cue
    mkfifo orders
    sqlite3 run.irstep <orders >answers.txt 3>&- &
    local reader=$!
    exec 8>orders
    printf '%s\n' '.timeout 5000' "$1" '.system touch go' >&8
    wait "$RECORDER"
    same "$(echo run.irstep*)" run.irstep
    same "$(sqlite3 run.irstep 'PRAGMA journal_mode; PRAGMA integrity_check')" $'delete\nok'
    echo 'SELECT count(*) > 0 FROM steps;' >&8
    exec 8>&-
    wait "$reader"
    irstep record -o alone.irstep "$ROOT/examples/tour.mlir" --canonicalize >/dev/null
    same "$(irstep log --json run.irstep 2>&1)" "$(irstep log --json alone.irstep)"
}

@test "a reader that never ends its transaction keeps its view, and stalls nothing" {
    read_through_compile 'BEGIN; SELECT count(*) FROM steps;'
    same "$(<answers.txt)" $'0\n0'
}

@test "a reader that stays connected sees the end" {
    read_through_compile 'SELECT count(*) FROM steps;'
    same "$(<answers.txt)" $'0\n1'
}

# under_limit BYTES WORD...: runs irstep with that limit on the size of files.
under_limit() {
    prlimit --fsize="$1" "$IRSTEP" "${@:2}"
}

into_file() {
    "$@" >output.txt
}

@test "past a limit on the size of files, each command says so" {
    tour=$ROOT/examples/tour.mlir
    irstep record -o whole.irstep "$tour" --canonicalize --mlir-print-ir-after-all &>log.txt
    for command in "record -o run.irstep $tour" "check $tour" "--batch -ex continue $tour" \
        'import -o run.irstep log.txt' 'export -o trace.json trace whole.irstep' \
        'show whole.irstep last' 'log --json whole.irstep'; do
        read -ra words <<<"$command"
        run into_file under_limit 100 "${words[@]}"
        ((status > 0 && status < 128))
        contains "$output" 'File too large'
    done
    same "$(echo run.irstep*)" 'run.irstep*'
}

@test "the compiler meets that limit as it would alone" {
    # shellcheck disable=SC2016
    report=(bash -c 'grep SigIgn /proc/$$/status; "$@" >/dev/null' - "$MLIR_OPT" "$ROOT/examples/tour.mlir")
    same "$(irstep record -o run.irstep -- "${report[@]}")" "$("${report[@]}")"
    same "$(trap '' XFSZ HUP && irstep record -o run.irstep -- "${report[@]}")" \
        "$(trap '' XFSZ HUP && "${report[@]}")"
}
