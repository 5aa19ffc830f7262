#!/usr/bin/env bats
# Transform scripts.

load helpers
load patched
load findings

# record_script LINE: with that line at the end of the script, as line 12.
record_script() {
    cat >in.mlir <<END
func.func @f(%t: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %filled = linalg.fill ins(%x : f32) outs(%t : tensor<8xf32>) -> tensor<8xf32>
  return %filled : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    %four = transform.param.constant 4 : i64 -> !transform.param<i64>
    %tiled, %loop = transform.structured.tile_using_for %fill tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %fn = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %fn { transform.apply_patterns.canonicalization } : !transform.any_op
    $1
    transform.yield
  }
}
END
    run irstep record -o run.irstep in.mlir --transform-interpreter
    read_findings
}

setup() {
    isolate
}

# last_step_of LINE
last_step_of() {
    irstep log --json run.irstep | jq "select(.transform.location.line == $1).step" | tail -n 1
}

@test "each transform op has its steps and its line, and next goes over it" {
    record_script ''
    found
    same "$(irstep log --json run.irstep | jq -r '.transform | select(.location.line > 6).location.line' | uniq | xargs)" \
        '7 8 9 10 11'
    contains "$(irstep log --json run.irstep | jq -c 'select(.transform.location.line == 9).kind')" rewrite
    contains "$(irstep replay --batch -ex "goto $(last_step_of 8)" -ex next run.irstep)" "step $(last_step_of 9) "
    contains "$(irstep replay --batch -ex "goto $(last_step_of 9)" -ex reverse-next run.irstep | tail -n 20)" "step $(last_step_of 8) "
    local condition
    for condition in 9 'transform.structured.tile*'; do
        contains "$(irstep replay --batch -ex "break $condition" -ex continue run.irstep)" "step $(($(last_step_of 8) + 1)) "
    done
}

@test "handles show what they hold, in a list and in the payload" {
    record_script ''
    run -0 irstep handles run.irstep --step "$(last_step_of 9)"
    contains "$output" '%fill is stale: it was consumed by transform.structured.tile_using_for at line 9'
    contains "$output" '%four holds [4 : i64]'
    contains "$output" $'%loop holds 1:\n  %'
    lacks "$output" '%fn'
    run -0 irstep replay --batch -ex "goto $(last_step_of 7)" -ex screen run.irstep
    contains "$output" 'held by %fill'
    contains "$output" 'match line 7'
    run -2 irstep handles run.irstep --step 0
}

@test "the use of a stale handle is blamed on its op, with the op that consumed it" {
    record_script 'transform.print %fill : !transform.any_op'
    says 'transform: transform.print' 'in.mlir:12:' 'consumes its operand' 'in.mlir:9:'
}

@test "a silenceable failure is kept with its reason, even if the script suppresses it" {
    record_script 'transform.sequence %root : !transform.any_op failures(suppress) { ^bb0(%r: !transform.any_op): transform.match.operation_name %r ["func.func"] : !transform.any_op }'
    found
    contains "$(irstep log --json run.irstep | jq -r '.transform.silenceable_failure')" 'wrong operation name'
}
