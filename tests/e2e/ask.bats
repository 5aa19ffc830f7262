#!/usr/bin/env bats
# blame, whynot, stats and info, and the ways to name an op.

load helpers

setup() {
    isolate
}

tour() {
    cp "$ROOT/examples/tour.mlir" .
    irstep record -o run.irstep tour.mlir --canonicalize >/dev/null
}

# record_text FLAG...: records standard input, as in.mlir.
record_text() {
    cat - >in.mlir
    irstep record -o run.irstep in.mlir "$@" >/dev/null
}

# events ARGUMENT...: "subject event step-kind name op" for each row of blame.
events() {
    irstep blame --json run.irstep "$@" |
        jq -r '[.subject, .event, .step_kind, (select(.event != "loaded") | .name), .op]
            | map(select(. != "")) | join(" ")'
}

two_functions() {
    record_text --canonicalize <<'END'
func.func @one(%x: i32) -> (i32, i32) {
  %pair:2 = arith.mului_extended %x, %x : i32
  %same = arith.addi %pair#0, %pair#1 : i32
  return %same, %pair#1 : i32, i32
}
func.func @two(%y: i32) -> i32 {
  %same = arith.addi %y, %y : i32
  %gone = arith.subi %y, %same : i32
  return %same : i32
}
END
}

named() {
    irstep info run.irstep "$1" | head -1
}

@test "an op is named by a value, a symbol, its name, its line or its number" {
    two_functions
    local pair='%pair:2 = arith.mului_extended %x, %x : i32'
    for name in %pair '%pair#1' arith.mului_extended mului_extended in.mlir:2 :2:13 \
        "$PWD/in.mlir:2"; do
        same "$(named "$name")" "$pair"
    done
    same "$(named "$(irstep blame --json run.irstep %pair | jq .op_id)")" "$pair"
    contains "$(named @two)" 'func.func @two'
    contains "$(named %y)" 'func.func @two'
    same "$(named @two/%same)" '%same = arith.addi %y, %y : i32'
}

@test "an op that is gone can still be named" {
    two_functions
    same "$(named %gone)" '%gone = arith.subi %y, %same : i32'
    same "$(named @two/arith.subi)" '%gone = arith.subi %y, %same : i32'
    run -2 irstep info run.irstep @one/arith.subi
}

@test "an ambiguous name lists the candidates, and a wrong one the ways to name an op" {
    two_functions
    run -2 irstep blame run.irstep arith.addi
    contains "$output" "'arith.addi' names 2 ops"
    contains "$output" "in @one  line 3"
    contains "$output" "in @two  line 7"
    for name in %nothing n.mlir:2 99999999999 '' @ @/; do
        run -2 irstep whynot run.irstep "$name"
        contains "$output" "no op is '$name' at any step"
    done
}

@test "blame follows an op through its ancestors to the source line" {
    record_input legalize-rolled-back TWIN
    same "$(events faulty.legal)" "op created pattern CToLegal faulty.legal
op created pattern BToC faulty.c
op created pattern AToB faulty.b
op loaded load faulty.a"
    contains "$(irstep blame run.irstep faulty.legal)" "| %made = faulty.a %x"
}

@test "blame tells what replaced or erased an op" {
    tour
    same "$(events %unused_tax)" "op erased dce arith.muli
op loaded load arith.muli"
    run -0 irstep blame run.irstep %discounted
    contains "$output" "replaced  fold of arith.subi"
    contains "$output" "by %goods"
}

@test "blame on an operand shows only the steps that set it" {
    record_text --canonicalize <<'END'
func.func @f(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %left = arith.addi %x, %zero : i32
  %right = arith.muli %y, %one : i32
  %both = arith.divsi %left, %right : i32
  return %both : i32
}
END
    run -0 irstep blame run.irstep %both --operand 1
    contains "$output" "fold of arith.muli"
    contains "$output" "operand #1: %right -> %y"
    contains "$output" "%y: i32 is argument #1"
    lacks "$output" "fold of arith.addi"
    run -0 irstep blame run.irstep %both --operand 1 --step 0
    contains "$output" "Where %right comes from"
    run -2 irstep blame run.irstep %both --operand 2
    contains "$output" "arith.divsi has no operand #2: it has 2"
}

@test "blame looks past a conversion's commit to the pattern that asked for the change" {
    record_input healthy-replace-op
    local cause
    cause=$(irstep blame --json run.irstep %user --operand 0 | jq -s '.[0].cause')
    same "$(irstep log --json run.irstep | jq -r "select(.step == $cause).name")" ViaReplaceOp
}

@test "blame on a block argument shows the steps that changed what is passed to it" {
    record_text --canonicalize <<'END'
func.func @f(%x: i32, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : index
  %start = arith.addi %x, %zero : i32
  %last = scf.for %i = %one to %n step %one iter_args(%sum = %start) -> i32 {
    %twice = arith.muli %sum, %sum : i32
    scf.yield %twice : i32
  }
  return %last : i32
}
END
    same "$(events %twice --operand 1)" "operand loaded load arith.muli
value incoming fold scf.for
value loaded load scf.for"
}

@test "blame follows an inlined op to the one that was copied" {
    record_text --inline <<'END'
func.func @square(%x: i32) -> i32 {
  %product = arith.muli %x, %x : i32
  return %product : i32
}
func.func @main(%y: i32) -> i32 {
  %result = call @square(%y) : (i32) -> i32
  return %result : i32
}
END
    same "$(irstep blame --json run.irstep @main/arith.muli | jq -rs 'last | .text, .location.line')" \
        $'%product = arith.muli %x, %x : i32\n2'
}

