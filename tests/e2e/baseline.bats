#!/usr/bin/env bats
# Known findings do not fail a check: docs/ci.md.

load helpers
load miscompile

setup() {
    isolate
}

# check_input NAME OPTION...
check_input() {
    command_of "$1"
    irstep check --strict "${@:2}" -- "${COMMAND[@]}"
}

@test "a known finding passes wherever it moves to, and another fails" {
    run -0 check_input misuse-silent-root-change --write-baseline=known
    run -1 check_input misuse-success-no-change --baseline=known
    contains "$output" SuccessWithoutChange
    command_of misuse-silent-root-change
    { printf '\n\n' && sed 's/@main/@renamed/' "$INPUTS/misuse-silent-root-change.mlir"; } >moved.mlir
    local moved=("${COMMAND[@]/builtin.module(/builtin.module(symbol-dce,}")
    run -0 irstep check --strict --baseline=known -- "${moved[@]//$INPUTS\/*/moved.mlir}"
    same "$output" "irstep: the baseline has 1 finding of this run"
}

@test "an entry for a miscompile covers one function, and one with no function still covers all" {
    run -0 execute "" --write-baseline=known < <(divisions half:2)
    run -0 execute cse --baseline=known < <(divisions third:3 half:2 | sed 's/%x/%renamed/g')
    run -1 execute "" --baseline=known < <(divisions half:4)
    run -1 execute "" --baseline=known < <(divisions half:2 other:2)
    contains "$output" "changes what @other computes"
    jq -c 'del(.miscompiled)' known >released
    run -0 execute "" --baseline=released < <(divisions half:2)
    contains "$output" "names no function"
}

@test "a known miscompile does not hide another function that the same step breaks" {
    divisions half:2 | sed 's/func.func/& private/' >callee.mlir
    calling() {
        cat callee.mlir
        printf 'func.func @%s(%%x: i32) -> i32 { %%0 = call @half(%%x) : (i32) -> i32 return %%0 : i32 }\n' "$@"
    }
    run -0 execute "" --write-baseline=known < <(calling first)
    run -1 execute "" --baseline=known < <(calling first second)
    contains "$output" '@second differs after this step too'
}

@test "a known miscompile does not hide a later one of the same function" {
    local later='faulty-become{file=after.mlir}'
    cat >two.mlir <<'END'
func.func @both(%x: i32) -> (i32, i32) {
  %two = arith.constant 2 : i32
  %half = arith.divsi %x, %two : i32
  %sum = arith.addi %x, %x : i32
  return %half, %sum : i32, i32
}
END
    run -0 execute "" --write-baseline=known <two.mlir
    "$MLIR_OPT" two.mlir "--load-pass-plugin=$PLUGIN" --pass-pipeline='builtin.module(faulty-miscompile)' |
        sed 's/addi %arg0, %arg0/muli %arg0, %arg0/' >after.mlir
    run -1 execute "$later" --baseline=known <two.mlir
    contains "$output" faulty-become
    run -0 execute "$later" --write-baseline=known <two.mlir
    run -0 execute "$later" --baseline=known <two.mlir
}

@test "checks that run at once add to one baseline, and keep its comments" {
    printf '\xEF\xBB\xBF# ours\r\n\r\n# no line end' >known
    local name pids=()
    for name in misuse-silent-{root,far}-change{,} legalize-rolled-back; do
        check_input "$name" --write-baseline=known 2>/dev/null &
        pids+=($!)
    done
    wait "${pids[@]}"
    same "$(grep -c '^#' known) $(grep -c '^{' known)" "2 3"
    sed -i 's/^{/{"ticket": 7, /; s/$/\r/' known
    run -0 check_input legalize-rolled-back --baseline=known
}

@test "a missing or foreign baseline is an error, and is never overwritten" {
    run -125 check_input legalize-rolled-back --baseline=absent
    contains "$output" absent
    printf '# notes\nbuy milk\n' >notes
    run -125 check_input legalize-rolled-back --write-baseline=notes
    contains "$output" "notes:2: this is no entry of a baseline"
    same "$(<notes)" $'# notes\nbuy milk'
    echo '{"kind": "crash"}' >short
    run -125 check_input legalize-rolled-back --baseline=short
    contains "$output" "short:1: the entry has no text for 'severity'"
}
