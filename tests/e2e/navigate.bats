#!/usr/bin/env bats
# Finding the way through a long pipeline: docs/navigate.md.

load helpers
load terminal

setup() {
    isolate
    cat >loop.mlir <<'MLIR'
func.func @scale(%n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %bound = arith.muli %n, %c1 : index
  %last = scf.for %i = %c0 to %bound step %c1 iter_args(%a = %x) -> f32 {
    %one = arith.subf %a, %x : f32
    %twin = arith.subf %a, %x : f32
    %both = arith.divf %one, %twin : f32
    scf.yield %both : f32
  }
  return %last : f32
}
func.func @other(%m: memref<4x4xf32>) -> memref<4x4xf32> {
  %dead = arith.constant 7 : i32
  return %m : memref<4x4xf32>
}
MLIR
}

teardown() {
    close_terminal
}

lower() {
    local idle=symbol-dce,inline,topological-sort,control-flow-sink
    irstep record -o run.irstep loop.mlir >/dev/null \
        "--pass-pipeline=builtin.module(func.func(canonicalize,cse),${1:-$idle},convert-scf-to-cf,convert-to-llvm)"
}

# Records ops whose locations point into kernel.py, in a folder of their own.
record_kernel() {
    mkdir -p project && cd project || return
    printf 'def kernel(x):\n\ty = x + 0\n\treturn y * y # \033[2J\n' >kernel.py
    cat >kernel.mlir <<'MLIR'
func.func @kernel(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32 loc("kernel.py":2:10)
  %y = arith.addi %x, %zero : i32 loc("kernel.py":2:6)
  %square = arith.muli %y, %y : i32 loc("kernel.py":3:9)
  return %square : i32 loc("kernel.py":3:2)
} loc("kernel.py":1:1)
MLIR
    irstep record -o ../run.irstep kernel.mlir --canonicalize >/dev/null
    cd ..
}

# rows FILTER COMMAND [ARGUMENT...]: each row of the command's JSON, on one line.
rows() {
    irstep "$2" --json run.irstep "${@:3}" | jq -r "$1" | paste -sd ' '
}

@test "passes has one row for a pass on many functions, and counts as mlir-opt would" {
    lower
    same "$(rows '"\(.name):\(.times):\(.changed)"' passes)" "canonicalize:2:true cse:2:true $(
        printf '%s:1:false ' symbol-dce inline topological-sort control-flow-sink
    )convert-scf-to-cf:1:true convert-to-llvm:1:true"
    count() { "$MLIR_OPT" loop.mlir "$@" --mlir-print-op-generic | grep -c '"[a-z]*\.[a-z_.]*"('; }
    same "$(rows 'select(.name == "cse") | .ops_before, .ops_after' passes)" \
        "$(count --canonicalize) $(count --canonicalize --cse)"
    same "$(rows 'select(.name == "convert-to-llvm") | .dialects | keys[]' passes)" "builtin llvm"
    run -0 irstep passes run.irstep
    lacks "$output" symbol-dce
    contains "$output" "4 of 8 passes changed nothing"
    contains "$(irstep passes --all run.irstep)" symbol-dce
}

@test "a pass that only runs other passes gives its row to them" {
    irstep record -o run.irstep loop.mlir '--composite-fixed-point-pass=pipeline=canonicalize,cse' >/dev/null
    same "$(rows 'select(.changed) | .name' passes)" "canonicalize cse"
}

@test "a pass that was rolled back changed nothing, and shows for its finding" {
    record_input legalize-rolled-back
    same "$(rows '.changed, .failed, .findings' passes)" "false true 1"
    contains "$(irstep passes run.irstep)" "✗1"
}

@test "idle passes are one line of the log and of the tree, and all in JSON" {
    lower symbol-dce,topological-sort,control-flow-sink
    contains "$(irstep log run.irstep)" "4 passes changed nothing"
    contains "$(irstep log --all run.irstep)" "pass    topological-sort"
    contains "$(rows .name log)" topological-sort
    batch run.irstep -- "focus steps" "set zoom on" "screen 80x60"
    contains "$output" "▸ 4 passes, no change"
    lacks "$output" topological-sort
    batch run.irstep -- "focus steps" "search no change" open "set zoom on" "screen 80x60"
    contains "$output" "pass topological-sort"
}

@test "what was rolled back is one line until it is opened or stepped into" {
    batch legalize-rolled-back -- "goto last" "screen 120x24"
    contains "$output" "▸ AToB faulty.a (3)"
    lacks "$output" "BToC faulty.b"
    batch legalize-rolled-back -- "goto last" "focus steps" "up 2" open "screen 120x24"
    contains "$output" "BToC faulty.b"
}

