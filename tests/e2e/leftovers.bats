#!/usr/bin/env bats
# However irstep ends, what it started for its own ends goes with it.

load helpers
load terminal
load miscompile

setup() {
    isolate
    export TMPDIR=$PWD/$'it\'s a\nfolder'
    mkdir "$TMPDIR"
    TOUR=$ROOT/examples/tour.mlir
}

is_gone() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

is_tidy() {
    [ -z "$(ls -A "$TMPDIR")" ]
}

# kill_when_started ARGS...: runs irstep, and kills it once a process has written its id to `pid`.
kill_when_started() {
    "$IRSTEP" "$@" &>/dev/null 3>&- &
    local started=$!
    eventually test -s pid
    run ! is_tidy
    kill -9 "$started"
    eventually is_gone "$(<pid)"
    eventually is_tidy
}

@test "a killed check leaves no folder, and none of the command's processes" {
    kill_when_started check -- sh -c "sleep 60 & echo \$! >pid; wait"
}

@test "nor does a killed trial" {
    irstep record -o run.irstep "$TOUR" --canonicalize >/dev/null
    kill_when_started bisect --yes run.irstep -- sh -c "sleep 60 & echo \$! >'$PWD/pid'; wait" {}
}

@test "a program that sleeps meets its time limit" {
    cat >sleepy.mlir <<'END'
func.func private @sleep(i32) -> i32
func.func @main() -> i32 {
  %long = arith.constant 600 : i32
  %left = func.call @sleep(%long) : (i32) -> i32
  %two = arith.constant 2 : i32
  %half = arith.divsi %left, %two : i32
  return %half : i32
}
END
    record_miscompile sleepy.mlir
    run -2 timeout 15 "$IRSTEP" bisect --yes --timeout 0.3 run.irstep
    contains "$output" 'does not return in time'
    is_tidy
}
