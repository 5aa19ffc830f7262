#!/usr/bin/env bats
# irstep import, on logs that the real mlir-opt prints.

load helpers

PIPELINE='--pass-pipeline=builtin.module(func.func(cse,canonicalize),convert-scf-to-cf,symbol-dce)'

setup() {
    isolate
    cat >in.mlir <<'MLIR'
#map = affine_map<(d0) -> (d0)>
func.func private @unused(i32) -> i32
func.func @chain(%a: i32, %b: i32) -> i32 {
  %0 = arith.muli %a, %b : i32
  %dead = arith.muli %0, %a : i32
  %1 = arith.muli %0, %b : i32
  %2 = arith.muli %1, %b : i32
  %3 = arith.muli %2, %b : i32
  return %3 : i32
}
func.func @mixed(%n: index, %t: tensor<4xf32>, %c: i1, %i: i32) -> (f32, tensor<4xf32>, tensor<f32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %blob = arith.constant dense_resource<weights> : tensor<f32>
  %start = tensor.extract %t[%zero] : tensor<4xf32>
  %same = arith.addi %n, %zero : index
  %pair:2 = scf.for %k = %zero to %same step %one iter_args(%x = %start, %y = %start) -> (f32, f32) {
    %sum = arith.addf %x, %y : f32
    scf.yield %y, %sum : f32, f32
  }
  %negated = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]}
      outs(%t : tensor<4xf32>) attrs = {note = "a { // %0 ^bb1"} {
  ^bb0(%o: f32):
    %minus = arith.negf %o : f32
    linalg.yield %minus : f32
  } -> tensor<4xf32>
  %total = linalg.reduce ins(%t : tensor<4xf32>) outs(%blob : tensor<f32>) dimensions = [0]
    (%in: f32, %init: f32) {
      %twice = arith.addf %in, %in : f32
      %more = arith.addf %twice, %init : f32
      linalg.yield %more : f32
    }
  cf.switch %i : i32, [default: ^left, 7: ^join(%start : f32)]
^left:
  %square = arith.mulf %pair#1, %pair#0 : f32
  cf.br ^join(%square : f32)
^join(%result: f32):
  return %result, %negated, %total : f32, tensor<4xf32>, tensor<f32>
}
{-# dialect_resources: { builtin: { weights: "0x040000000000803F" } } #-}
MLIR
}

# compile FLAG...: makes log.txt and out.mlir.
compile() {
    "$MLIR_OPT" in.mlir "$PIPELINE" --mlir-disable-threading "$@" >out.mlir 2>log.txt
}

import_log() {
    irstep import -o run.irstep "${1:-log.txt}"
}

# import_failure NAME FLAG...: imports the log of one of tests/inputs, which must fail.
import_failure() {
    command_of "$1"
    run ! "${COMMAND[@]}" "${@:2}"
    irstep import -o run.irstep <<<"$output"
}

passes() {
    irstep log --json run.irstep | jq -r 'select(.kind == "pass") | .name + "@" + .symbol' | xargs
}

step_of() {
    irstep log --json run.irstep |
        jq --arg name "$1" --arg symbol "$2" 'select(.name == $name and .symbol == $symbol).step'
}

changed_lines() {
    irstep diff run.irstep "$(step_of "$@")" | sed -n '3,$ { /^[-+>]/p }'
}

# same_ir STEP FILE: MLIR reads both as the same IR.
same_ir() {
    local ours
    ours=$(irstep show run.irstep "$1" | "$MLIR_OPT" --mlir-print-op-generic)
    same "$ours" "$("$MLIR_OPT" --mlir-print-op-generic "$2")"
}

FUNCTION_PASSES='cse@unused canonicalize@unused cse@chain canonicalize@chain cse@mixed'
ALL_PASSES="$FUNCTION_PASSES canonicalize@mixed convert-scf-to-cf@ symbol-dce@"
DEAD_LINE='-    %1 = arith.muli %0, %arg0 : i32'

@test "after-all gives a step for each pass on each op, and ends as the compiler does" {
    compile --mlir-print-ir-after-all
    import_log
    same "$(passes)" "$ALL_PASSES"
    same_ir last out.mlir
    same "$(sqlite3 run.irstep "SELECT value FROM meta WHERE key = 'origin'")" import
    same "$(irstep log --json run.irstep | jq -r .verdict | sort -u)" unchecked
    same "$(irstep why --json run.irstep)" ''
}

@test "every step holds the IR of its dump, in custom and generic form and with locations" {
    for form in --mlir-print-value-users --mlir-print-op-generic --mlir-print-debuginfo; do
        compile --mlir-print-ir-after-all --mlir-print-ir-module-scope "$form"
        import_log
        same "$(passes)" "$ALL_PASSES"
        csplit -sz -f dump -n 1 log.txt '/IR Dump/' '{*}'
        for dump in 0 1 2 3 4 5 6 7; do
            same_ir $((dump + 1)) "dump$dump"
        done
    done
}