@test "a long history is shown by its ends, and whole in JSON" {
    record_input long-count-down
    run -0 irstep blame run.irstep faulty.a
    contains "$output" "n: 1 : i64 -> 0 : i64"
    contains "$output" "19951 more"
    same "$(irstep blame --json run.irstep faulty.a | wc -l)" 20001
}

@test "blame with no op puts each line's last step in a gutter" {
    record_input invalid-same-block TWIN
    run -0 irstep blame run.irstep
    [[ $(grep faulty.use <<<"$output") =~ ^1\ UseBeforeDefFixed\ +\| ]]
    [[ $(grep return <<<"$output") =~ ^0\ load\ +\| ]]
    same "$(cut -d'|' -f2- <<<"$output" | cut -c2-)" "$(irstep show run.irstep last)"
    same "$(irstep blame --json run.irstep | jq -c 'select(.op == "faulty.use") | [.created, .step]')" \
        '[0,1]'
}

@test "whynot gives each pattern's reason" {
    record_input legalize-all-declined
    same "$(irstep whynot --json run.irstep %made |
        jq -r 'select(.kind == "pattern") | "\(.result) \(.name): \(.reason)"' | sort)" \
        "declined NeedsLayout: op has no layout attribute
declined NeedsVector: result is not a vector"
}

@test "whynot names the op for whose sake a pattern was rolled back" {
    record_input legalize-rolled-back
    run -0 irstep whynot run.irstep %made
    contains "$output" "rolled back  AToB"
    contains "$output" "it led to faulty.c"
}

@test "whynot tells no pattern from no attempt" {
    record_input legalize-no-pattern
    contains "$(irstep whynot run.irstep %made)" "no pattern"
    record_text --cse <"$ROOT/examples/tour.mlir"
    contains "$(irstep whynot run.irstep %goods)" "No pattern was tried on it"
}

@test "whynot keeps apart two passes that changed nothing" {
    record_text --canonicalize --canonicalize <<'END'
func.func @f(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}
END
    same "$(irstep whynot run.irstep %sum | grep -c '^canonicalize: greedy driver')" 2
}

@test "stats counts attempts, successes and rollbacks" {
    record_input healthy-second-pattern
    same "$(irstep stats --json --sort name run.irstep |
        jq -c 'select(.kind == "pattern") | [.name, .attempts, .applied, .rolled_back]')" \
        '["AToB",1,1,1]
["AToLegal",1,1,0]'
    record_input long-count-down
    [[ $(irstep stats --sort applied run.irstep | sed -n 2p) =~ \ 20000\ +0\ .*CountDown ]]
    run -2 irstep stats --sort size run.irstep
    contains "$output" "--sort takes"
}

@test "stats agrees with the steps" {
    tour
    same "$(irstep stats --json run.irstep | jq -s 'map(.applied) | add')" \
        "$(irstep log --json run.irstep | jq -s 'map(select(.kind | IN("pattern", "fold"))) | length')"
}

@test "info shows types, users, properties, traits and the source" {
    tour
    run -0 irstep info --step 0 run.irstep %goods
    contains "$output" "#1 %count : i32  <- argument #1"
    contains "$output" "%goods : i32  2 uses"
    contains "$output" "#0 of %discounted = arith.subi"
    contains "$output" "overflowFlags = #arith.overflow<none>"
    contains "$output" "commutative, no memory effect"
    contains "$output" "tour.mlir:7:12"
}

@test "info marks a use that is not dominated, at both ends" {
    record_input invalid-across-blocks
    contains "$(irstep info run.irstep func.return)" "DOES NOT DOMINATE"
    local value
    value=$(named func.return | cut -d' ' -f2)
    contains "$(irstep info run.irstep "$value")" "NOT DOMINATED: #0 of return"
}

@test "info --cfg draws the edges and the dominator tree" {
    record_text <<'END'
"func.func"() <{sym_name = "f", function_type = (i1) -> ()}> ({
^start(%go: i1):
  cf.br ^head
^head:
  cf.cond_br %go, ^body, ^exit
^body:
  cf.br ^head
^exit:
  func.return
^dead:
  cf.br ^exit
}) : () -> ()
END
    same "$(irstep info --cfg run.irstep func.return)" "$(
        cat <<'END'
Control flow of region #0 of func.func @f
        ^start: 1 op
  .----   cf.br ^head
  +---> ^head: 1 op, from ^start, ^body
.-|-.--   cf.cond_br %go, ^body, ^exit
| | '-> ^body: 1 op, from ^head
| '----   cf.br ^head
+-----> ^exit: 1 op, from ^head, ^dead
|         return
|       ^dead: 1 op, unreachable
'------   cf.br ^exit

Dominator tree of region #0 of func.func @f
  ^start
  `-^head
    |-^body
    `-^exit
  ^dead is unreachable
END
    )"
}

@test "control bytes in a name or a reason stay text" {
    record_input name-control-bytes-conversion
    for words in 'whynot run.irstep %made' 'stats run.irstep' 'stats --json run.irstep'; do
        # shellcheck disable=SC2086
        lacks "$(irstep $words)" $'\e'
    done
    contains "$(irstep whynot run.irstep %made)" '\1B'
    record_input name-control-bytes
    lacks "$(irstep blame run.irstep)$(irstep blame run.irstep %user)" $'\e'
    lacks "$(irstep info run.irstep %user)$(irstep log run.irstep)$(irstep diff run.irstep 1)" $'\e'
}
