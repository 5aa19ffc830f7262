#!/usr/bin/env bats
# What the probe makes a step of, and whether each step's IR and verdict are true.

load helpers
load patched

setup() {
    isolate
    TOUR=$ROOT/examples/tour.mlir
}

# query FILTER: on the array of run.irstep's steps.
query() {
    irstep log --json run.irstep | jq -src "$1"
}

reprint() {
    "$MLIR_OPT" --load-dialect-plugin="$PLUGIN" --allow-unregistered-dialect "$@"
}

# Each step that has a verdict has the one that mlir-opt gives for its IR.
verdicts_are_true() {
    local step verdict actual
    while read -r step verdict; do
        actual=invalid
        ! irstep show --generic run.irstep "$step" | reprint >/dev/null 2>&1 || actual=valid
        same "$step $verdict" "$step $actual"
    done < <(query '.[] | select(.verdict | test("valid")) | "\(.step) \(.verdict)"')
}

@test "a greedy rewrite is a step for each pattern, fold and dead op, and for the driver's work" {
    irstep record -o run.irstep "$TOUR" --canonicalize >out.mlir
    same "$(cat out.mlir)" "$("$MLIR_OPT" "$TOUR" --canonicalize)"
    same "$(query 'map(.kind) | unique')" '["dce","driver","fold","load","pattern"]'
    same "$(irstep show run.irstep 0 | reprint)" "$(reprint "$TOUR")"
    same "$(irstep show run.irstep last | reprint)" "$(cat out.mlir)"
    contains "$(irstep show run.irstep last)" '%goods = arith.muli %price, %count : i32'
    verdicts_are_true
}

@test "a pass keeps its step after its rewrites, in a nested pipeline too" {
    printf 'func.func @%s(%%x: i32) { %%dead = arith.addi %%x, %%x : i32\n return }\n' f g >two.mlir
    irstep record -o run.irstep two.mlir --pass-pipeline='builtin.module(func.func(cse),symbol-dce)'
    same "$(query '.[1:] | map([.kind, .name, .symbol])')" \
        '[["rewrite","cse","f"],["pass","cse","f"],["rewrite","cse","g"],["pass","cse","g"],["pass","symbol-dce",""]]'
    contains "$(irstep show run.irstep 1)" '%dead'
    lacks "$(irstep show run.irstep 3)" '%dead'
}

@test "each way to replace or erase in a conversion shows as a mark until the commit" {
    local name
    for name in replace-op replace-with-new-op replace-with-multiple erase-op rewriter-base; do
        record_input "healthy-$name"
        contains "$(irstep show run.irstep "$(query 'map(select(.kind == "pattern")) | last.step')")" \
            '// marked '
        same "$(query 'last | [.name, .verdict]')" '["commit","valid"]'
        lacks "$(irstep show run.irstep last)" '// marked '
        same "$(irstep show run.irstep last | reprint)" "$(cat stdout.txt)"
    done
}

@test "conversion steps nest, and a rollback is a later step that restores the IR" {
    record_input legalize-rolled-back
    same "$(query 'map(select(.kind == "pattern") | [.step, .parent, .result, .verdict, .undone_by])')" \
        '[[1,null,"rolled-back","pending",4],[2,1,"rolled-back","pending",3]]'
    same "$(irstep show run.irstep 3)" "$(irstep show run.irstep 1)"
    same "$(irstep show run.irstep 4)" "$(irstep show run.irstep 0)"
}

@test "each part of a split file is a run, also after a syntax error" {
    printf 'func.func private @a()\n// -----\nnonsense\n// -----\nfunc.func private @c()\n' >parts.mlir
    run -1 irstep record -o run.irstep parts.mlir --split-input-file
    same "$(query 'map([.kind, .run])')" '[["load",0],["load",2]]'
    contains "$(irstep why run.irstep)" "custom op 'nonsense' is unknown"
}

