#!/usr/bin/env bats
# Compiles that outlive the command, end early or wait for each other, under both probes.
# tests/compilers/embedder.cpp has the programs.
# shellcheck disable=SC2016,SC2154

load helpers
load terminal

setup_file() {
    [ -f "$BUILD/irstep-probe-headerless.so" ] || return 0
    local libraries llvm
    libraries=$(sed -n 's/^MLIR_LIBDIR = //p' "$BUILD/Makefile")
    read -ra llvm < <("$libraries/../bin/llvm-config" --libs)
    c++ -o "$BATS_FILE_TMPDIR/packaged" "$BUILD"/tests/compilers/*embedder.o -fuse-ld=lld \
        -Wl,--start-group "$libraries"/libMLIR*.a -Wl,--end-group -L"$libraries" \
        "-Wl,-rpath,$libraries" "${llvm[@]}"
}

setup() {
    isolate
}

teardown() {
    touch go
}

# with_each_probe TEST: runs the function with HOST set to a program that gets that probe.
with_each_probe() {
    for HOST in "$BUILD/embedder" "$BATS_FILE_TMPDIR/packaged"; do
        [ -x "$HOST" ] || continue
        echo "with $HOST"
        rm -f ready go run.irstep
        "$1"
    done
}

patterns_by_run() {
    irstep log --json run.irstep 2>/dev/null |
        jq -sc 'group_by(.run) | map(map(select(.kind == "pattern")) | length)'
}

findings() {
    irstep why --json run.irstep 2>/dev/null | jq -r '"\(.kind) \(.name)"'
}

state() {
    sqlite3 run.irstep "SELECT value FROM meta WHERE key = 'state'"
}

# outlived STATE [ARGUMENT]
outlived() {
    irstep record -o run.irstep -- "$HOST" server "${@:2}" >/dev/null 2>said.txt 3>&-
    contains "$(<said.txt)" '1 process(es) with MLIR outlived the command, and went on unwatched'
    same "$(state) $(findings)" "$1 "
    touch go
    eventually grep -q served said.txt
}

@test "a server outlives the command, and keeps its stderr" {
    idle() { outlived finished; }
    with_each_probe idle
}

@test "so does a compile that is under way, and the recording is unfinished" {
    busy() { outlived unfinished inside; }
    with_each_probe busy
}

@test "check does not pass what it left running" {
    run -125 irstep check -- "$BUILD/embedder" server 3>&-
    contains "$output" 'did not see all of the work'
    local later='"$0" plain; until [ -e go ]; do sleep .05; done >/dev/null 2>&1 &'
    run -125 irstep check -- sh -c "$later" "$BUILD/embedder" 3>&-
    contains "$output" 'may yet compile'
    run -0 irstep check --strict -- sh -c '"$0" plain & wait' "$BUILD/embedder"
}

@test "check does not pass a compiler that was started with another environment" {
    run -125 irstep check -- sh -c '"$0" plain; env -i "$0" plain' "$BUILD/embedder"
    contains "$output" 'in their environment: embedder'
    run -125 irstep check -- sh -c '"$0" plain; LD_PRELOAD= "$0" plain' "$BUILD/embedder"
    run -0 irstep check -- sh -c '"$0" plain; env -i true' "$BUILD/embedder"
    contains "$output" 'in their environment: true'
}

@test "a compiler that fails in a pipe is an error, unless the script asks for that" {
    run -1 irstep check -- sh -c '"$0" fail | cat' "$BUILD/embedder"
    contains "$output" 'error[pass-failure]'
    run -0 irstep check -- sh -c '! "$0" fail' "$BUILD/embedder"
}

@test "a host that closes its descriptors is still watched, and its new ones are left alone" {
    closes() {
        run -0 --separate-stderr irstep record -o run.irstep -- "$HOST" descriptors
        same "$stderr" $'replaced\nreplaced\nreplaced'
        same "$(patterns_by_run) $(findings)" '[3,3] '
    }
    with_each_probe closes
}

@test "an exception is a finding only if the command fails of it" {
    throws() {
        run -0 irstep check -o run.irstep -- "$HOST" throw
        contains "$output" '1 compile(s) ended in an exception'
        same "$(patterns_by_run) $(findings)" '[0,3] '
        run -1 irstep check -o run.irstep -- "$HOST" throw fatal
        same "$(findings)" 'crash Todo'
        contains "$output" 'cannot tell whether the program died of that exception'
    }
    with_each_probe throws
}

@test "a worker that its parent ends has not crashed, and one that overflows its stack has" {
    ends() {
        run -0 irstep check -o run.irstep -- "$HOST" worker
        contains "$output" '1 compile(s) were cut short'
        same "$(findings)" ''
        ulimit -Ss 8192
        run -1 irstep check -- "$HOST" worker overflow
        contains "$output" 'died by SIGSEGV in Todo'
    }
    with_each_probe ends
}

@test "other compiles wait their turn while a pass waits for its assembler" {
    waits() {
        run -0 irstep check --strict -o run.irstep -- sh -c \
            '"$0" assembler threads & until [ -e ready ]; do sleep .02; done; "$0" plain; wait' "$HOST"
        same "$(patterns_by_run)" '[3,3,3]'
    }
    with_each_probe waits
}

@test "check does not pass a compile that had to run unseen" {
    unseen() {
        run -125 irstep check -- "$HOST" child
        contains "$output" 'seemed to be waiting for'
    }
    with_each_probe unseen
}

@test "MLIR's reproducer is the one that it writes alone" {
    reproduces() {
        run -1 "$HOST" fail alone.mlir
        run -1 irstep record -o run.irstep -- "$HOST" fail watched.mlir
        lacks "$output" 'not recorded'
        contains "$(findings)" 'pass-failure work'
        grep -q 'disable_threading: false' alone.mlir
        cmp alone.mlir watched.mlir
    }
    with_each_probe reproduces
}
