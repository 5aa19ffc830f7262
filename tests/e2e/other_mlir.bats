#!/usr/bin/env bats
# What only some builds of MLIR have. scripts/test-other-mlir runs this on each.

load helpers
load findings

setup() {
    isolate
}

need_tokens() {
    "$MLIR_OPT" <<<'func.func private @f() -> token' &>/dev/null || skip 'this MLIR has no tokens'
}

# token_fault PATTERN MESSAGE: for the IR on standard input, under each kind of check.
token_fault() {
    cat - >in.mlir
    local check
    for check in incremental full; do
        explain_file in.mlir "faulty-greedy{patterns=$1 simplify-regions=false}" --check=$check
        contains "$SUMMARY" "error invalid-ir pattern $1 faulty.token"
        says "$2"
    done
}

@test "an op that may not produce a token" {
    need_tokens
    token_fault DropTokenTraits TokenProducerTrait <<'END'
func.func @f() {
  %t = faulty.token {drop} : () -> token
  return
}
END
}

@test "an op that may not consume a token, which MLIR checks at the producer" {
    need_tokens
    token_fault DropTokenTraits TokenConsumerTrait <<'END'
func.func @f() {
  %t = faulty.token : () -> token
  faulty.token %t {drop} : (token) -> ()
  return
}
END
}

@test "a token as the argument of a later block" {
    need_tokens
    token_fault AddTokenBlock 'block argument' <<'END'
func.func @f() {
  %t = faulty.token : () -> token
  return
}
END
}

@test "CSE between the greedy driver's iterations is a step of that name" {
    "$MLIR_OPT" --help | grep -q cse-between-iterations || skip 'this MLIR has no such option'
    irstep record -o run.irstep - --canonicalize=cse-between-iterations >/dev/null <<'END'
func.func @f(%x: i32, %y: i32) -> (i32, i32) {
  %a = arith.muli %x, %y : i32
  %b = arith.muli %x, %y : i32
  return %a, %b : i32, i32
}
END
    contains "$(irstep log --json run.irstep | jq -c '[.kind, .name]')" '["driver","cse"]'
    same "$(irstep why --json run.irstep)" ''
}
