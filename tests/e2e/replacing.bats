#!/usr/bin/env bats
# A new recording takes an old one's place only when it has a step, and only one recorder has a name.

load helpers
load terminal

setup() {
    isolate
    TOUR=$ROOT/examples/tour.mlir
    mkdir out
}

teardown() {
    touch go
}

# record_until_go: records into out/run.irstep in the background, and compiles once `go` exists.
record_until_go() {
    # shellcheck disable=SC2016
    "$IRSTEP" record -o out/run.irstep -- sh -c 'touch started; until [ -e go ]; do sleep .05; done; "$@"' - \
        "$MLIR_OPT" "$TOUR" --cse >/dev/null 2>>said.txt 3>&- &
}

holds_one_file() {
    same "$(ls -A out)" run.irstep
}

@test "a run with no step leaves the old recording and its notes" {
    irstep --batch -o out/run.irstep -ex continue -ex 'note mine' "$TOUR" --canonicalize
    cp out/run.irstep before
    run -1 irstep record -o out/run.irstep "$TOUR" --csee
    contains "$output" 'out/run.irstep still holds the earlier recording'
    run -1 irstep check -o out/run.irstep "$TOUR" --csee
    contains "$output" "Unknown command line argument '--csee'"
    run -125 irstep record -o out/run.irstep -- true
    run -2 irstep --batch -o out/run.irstep "$TOUR" --csee
    run -2 irstep import -o out/run.irstep "$TOUR"
    cmp before out/run.irstep
    holds_one_file

    irstep record -o out/run.irstep "$TOUR" --cse >/dev/null
    same "$(irstep log --json out/run.irstep | jq -r .kind | sed -n '1p;$p' | xargs)" 'load pass'
    same "$(sqlite3 out/run.irstep 'SELECT count(*) FROM bookmarks')" 0
    holds_one_file
}

@test "so does one that is killed before its first step" {
    irstep record -o out/run.irstep "$TOUR" --canonicalize >/dev/null
    cp out/run.irstep before
    record_until_go
    eventually test -e started
    run -125 irstep record -o out/run.irstep "$TOUR"
    contains "$output" 'another irstep is recording into it'
    kill -9 $!
    eventually holds_one_file
    cmp before out/run.irstep
}

@test "of several recorders that start at once, one gets the file" {
    local recorders=() statuses=() each
    for each in 1 2 3 4; do
        record_until_go
        recorders+=($!)
    done
    three_are_refused() { [ "$(grep -c 'another irstep is recording into it' said.txt)" = 3 ]; }
    eventually three_are_refused
    touch go
    for each in "${recorders[@]}"; do
        wait "$each" && statuses+=(0) || statuses+=($?)
    done
    same "$(printf '%s\n' "${statuses[@]}" | sort | xargs)" '0 125 125 125'
    holds_one_file
}

# bats test_tags=once
@test "no lock covers the whole recording, as an flock does on NFS" {
    strace -o calls -e trace=flock,fcntl "$IRSTEP" record -o out/run.irstep "$TOUR" --cse >/dev/null
    grep -q F_OFD_SETLK calls
    run -1 grep -e '^flock' -e 'F_OFD_SETLK.*l_start=0,' calls
}

@test "another machine reads a recording only when it has ended" {
    unshare --map-root-user --mount true || skip 'no private mount can be made here'
    echo elsewhere >boot_id
    # shellcheck disable=SC2016
    local elsewhere=(unshare --map-root-user --mount sh -c
        'mount --bind boot_id /proc/sys/kernel/random/boot_id && "$@"' - "$IRSTEP")
    record_until_go
    eventually test -e started
    run -2 "${elsewhere[@]}" log out/run.irstep
    contains "$output" 'another machine is recording into it'
    irstep log out/run.irstep
    touch go
    wait $!
    "${elsewhere[@]}" show out/run.irstep last
}

@test "a folder is no input" {
    run -125 irstep check out
    same "$output" "irstep: out is a folder: name one input file, or a command after '--'"
    run -0 irstep check <"$TOUR"
    same "$output" ''
}
