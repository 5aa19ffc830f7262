#!/usr/bin/env bats
# The tests that reduce and repro write fail while the bug is there, and pass once it is fixed.

load helpers
load lit
load miscompile

setup() {
    isolate
}

# guards PATTERN STATUS: the RUN line of test.mlir ends with STATUS, and passes with PATTERN's twin.
guards() {
    run "-$2" lit
    sed -i "1s/$1/&Fixed/" test.mlir
    lit
}

# both_guard INPUT PATTERN STATUS [OPTION...]
both_guard() {
    record_input "$1"
    for question in repro reduce; do
        run -0 irstep "$question" --yes -o test.mlir "${@:4}" run.irstep
        guards "$2" "$3"
    done
}

@test "for a failed legalization" {
    both_guard legalize-all-declined NeedsLayout 1
}

@test "for a crash" {
    both_guard crash-segfault Segfault 139
}

@test "for invalid IR that heals" {
    both_guard invalid-heals UseBeforeDef 1
    contains "$(head -1 test.mlir)" "// RUN: irstep check --strict -- mlir-opt %s"
}

@test "for a misuse" {
    both_guard misuse-silent-root-change SilentRootChange 1
    run -0 irstep record -o again.irstep test.mlir --run 1
}

# bats test_tags=once
@test "for a loop" {
    both_guard loop-in-place TouchForever 124 --timeout 2
    contains "$(head -1 test.mlir)" "// RUN: timeout 2 mlir-opt %s"
    run -0 irstep record -o again.irstep test.mlir --run 1
}

# bats test_tags=once
@test "for a miscompile, whose test says on which arguments" {
    record_miscompile "$ROOT/examples/average.mlir"
    irstep bisect --yes run.irstep >/dev/null || true
    run -0 irstep reduce --yes -o test.mlir run.irstep
    contains "$output" "confirmed miscompile by DivideByShifting"
    same "$(grep -v '^//' test.mlir | grep -o 'arith\.[a-z]*' | xargs)" "arith.constant arith.divsi"
    contains "$(<test.mlir)" $'// argument 0: -1 : i32\n// result 0 differs'
    run -1 lit
    sed -i -E '1s/faulty-miscompile(\{[^}]*\})?/faulty-miscompile{fixed=true}/' test.mlir
    lit
}

@test "a test that repro did not run has the same RUN line" {
    record_input invalid-heals
    irstep repro --no-run -o test.mlir run.irstep
    guards UseBeforeDef 1
}

@test "a test that cannot be written is printed" {
    record_input pass-fails-with-error
    for question in repro reduce; do
        run -1 --separate-stderr irstep "$question" --yes -o /dev/full run.irstep
        contains "$output" "// RUN: "
        # shellcheck disable=SC2154
        contains "$stderr" "No space left on device"
    done
}