@test "aliases, distinct attributes and resources come through, whatever the printing flags" {
    cat >attributes.mlir <<'EOS'
#shift = affine_map<(d0) -> (d0 + 1)>
func.func @f(%m: memref<4xf32, #shift>, %i: index) -> f32 attributes {
    a = distinct[0]<>, b = distinct[1]<>, maps = [#shift, 1],
    blob = dense_resource<weights> : tensor<1xi32>, big = dense<[1, 2, 3, 4]> : tensor<4xi32>} {
  %v = affine.load %m[symbol(%i) floordiv 2] : memref<4xf32, #shift>
  %pair:2 = arith.addui_extended %i, %i : index, i1
  return %v : f32
}
{-# dialect_resources: { builtin: { weights: "0x040000002A000000" } } #-}
EOS
    irstep record -o run.irstep attributes.mlir --mlir-elide-elementsattrs-if-larger=1 \
        --mlir-elide-resource-strings-if-larger=1 --mlir-print-op-generic >/dev/null
    irstep show run.irstep 0 >shown.mlir
    same "$(reprint shown.mlir)" "$(reprint attributes.mlir)"
    same "$(irstep show --generic run.irstep 0 | reprint)" "$(reprint attributes.mlir)"
    contains "$(cat shown.mlir)" 'affine.load %m[symbol(%i) floordiv 2] : memref<4xf32, #shift>'
    contains "$(cat shown.mlir)" '%pair:2 = '
}

@test "custom syntax never hides a block that lacks its terminator" {
    local body
    for body in \
        '"acc.parallel"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({ ^bb0: }) : () -> ()' \
        '"scf.execute_region"() ({ ^bb0: ^bb1: "scf.yield"() : () -> () }) : () -> ()' \
        '"func.func"() <{function_type = (i32) -> (), sym_name = "f"}> ({ ^bb0(%a: i32): }) : () -> ()' \
        '"func.func"() <{function_type = () -> (), sym_name = "f"}> ({ ^bb0: ^bb1: "func.return"() : () -> () }) : () -> ()'; do
        echo "$body" >empty.mlir
        run irstep record -o run.irstep -- "$MLIR_OPT" empty.mlir
        same "$status" 1
        irstep show run.irstep 0 >shown.mlir
        contains "$(cat shown.mlir)" '^bb0'
        run reprint shown.mlir
        contains "$output" 'empty block: expect at least a terminator'
    done
    echo 'module {}' >empty.mlir
    irstep record -o run.irstep -- "$MLIR_OPT" empty.mlir >/dev/null
    same "$(irstep show run.irstep 0)" $'module {\n}'
}

@test "names from sibling regions do not collide when inlining brings them together" {
    cat >twins.mlir <<'EOS'
func.func @f(%x: i32) -> i32 {
  %yes = arith.constant true
  %a = scf.if %yes -> i32 { %t = arith.muli %x, %x : i32  scf.yield %t : i32 } else { scf.yield %x : i32 }
  %b = scf.if %yes -> i32 { %t = arith.muli %a, %x : i32  scf.yield %t : i32 } else { scf.yield %x : i32 }
  return %b : i32
}
func.func @later(%y: i32) -> i32 {
  %t = arith.muli %y, %y : i32
  return %t : i32
}
EOS
    irstep record -o run.irstep twins.mlir --canonicalize >/dev/null
    contains "$(irstep show run.irstep 0)" '%t = arith.muli %y, %y'
    contains "$(irstep show run.irstep 0)" '%t_1 = arith.muli %a, %x'
    contains "$(irstep show run.irstep last)" '%t_1 = arith.muli %t, %x'
}

@test "--pass and --symbol keep the rest to a step for each pass, and the end is the same" {
    { cat "$TOUR" && sed 's/@order_total/@other/' "$TOUR"; } >two.mlir
    irstep record -o run.irstep --pass 'convert-*' two.mlir --canonicalize --convert-to-llvm >out.mlir
    same "$(query 'map(select(.passes == ["canonicalize"]) | .kind)')" '["pass"]'
    contains "$(query 'map(select(.passes == ["convert-to-llvm"]) | .kind)')" pattern
    same "$(irstep show run.irstep last | reprint)" "$(cat out.mlir)"
    irstep record -o run.irstep --symbol other two.mlir --canonicalize --convert-to-llvm >out.mlir
    same "$(query 'map(select(.kind | test("pattern|fold|dce")) | .symbol) | unique')" '["other"]'
    same "$(irstep show run.irstep last | reprint)" "$(cat out.mlir)"
    same "$(irstep why --json run.irstep)" ''
}

# bats test_tags=once
@test "incremental and full checks blame the same step, and mlir-opt agrees with each verdict" {
    local file name full
    for file in "$INPUTS"/{invalid,edge,parent,name}-*.mlir; do
        name=$(basename "$file" .mlir)
        echo "$name"
        record_input "$name" RUN --check=full
        full=$(query 'map([.kind, .name, .verdict])')
        record_input "$name" RUN --check=incremental
        same "$(query 'map([.kind, .name, .verdict])')" "$full"
        verdicts_are_true
    done
}

@test "a change that only the backstop sees gets a range of steps, and full checks pin it" {
    record_input misuse-silent-far-change RUN --check=incremental
    run -0 irstep why --json run.irstep
    same "$(jq -c '[.kind, .step, (.range | length)]' <<<"$output")" '["api-misuse",null,2]'
    contains "$output" '--check=full'
    record_input misuse-silent-far-change RUN --check=full
    contains "$(irstep why --json run.irstep | jq .name)" SilentFarChange
}

@test "a long block that is split again and again stays true" {
    {
        echo 'func.func @f(%p: i1, %v0: i32) -> i32 {'
        for i in $(seq 200); do
            echo "%v$i = scf.if %p -> i32 { %t$i = arith.muli %v$((i - 1)), %v0 : i32"
            echo "scf.yield %t$i : i32 } else { scf.yield %v0 : i32 }"
        done
        echo 'return %v200 : i32 }'
    } >long.mlir
    irstep record -o run.irstep --check=incremental long.mlir --convert-scf-to-cf --canonicalize >out.mlir
    same "$(irstep show run.irstep last | reprint)" "$(cat out.mlir)"
    same "$(irstep why --json run.irstep)" ''
}

@test "an op that was built at a stale insertion point is shown where it lies" {
    cat >stale.mlir <<'EOS'
func.func @f() {
  "test.one_region_op"() ({
    %0 = "test.hoist_me"() : () -> i32
    "test.valid"(%0) : (i32) -> ()
  }) : () -> ()
  "test.return"() : () -> ()
}
EOS
    "$MLIR_OPT" --help | grep -q test-legalize-patterns || skip 'this mlir-opt has no test passes'
    local check
    for check in full incremental; do
        irstep record -o run.irstep --check=$check stale.mlir --allow-unregistered-dialect \
            --test-legalize-patterns
        irstep show run.irstep 1 >$check.txt
    done
    diff full.txt incremental.txt
    same "$(irstep show run.irstep last)" "$(irstep show run.irstep 0)"
}

@test "what MLIR's own drivers change without a word belongs to the step that did it" {
    cat >branches.mlir <<'EOS'
func.func @f(%p: i1, %i: index, %j: index) -> index {
  cf.cond_br %p, ^left, ^right
^left:
  "a.effect"() : () -> ()
  cf.br ^join(%i, %i : index, index)
^right:
  "b.effect"() : () -> ()
  cf.br ^join(%j, %j : index, index)
^join(%dead: index, %live: index):
  return %live : index
}
EOS
    irstep record -o run.irstep --check=incremental branches.mlir --allow-unregistered-dialect \
        --canonicalize --convert-cf-to-llvm
    same "$(query 'map(select(.kind == "driver") | .name)')" '["simplify regions","commit"]'
    same "$(irstep why --json run.irstep)" ''
    contains "$(irstep show run.irstep "$(query 'map(select(.kind == "pattern")) | last.step')")" \
        'llvm.br ^'
}

@test "a conversion that fails over a cast of its own commit is no rollback" {
    "$MLIR_OPT" --help | grep -q test-emulate-narrow-int || skip 'this mlir-opt has no test passes'
    cat >cast.mlir <<'EOS'
func.func @f(%m: memref<4xi4>) {
  "a.user"(%m) : (memref<4xi4>) -> ()
  return
}
EOS
    run -1 irstep record -o run.irstep cast.mlir --allow-unregistered-dialect --test-emulate-narrow-int
    contains "$output" 'unresolved materialization'
    same "$(query '[last.name, (map(.result) | unique)]')" '["commit",["applied"]]'
}

@test "large IR with thousands of faults is invalid until the last one heals" {
    seq 1500 | sed 's/.*/func.func @f&(%x: i32) -> i32 {\
        %made = faulty.a %x : (i32) -> i32  %user = faulty.use %made : (i32) -> i32  return %user : i32 }/' >many.mlir
    irstep record -o run.irstep many.mlir --load-dialect-plugin="$PLUGIN" --load-pass-plugin="$PLUGIN" \
        --verify-each=false -o /dev/null \
        --pass-pipeline='builtin.module(faulty-greedy{patterns=UseBeforeDef},faulty-greedy{patterns=HoistDefinition})'
    same "$(query 'map(.verdict) | [length, .[0], (.[1:-1] | unique), last]')" \
        '[3001,"valid",["invalid"],"valid"]'
}
