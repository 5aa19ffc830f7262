#!/usr/bin/env bats
# `irstep probe build`, for this build's own MLIR and for each prefix in $IRSTEP_TEST_PREFIXES.
# bats file_tags=once

load helpers

setup() {
    isolate
    export XDG_CACHE_HOME=$PWD/cache
}

# works_with PREFIX
works_with() {
    local opt=$1/bin/mlir-opt tour=$ROOT/examples/tour.mlir flags
    run -125 irstep record -o run.irstep -- "$opt" "$tour"
    contains "$output" 'irstep probe build'
    irstep probe build "$1"
    irstep doctor -- "$opt"
    for flags in --canonicalize '--convert-scf-to-cf --convert-to-llvm'; do
        # shellcheck disable=SC2086
        irstep record -o run.irstep -- "$opt" "$tour" $flags >out.mlir
        same "$(irstep show run.irstep last | "$opt")" "$(cat out.mlir)"
        contains "$(irstep log --json run.irstep | jq .kind)" pattern
        same "$(irstep why --json run.irstep)" ''
    done
    contains "$(irstep show run.irstep 1)" '// marked replaced by'
    sed 's/arith.muli %price, %count/arith.muli %price, %fees/' "$tour" >broken.mlir
    run -1 irstep check -- "$opt" broken.mlir
    contains "$output" 'operand #1 does not dominate this use'
}

@test "an irstep with no probe of its own builds one, and finds it again" {
    cp "$IRSTEP" "$BUILD/irstep-preload.so" .
    cp -r "$ROOT/probe" "$ROOT/ir" .
    IRSTEP=$PWD/irstep
    works_with "$(dirname "$(sed -n 's/^MLIR_LIBDIR = //p' "$BUILD/Makefile")")"
}

@test "other releases of MLIR" {
    [ -n "${IRSTEP_TEST_PREFIXES:-}" ] || skip 'scripts/test --help says how to add them'
    for prefix in $IRSTEP_TEST_PREFIXES; do
        works_with "$prefix"
    done
}