@test "log --grep finds what made, changed and erased an op, by its full name too" {
    lower
    same "$(rows '.matches[].change' log --grep 'arith\.divf')" "made changed changed erased"
    same "$(rows .op log --grep 'llvm\.fdiv' --where 'kind pattern')" arith.divf
    same "$(rows '.matches | length' log --grep 'func\.return' --where 'kind load')" 2
    same "$(rows .step log --grep 'LLVM\.fdiv')" ""
    run -2 irstep log run.irstep --grep '('
    run -2 irstep log run.irstep --where 'knd fold'
    contains "$output" "no condition 'knd': did you mean 'kind'?"
}

@test "grep runs a live compiler to a match, goes back, and stays put if there is none" {
    local live=(loop.mlir --canonicalize --convert-scf-to-cf --convert-to-llvm)
    batch "${live[@]}" -- 'grep cf\.cond_br' print
    contains "$(grep '^step' <<<"$output")" "on scf.for"
    contains "$(tail -n 2 <<<"$output")" "cf.cond_br"
    batch "${live[@]}" -- "goto last" 'reverse-grep constant 7' reverse-grep
    same "$(visited | cut -d ' ' -f 3)" 0
    try_batch "${live[@]}" -- "grep no.such.op"
    [ "$status" = 2 ]
    contains "$output" "no later step makes, changes or erases an op that matches no.such.op"
    batch "${live[@]}" -- 'break pass convert-to-llvm and text fsub and not line 6' continue
    contains "$output" "loop.mlir:7:"
}

@test "became follows a line or an op, through a merge, and says where one ended" {
    lower
    same "$(rows .op became loop.mlir:5)" "llvm.br llvm.icmp llvm.cond_br llvm.add llvm.br"
    same "$(rows .op became scf.for)" "$(rows .op became :5)"
    same "$(rows '.op, .location.line' became %twin)" "llvm.fsub 6"
    same "$(rows .op became %bound)" ""
    contains "$(irstep became run.irstep %bound)" "replaced by %n at step"
    contains "$(irstep became run.irstep :14)" "erased at step"
    run -2 irstep became run.irstep loop.mlir:99
    contains "$output" "no op comes from loop.mlir:99"
}

@test "became needs no locations, and keeps the parts of a split input apart" {
    lower strip-debuginfo
    same "$(rows .op became %both)" llvm.fdiv
    printf '// -----\nfunc.func private @late()\n' >>loop.mlir
    irstep record -o run.irstep loop.mlir --split-input-file --convert-arith-to-llvm >/dev/null
    same "$(rows .op became %both)" llvm.fdiv
}

@test "the source pane and the IR mark each other's lines" {
    record_kernel
    batch run.irstep -- "select %square" "screen 80x24"
    contains "$output" "─ Source kernel.py:3 "
    contains "$output" '▌3    2›         return y * y # \1B[2J'
    same "$(grep -c '^..› ' <<<"$output")" 2
    batch run.irstep -- "focus source" "search x . 0" open print "screen 170x24"
    contains "$output" "┬─ Source kernel.py:2 "
    contains "$(head -n 1 <<<"$output")" "%y = arith.addi"
    batch run.irstep -- "focus source" bottom became
    contains "$output" "became 2 ops"
    batch loop.mlir -- screen
    lacks "$output" "─ Source"
    batch loop.mlir -- "toggle source" "select %both" screen
    contains "$output" "─ Source loop.mlir:8 "
}

@test "a source file is read from disk however it was saved, and kept only when asked" {
    record_kernel
    local plain
    plain=$(irstep sources --json --step 0 run.irstep kernel.py)
    same "$(jq -r 'select(.line == 2) | .ops[].op' <<<"$plain" | xargs)" "arith.constant arith.addi"
    sed -i '1s/^/\xEF\xBB\xBF/; s/$/\r/' project/kernel.py
    same "$(irstep sources --json --step 0 run.irstep kernel.py)" "$plain"
    touch -d tomorrow project/kernel.py
    same "$(rows .origin sources)" newer
    cp run.irstep unkept.irstep
    same "$(rows .origin sources --keep)" kept
    rm project/kernel.py && mkfifo project/kernel.py
    same "$(irstep sources --json --step 0 run.irstep kernel.py)" "$plain"
    run -2 irstep sources unkept.irstep kernel.py
    contains "$output" "neither in the recording nor a text file on disk"
}

@test "a long type gets an alias on the screen alone, and expand spells it out" {
    lower
    local whole='!llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>'
    batch run.irstep -- "goto last" "select @other" "print"
    tail -n 1 <<<"$output" | grep -qE -- '-> !llvm\.struct~[a-z0-9]{4} '
    batch run.irstep -- "goto last" "select @other" expand "print"
    contains "$(tail -n 1 <<<"$output")" "$whole"
    contains "$(irstep show run.irstep last)" "$whole"
}

@test "a long recording opens at its passes, and keys lead on from there" {
    lower
    open_screen 80x24 run.irstep
    wait_for "─ Passes"
    keys j j Enter
    wait_for "ForLowering on scf.for"
    keys q
    type_line '\llvm.fdiv'
    eventually cursor_on "llvm.fdiv"
    keys "{"
    wait_for "no earlier step"
}
