#!/usr/bin/env bats
# repro confirms a test only if it shows the same finding, within a time limit.

load helpers

setup() {
    isolate
}

# other_opt NAME: makes ./other-opt, which ignores its arguments and compiles that input instead.
other_opt() {
    command_of "$1"
    printf '#!/usr/bin/env bash\nexec %s\n' "${COMMAND[*]@Q}" >other-opt
    chmod +x other-opt
}

# script FAILURE: a transform script that stops with the error FAILURE on an op of @payload.
script() {
    cat <<END
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %sum = transform.structured.match ops{["arith.addi"]} in %root : (!transform.any_op) -> !transform.any_op
    %loop = transform.get_parent_op %sum {op_name = "$1"} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
END
}

payload() {
    cat <<'END'
func.func @bystander() {
  return
}
func.func @payload(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  return %sum : i32
}
END
}

# fails_with TEXT: the RUN line of test.mlir fails with that text, in another directory.
fails_with() {
    mkdir -p elsewhere
    run ! env -C elsewhere "$IRSTEP" record -o again.irstep ../test.mlir --run 1
    contains "$output" "$1"
}

@test "the test keeps the transform script, even unconfirmed" {
    { payload && script scf.for; } >in.mlir
    run -1 irstep record -o run.irstep in.mlir --transform-interpreter
    irstep repro --no-run -o test.mlir run.irstep
    lacks "$(cat test.mlir)" @bystander
    fails_with "could not find a parent op"
    run -0 irstep repro --yes run.irstep
}

@test "a pass that needs an earlier one gets the recorded flags, and their files" {
    payload >in.mlir
    script scf.for >library.mlir
    run -1 irstep record -o run.irstep -- "$MLIR_OPT" in.mlir -o out.mlir \
        --transform-preload-library=transform-library-paths=library.mlir --transform-interpreter
    run -0 irstep repro --yes -o test.mlir run.irstep
    contains "$output" "confirmed, with 1 of 2 symbols and the recorded flags"
    lacks "$(head -1 test.mlir)" out.mlir
    fails_with "could not find a parent op"
}

@test "a pass that fails for another reason confirms nothing" {
    { payload && script scf.for; } >in.mlir
    run -1 irstep record -o run.irstep in.mlir --transform-interpreter
    payload >bare.mlir
    printf '#!/bin/sh\nexec "%s" "%s" --transform-interpreter\n' "$MLIR_OPT" "$PWD/bare.mlir" >other-opt
    chmod +x other-opt
    run -1 irstep repro --yes --tool ./other-opt run.irstep
    contains "$output" "could not confirm pass-failure by transform.get_parent_op: the rerun found pass-failure"
    # Nor in a recording with no facts, as the formats before 3 are.
    sqlite3 run.irstep "UPDATE findings SET facts = '{}'"
    run -1 irstep repro --yes --tool ./other-opt run.irstep
    run -0 irstep repro --yes run.irstep
}

@test "a failure outside the passes is not confirmed by another one" {
    payload >in.mlir
    printf '#!/bin/sh\n"%s" "%s" --cse && echo "error: no back end" >&2\nexit 1\n' "$MLIR_OPT" "$PWD/in.mlir" >frontend
    chmod +x frontend
    run -1 irstep record -o run.irstep -- ./frontend
    run -1 irstep repro --yes --tool "$MLIR_OPT" run.irstep
    contains "$output" "it failed outside any pass"
}

@test "a rerun that hangs is stopped, and confirms no crash" {
    record_input crash-segfault
    other_opt hang-in-pattern
    run -1 irstep repro --yes --timeout 0.5 --tool ./other-opt -o test.mlir run.irstep
    contains "$output" "had not ended after 0.5 s"
    run -2 irstep repro --yes --timeout soon run.irstep
    contains "$output" "not 'soon'"
}

@test "Ctrl-C stops the rerun, and leaves the test and no temporary file" {
    record_input crash-segfault
    printf '#!/bin/sh\necho $$ >"%s/pid"\nkill -TERM %s\nexec sleep 100\n' "$PWD" "\$PPID" >other-opt
    chmod +x other-opt
    mkdir scratch
    TMPDIR=$PWD/scratch run -143 irstep repro --yes --tool ./other-opt -o test.mlir run.irstep
    contains "$output" interrupted
    contains "$(cat test.mlir)" "// RUN:"
    same "$(ls scratch)" ""
    run ! kill -0 "$(cat pid)"
}

@test "input that does not parse or verify is its own test" {
    echo 'func.func @f() { return %ghost : i32 }' >parse.mlir
    echo 'func.func @f() -> i32 { return }' >verify.mlir
    for name in parse verify; do
        run -1 irstep record -o run.irstep "$name.mlir"
        local message=${lines[0]#*error: }
        run -0 irstep repro --yes -o test.mlir run.irstep
        fails_with "$message"
    done
}

@test "so is input that crashes the verifier on load" {
    cat >in.mlir <<'END'
spirv.module Logical GLSL450 {
  spirv.func @wrapped(%x: i32) -> i32 "None" {
    %r = spirv.SpecConstantOperation wraps "spirv.IMul"(%x, %x) : (i32, i32) -> i32
    spirv.ReturnValue %r : i32
  }
}
END
    run irstep record -o run.irstep in.mlir
    ((status > 128)) || skip "this MLIR's verifier survives it"
    run -0 irstep repro --yes -o test.mlir run.irstep
    contains "$output" "irstep: confirmed"
    fails_with SpecConstantOperation
}

@test "a failure in an imported log is confirmed by its diagnostic" {
    { payload && script scf.for; } >in.mlir
    run -1 "$MLIR_OPT" in.mlir --transform-interpreter --mlir-print-ir-before-all --mlir-print-ir-after-failure \
        --mlir-print-ir-module-scope --mlir-disable-threading
    irstep import -o same.irstep <<<"$output"
    irstep import -o other.irstep <<<"${output//could not find/did not like}"
    run -0 irstep repro --yes same.irstep
    run -1 irstep repro --yes other.irstep
}