@test "a diff shows the op that went, and not the renumbering of those like it" {
    compile --mlir-print-ir-before-all --mlir-print-ir-after-all
    import_log
    same "$(changed_lines cse chain)" "$DEAD_LINE"
    same "$(changed_lines canonicalize chain)" ''
}

@test "a diff shows a fold's erased op and its user alone" {
    compile --mlir-print-ir-before-all --mlir-print-ir-after-all
    import_log
    same "$(changed_lines canonicalize mixed)" "$(
        cat <<'DIFF'
-    %0 = arith.addi %arg0, %c0 : index
-    %1:2 = scf.for %arg4 = %c0 to %0 step %c1 iter_args(%arg5 = %extracted, %arg6 = %extracted) -> (f32, f32) {
+    %1:2 = scf.for %arg4 = %c0 to %arg0 step %c1 iter_args(%arg5 = %extracted, %arg6 = %extracted) -> (f32, f32) {
DIFF
    )"
}

@test "aliases are no change, whether renumbered or written out as in a function's dump" {
    cat >in.mlir <<'MLIR'
func.func private @gone(memref<4xf32, affine_map<(d0) -> (d0 + 1)>>)
func.func @kept(%m: memref<4xf32, affine_map<(d0) -> (d0 + 2)>>, %i: index) -> f32 {
  %0 = memref.load %m[%i] : memref<4xf32, affine_map<(d0) -> (d0 + 2)>>
  return %0 : f32
}
MLIR
    PIPELINE='--pass-pipeline=builtin.module(canonicalize,func.func(cse),symbol-dce)' \
        compile --mlir-print-ir-after-all
    import_log
    same "$(changed_lines cse kept)" ''
    same "$(changed_lines symbol-dce '')" '-  func.func private @gone(memref<4xf32, #map>)'
    same_ir last out.mlir
}

@test "before-all gives each change to the pass before the dump that shows it" {
    "$MLIR_OPT" in.mlir "$PIPELINE" --mlir-disable-threading --mlir-print-ir-before-all &>log.txt
    import_log
    same "$(passes | tr ' ' '\n' | sort)" "$(tr ' ' '\n' <<<"$ALL_PASSES" | sort)"
    same "$(changed_lines cse chain)" "$DEAD_LINE"
    contains "$(changed_lines canonicalize mixed)" '-    %0 = arith.addi'
    same "$(changed_lines symbol-dce '')" '-  func.func private @unused(i32) -> i32'
}

@test "a last pass with no dump after it says so" {
    compile --mlir-print-ir-before-all
    import_log
    same "$(changed_lines symbol-dce '')" ''
    contains "$(sqlite3 run.irstep "SELECT message FROM diagnostics WHERE step =
        $(step_of symbol-dce '')")" 'no dump after this pass'
}

@test "after-change has the passes that changed something" {
    compile --mlir-print-ir-after-all --mlir-print-ir-after-change
    import_log
    same "$(passes)" 'cse@chain canonicalize@mixed convert-scf-to-cf@ symbol-dce@'
    same_ir last out.mlir
}

@test "a log from many threads gives the same diffs" {
    "$MLIR_OPT" in.mlir "$PIPELINE" --mlir-print-ir-before-all --mlir-print-ir-after-all \
        2>&1 >out.mlir | irstep import -o run.irstep
    same "$(changed_lines cse chain)" "$DEAD_LINE"
    same_ir last out.mlir
}

@test "a tree of dumps is read in the order of its passes" {
    compile --mlir-print-ir-before-all --mlir-print-ir-after-all --mlir-print-ir-tree-dir='a tree'
    import_log 'a tree'
    same "$(passes)" "cse@chain canonicalize@chain cse@mixed canonicalize@mixed cse@unused \
canonicalize@unused convert-scf-to-cf@ symbol-dce@"
    same "$(changed_lines cse chain)" "$DEAD_LINE"
    same_ir last out.mlir
}

@test "functions of one name in two modules are kept apart" {
    cat >in.mlir <<'MLIR'
module @one { func.func @f(%a: i32) -> i32 { %0 = arith.addi %a, %a : i32  return %a : i32 } }
module @two { func.func @f(%a: i32) -> i32 { %0 = arith.muli %a, %a : i32  return %0 : i32 } }
MLIR
    PIPELINE='--pass-pipeline=builtin.module(symbol-dce,builtin.module(func.func(cse)))'
    compile --mlir-print-ir-after-all
    mv log.txt plain.txt
    compile --mlir-print-ir-after-all --mlir-print-ir-tree-dir=tree
    for source in plain.txt tree; do
        import_log "$source"
        same_ir last out.mlir
        same "$(irstep diff run.irstep 1 last | grep '^[-+>] ')" \
            '-      %0 = arith.addi %arg0, %arg0 : i32'
    done
}

@test "colour codes, CRLF, time stamps and other output change nothing" {
    compile --mlir-print-ir-after-all
    import_log
    expected=$(irstep show run.irstep last)
    # shellcheck disable=SC2016
    for edit in 's/$/\r/' 's/arith\.[a-z]*/\x1b[1;32m&\x1b[0m/' 's/^/2026-01-02T03:04:05.678Z /' \
        '/IR Dump\|arith.muli/a [3/9] Building foo.o' '1s/^/\xef\xbb\xbf/' '/^$/d' \
        's|^// -----// IR Dump|progress: 50%&|' '/negf/a x.cpp:1:2: warning: w\n  f({\n  ^~~'; do
        sed "$edit" log.txt | irstep import -o run.irstep -
        same "$(passes)" "$ALL_PASSES"
        same "$(irstep show run.irstep last)" "$expected"
    done
}

@test "other output is kept with the pass that printed it" {
    compile --mlir-print-ir-after-all
    sed -i '/IR Dump After.*convert-scf-to-cf/i lowering 1 loop' log.txt
    import_log
    same "$(sqlite3 run.irstep 'SELECT step, text FROM stderr')" \
        "$(step_of convert-scf-to-cf '')|lowering 1 loop"
}

@test "the headings of older MLIR, with no flag, name the pass" {
    compile --mlir-print-ir-after-all
    for heading in '// -----// \1 //----- //' '// *** \1 ***'; do
        sed "s|^// -----// \(IR Dump After [A-Za-z]*\) (.*|$heading|" log.txt >old.txt
        import_log old.txt
        contains "$(passes)" 'CSE@chain Canonicalizer@chain'
        same_ir last out.mlir
    done
}

@test "a log cut anywhere gives the dumps that are whole" {
    compile --mlir-print-ir-after-all
    import_log
    mv run.irstep whole.irstep
    for ((size = 150; size < $(stat -c %s log.txt); size += 397)); do
        head -c "$size" log.txt | irstep import -o run.irstep
        last=$(irstep log --json run.irstep | jq -s 'length - 1')
        same "$(irstep show run.irstep last | sed '/^$/,$d')" \
            "$(irstep show whole.irstep "$last" | sed '/^$/,$d')"
    done
    run -0 irstep import -o run.irstep <(sed '/linalg.yield/q' log.txt)
    contains "$output" 'lacks 1 that was cut short'
    contains "$(irstep log run.irstep 2>&1)" unfinished
}

@test "a failed pass is a finding, and its error stands under the op" {
    for flag in --mlir-print-ir-after-failure --mlir-print-ir-after-all; do
        import_failure invalid-same-block "$flag"
        same "$(irstep why --json run.irstep | jq -r '[.kind, .severity, .name] | join(" ")')" \
            'pass-failure error faulty-greedy'
        op=$(sqlite3 run.irstep "SELECT op_id FROM diagnostics WHERE message LIKE '%not dominate%'")
        contains "$(irstep info run.irstep "$op")" '"faulty.use"(%1)'
    done
}

@test "errors that threads print late go to the function that failed" {
    for name in a b c d; do
        echo "func.func @$name(%x: i32) -> i32 { return %x : i32 }"
    done >in.mlir
    sed -i '2s/return %x/%0 = faulty.a %x : (i32) -> i32  return %0/' in.mlir
    run ! "$MLIR_OPT" in.mlir --load-dialect-plugin="$PLUGIN" --load-pass-plugin="$PLUGIN" \
        --pass-pipeline='builtin.module(func.func(faulty-convert{patterns=BToLegal},cse))' \
        --mlir-print-ir-after-all
    irstep import -o run.irstep <<<"$output"
    same "$(irstep why --json run.irstep | jq -r .message)" "the pass faulty-convert failed on \
func.func @b: failed to legalize operation 'faulty.a' that was explicitly marked illegal"
}

@test "a crash is blamed on the pass that was running" {
    import_failure crash-in-pass --mlir-print-ir-before-all
    same "$(irstep why --json run.irstep | jq -r '[.kind, .name] | join(" ")')" 'crash faulty-pass'
    contains "$(irstep show run.irstep last)" faulty.a
}

@test "the screen searches an import, and says what it cannot answer" {
    compile --mlir-print-ir-after-all
    import_log
    run irstep replay --batch -ex 'goto last' -ex 'search cf.switch' -ex print -ex whynot run.irstep
    contains "$output" cf.switch
    contains "$output" "an imported log cannot answer 'whynot'"
}

@test "what is no log is refused, and the recording in the way is kept" {
    compile --mlir-print-ir-after-all
    import_log
    cp run.irstep before.irstep
    run -2 import_log in.mlir
    contains "$output" 'in.mlir holds no whole IR dump'
    run -2 import_log missing.txt
    contains "$output" 'missing.txt: No such file'
    cmp run.irstep before.irstep
    run -2 irstep import -o log.txt log.txt
    contains "$output" 'will not overwrite log.txt'
}
