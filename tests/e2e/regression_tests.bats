#!/usr/bin/env bats
# The tests that reduce and repro write fail while the bug is there, and pass once it is fixed.

load helpers
load lit
load miscompile

setup() {
    isolate
    export LLVM_DISABLE_SYMBOLIZATION=1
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

# bats test_tags=once
@test "for a failed legalization" {
    both_guard legalize-all-declined NeedsLayout 1
}

# bats test_tags=once
@test "for a crash" {
    both_guard crash-segfault Segfault 139
}

@test "for invalid IR that heals" {
    both_guard invalid-heals UseBeforeDef 1
    contains "$(head -1 test.mlir)" "// RUN: irstep check --strict -- mlir-opt %s"
}

# bats test_tags=once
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

@test "for output that does not parse back" {
    cat >in.mlir <<'END'
func.func @f(%x: i32) -> i32 {
  %0 = faulty.b %x : (i32) -> i32
  %1 = faulty.a %0 {misprint = "oops"} : (i32) -> i32
  return %1 : i32
}
END
    run -1 irstep check -o run.irstep in.mlir --load-dialect-plugin="$PLUGIN" --load-pass-plugin="$PLUGIN" \
        --pass-pipeline='builtin.module(cse,faulty-pass{action=Mark})'
    for question in repro reduce; do
        run -0 irstep "$question" --yes -o test.mlir run.irstep
        contains "$(head -1 test.mlir)" "' | mlir-opt --load-dialect-plugin="
        run -1 lit
        contains "$output" "<stdin>:"
    done
    lacks "$(<test.mlir)" faulty.b
    sed -i '1s/action=Mark/action=FailSilentlyFixed/' test.mlir
    lit
}

# bats test_tags=once
@test "for a translation" {
    cat >in.mlir <<'END'
llvm.func @bystander() {
  llvm.return
}
llvm.func @f(%x: i32) -> i64 {
  %sum = llvm.add %x, %x : i32
  %wide = builtin.unrealized_conversion_cast %sum : i32 to i64
  llvm.return %wide : i64
}
END
    run -1 irstep record -o run.irstep -- env MODE=1 \
        "$(sed -n 's/^MLIR_LIBDIR = //p' "$BUILD/Makefile")/../bin/mlir-translate" in.mlir --mlir-to-llvmir
    for question in repro reduce; do
        run -0 irstep "$question" --yes -o test.mlir run.irstep
        same "$(head -1 test.mlir)" '// RUN: env MODE=1 mlir-translate %s --mlir-to-llvmir'
        lacks "$(<test.mlir)" @bystander
        run -1 lit
    done
    contains "$(<test.mlir)" 'llvm.func @f(%arg0: i32)'
    lacks "$(<test.mlir)" llvm.add
    sed -i 's/= builtin.unrealized_conversion_cast/= llvm.sext/' test.mlir
    lit
}

# record_freed ACTION COUNT: a pass that reads freed memory, on a function with COUNT arguments.
record_freed() {
    printf 'func.func @f(%s) {\n  faulty.a : () -> ()\n  return\n}\n' "$(seq -s, -f '%%x%g: i32' "$2")" >in.mlir
    run ! irstep record -o run.irstep in.mlir --load-dialect-plugin="$PLUGIN" --load-pass-plugin="$PLUGIN" \
        --pass-pipeline="builtin.module(faulty-pass{action=$1})"
}

# bats test_tags=once
@test "a read of freed memory shows every time, with none of the arguments that it happened to need" {
    record_freed ReadFreed 10
    run -0 irstep reduce --yes -o test.mlir run.irstep
    contains "$(<test.mlir)" '@f() {'
    contains "$(head -1 test.mlir)" '// RUN: env GLIBC_TUNABLES='
    guards ReadFreed 139
}

@test "so does one whose first symptom was no crash" {
    record_freed RefuseFreed 1
    run -0 irstep reduce --yes -o test.mlir run.irstep
    contains "$output" "confirmed crash by pass faulty-pass"
    guards RefuseFreed 139
}

# bats test_tags=once
@test "an assertion needs no such help" {
    both_guard crash-assertion Assert 134
    contains "$(head -1 test.mlir)" '// RUN: mlir-opt %s'
}

@test "the RUN line has the command's variables, but no credential" {
    command_of pass-fails-with-error
    run -1 irstep record -o run.irstep -- env 'MODE=a b' HF_TOKEN=hush1 "${COMMAND[@]}"
    HF_TOKEN=hush2 run -0 irstep reduce --yes -o test.mlir run.irstep
    contains "$(head -1 test.mlir)" "// RUN: env 'MODE=a b' mlir-opt %s"
    lacks "$output$(<test.mlir)" hush
    guards FailWithError 1
}

@test "a test that repro did not run has the same RUN line" {
    record_input invalid-heals
    irstep repro --no-run -o test.mlir run.irstep
    guards UseBeforeDef 1
}

# bats test_tags=once
@test "a test that cannot be written is printed" {
    record_input pass-fails-with-error
    for question in repro reduce; do
        run -1 --separate-stderr irstep "$question" --yes -o /dev/full run.irstep
        contains "$output" "// RUN: "
        # shellcheck disable=SC2154
        contains "$stderr" "No space left on device"
    done
}
