#!/usr/bin/env bats
# A run with nothing wrong has no finding, a failed compile always has one, and `check` says which.

load helpers
load findings
load patched

setup() {
    isolate
}

# check_input NAME RUN|TWIN [OPTION...]
check_input() {
    command_of "$1" "$2"
    irstep check "${@:3}" -- "${COMMAND[@]}"
}

# bats test_tags=once
@test "no correct twin has a finding" {
    local count=0 file
    for file in "$INPUTS"/*.mlir; do
        grep -q '^// TWIN:' "$file" || continue
        echo "$file"
        run -0 check_input "$(basename "$file" .mlir)" TWIN --strict
        same "$output" ""
        count=$((count + 1))
    done
    [ "$count" -gt 50 ]
}

@test "no healthy or long run has a finding" {
    for file in "$INPUTS"/{healthy,long}-*.mlir; do
        echo "$file"
        run -0 check_input "$(basename "$file" .mlir)" RUN --strict
        same "$output" ""
    done
}

@test "check exits 1 on an error, and on a warning only with --strict" {
    run -1 check_input invalid-same-block RUN
    contains "$output" "error[invalid-ir]: operand #0 does not dominate this use"
    run -0 check_input invalid-heals RUN
    contains "$output" "warning[invalid-ir]"
    run -1 check_input invalid-heals RUN --strict
}

@test "check keeps a recording only when asked to" {
    mkdir tmp
    TMPDIR=$PWD/tmp run -1 check_input invalid-same-block RUN --json
    same "$(jq -r .kind <<<"$output") $(find tmp -mindepth 1)" "invalid-ir "
    run -1 check_input invalid-same-block RUN -o run.irstep
    same "$output" "$(irstep why run.irstep)"
}

@test "a finding has every field of the contract" {
    explain invalid-same-block
    same "$(field '[.kind, .severity, .step, .step_kind, .name, .op, .passes, .range, .symbol]')" \
        '["invalid-ir","error",1,"pattern","UseBeforeDef","faulty.a",["faulty-greedy"],[1,1],"main"]'
    same "$(field '.notes[0] | keys')" '["ir","location","message","op_id","source","step"]'
}

@test "a pass that fails is named, with its diagnostics or the lack of any" {
    explain pass-fails-with-error
    found "error pass-failure pass faulty-pass builtin.module"
    says "this target is not supported"
    explain pass-fails-silently
    says "with no diagnostic"
}

@test "a syntax error and an unknown flag are findings, with no step" {
    echo 'func.func @main( {' >broken.mlir
    run -1 irstep check broken.mlir
    contains "$output" "the input does not parse"
    contains "$output" "broken.mlir:1:"
    run -1 irstep check --json "$INPUTS/healthy-fold.mlir" --no-such-pass
    same "$(jq -c '[.kind, .step, .range]' <<<"$output")" '["pass-failure",null,null]'
    contains "$output" "no-such-pass"
}

write_parts() {
    cat >parts.mlir <<MLIR
func.func @early() {
  // $1 @+1 {{does not dominate}}
  %b = arith.addi %a, %a : i32
  // expected-note @+1 {{operand defined here}}
  %a = arith.constant 1 : i32
  return
}
// -----
// expected-error @+1 {{expected non-function type}}
func.func @unparsed(,)
// -----
func.func @fine() {
  return
}
MLIR
}

@test "each failed part of a split input has its own finding" {
    write_parts expected-error
    run -1 irstep check --json parts.mlir --split-input-file
    same "$(jq -c '[.run, .kind]' <<<"$output" | sort | xargs)" "[0,invalid-ir] [1,pass-failure]"
}

@test "errors that a test expects are no findings, and the others still are" {
    write_parts expected-error
    run -0 irstep check --strict parts.mlir --split-input-file --verify-diagnostics
    same "$output" ""
    write_parts forgotten
    run -1 irstep check --json parts.mlir --split-input-file --verify-diagnostics
    same "$(jq -c '[.run, .kind]' <<<"$output")" '[0,"invalid-ir"]'
}

@test "a failed legalization that a test expects is a warning" {
    sed 's|^ *%made = .*|& // expected-error {{failed to legalize}}|' \
        "$INPUTS/legalize-no-pattern.mlir" >expected.mlir
    explain_file expected.mlir 'faulty-convert{patterns=BToLegal}' --verify-diagnostics
    found "warning legalization - - faulty.a"
    says "the test expects this error"
}

@test "why works out the findings of a recording that was cut off before it stored them" {
    record_input invalid-same-block
    sqlite3 run.irstep "DELETE FROM findings; UPDATE meta SET value = 'unfinished' WHERE key = 'state'"
    read_findings
    found "error invalid-ir pattern UseBeforeDef faulty.a"
    says "still invalid at the last step recorded"
}

@test "control bytes in names and reasons are shown as text" {
    for input in name-control-bytes name-control-bytes-conversion; do
        explain "$input"
        says 'Red\1B[31m'
        run -1 grep -P '[\x00-\x09\x0b-\x1f\x7f]' <<<"$TEXT"
    done
}

@test "a lit test that is given no pass is said to be only parsed" {
    printf '// RUN: mlir-opt %%s --cse\nfunc.func private @f()\n' >test.mlir
    run -0 irstep check test.mlir
    contains "$output" 'only parsed. --run 1 takes'
    run -0 irstep check --run 1 test.mlir
    same "$output" ''
}
