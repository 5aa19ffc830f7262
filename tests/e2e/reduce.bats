#!/usr/bin/env bats
# reduce shrinks a test while it shows the same thing, and confirms it with the plain compiler.

load helpers
load lit
load terminal

setup() {
    isolate
}

teardown() {
    close_terminal
}

# record_faulty PASSES: compiles standard input into run.irstep, with the plugin.
record_faulty() {
    cat >input.mlir
    irstep record -o run.irstep input.mlir "--load-dialect-plugin=$PLUGIN" \
        "--load-pass-plugin=$PLUGIN" "--pass-pipeline=builtin.module($1)" >/dev/null 2>&1 || true
}

# The IR of test.mlir.
ir() {
    grep -v '^ *//\|^$' test.mlir
}

# keeps REGEX: reduces standard input for as long as its whole text matches.
keeps() {
    cat >input.mlir
    irstep record -o run.irstep input.mlir >/dev/null
    # shellcheck disable=SC2016
    irstep reduce --yes -o test.mlir run.irstep -- sh -c '! grep -qzE "$1" "$2"' sh "$1" {}
}

@test "what a module or a function says of its target stays, though the finding shows without it" {
    record_faulty 'faulty-greedy{patterns=UseBeforeDef}' <<'END'
module attributes {chip.warps = 4} {
  module attributes {chip.lanes = 8} {
    module {
      func.func @main(%x: i32) -> i32 attributes {note = "unused", target = #gpu.address_space<global>} {
        %made = faulty.a %x {chip.hint} : (i32) -> i32
        %user = faulty.use %made : (i32) -> i32
        return %user : i32
      }
    }
  }
}
END
    irstep reduce --yes -o test.mlir run.irstep
    same "$(ir | grep -o 'module\|{[a-z][^{]*}')" 'module
{chip.warps = 4 : i64}
module
{chip.lanes = 8 : i64}
{target = #gpu.address_space<global>}'
}

@test "a fault is dug out of symbols, branches and a loop, and its passes are dropped" {
    record_faulty 'cse,func.func(faulty-greedy{patterns=UseBeforeDef}),symbol-dce' <<'END'
func.func @helper(%x: i32) -> i32 {
  return %x : i32
}
func.func @main(%x: i32, %go: i1, %n: index) -> i32 attributes {note = "unused"} {
  %called = call @helper(%x) : (i32) -> i32 loc("elsewhere.c":3:4)
  cf.cond_br %go, ^loop(%called : i32), ^done(%x : i32)
^loop(%start: i32):
  %sum = scf.for %i = %n to %n step %n iter_args(%carried = %start) -> i32 {
    %made = faulty.a %carried : (i32) -> i32
    %user = faulty.use %made : (i32) -> i32
    scf.yield %user : i32
  }
  cf.br ^done(%sum : i32)
^done(%result: i32):
  return %result : i32
}
END
    run -0 irstep reduce --yes -o test.mlir run.irstep
    contains "$output" "confirmed invalid-ir by UseBeforeDef on faulty.a: the plain compiler fails"
    same "$(ir)" 'func.func @main(%arg0: i32) {
  %0 = faulty.a %arg0 : (i32) -> i32
  %1 = faulty.use %0 : (i32) -> i32
  return
}'
    contains "$(head -1 test.mlir)" "(func.func(faulty-greedy{patterns="
    lacks "$(head -1 test.mlir)" cse
    run -1 lit
    contains "$output" "does not dominate"
}

@test "it does not slip to another error of the same pass" {
    record_faulty 'faulty-convert{patterns=CToLegal}' <<'END'
func.func @main(%x: i32) -> i32 {
  %first = faulty.a %x : (i32) -> i32
  %second = faulty.b %first : (i32) -> i32
  return %second : i32
}
END
    run -0 irstep reduce --yes -o test.mlir run.irstep
    lacks "$(ir)" faulty.b
    run -1 lit
    contains "$output" "failed to legalize operation 'faulty.a'"
}

@test "invalid input needs no flag, and a log of a pass that breaks the IR is reduced" {
    printf 'func.func @f(%%x: i32) -> i64 {\n  %%sum = arith.addi %%x, %%x : i32\n  return %%sum : i32\n}\n' >input.mlir
    irstep record -o run.irstep input.mlir --cse 2>/dev/null || true
    run -0 irstep reduce --yes -o test.mlir run.irstep
    same "$(head -1 test.mlir)" '// RUN: mlir-opt %s'
    lacks "$(ir)" arith.addi
    run -1 lit
    contains "$output" 'type of return operand 0'

    command_of invalid-same-block
    "${COMMAND[@]}" --mlir-print-ir-before-all --mlir-print-ir-after-failure 2>log.txt || true
    irstep import -o log.irstep log.txt
    # A log does not hold the options of a pass.
    cat >my-opt <<END
#!/usr/bin/env bash
pass='faulty-greedy{patterns=UseBeforeDef}'
exec ${COMMAND[0]@Q} ${COMMAND[2]@Q} ${COMMAND[3]@Q} "\${@/faulty-greedy/\$pass}"
END
    chmod +x my-opt
    run -0 irstep reduce --yes --tool ./my-opt -o test.mlir log.irstep
    contains "$output" "the plain compiler fails on it"
}

@test "a healthy step gives CHECK lines that capture names, and fail without the pass" {
    cat >input.mlir <<'END'
func.func @f(%x: i32, %y: i32, %table: memref<4xi32>, %i: index) -> i32 {
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %product = arith.muli %x, %y : i32
  memref.store %product, %table[%i] : memref<4xi32>
  %first = arith.addi %product, %three : i32
  %second = arith.addi %first, %four : i32
  return %second : i32
}
END
    irstep record -o run.irstep input.mlir --cse --canonicalize >/dev/null
    step=$(irstep log --json run.irstep | jq 'select(.name // "" | test("AddIAddConstant")).step')
    run -0 irstep reduce --yes -o test.mlir run.irstep "$step"
    contains "$output" "FileCheck passes"
    same "$(head -1 test.mlir)" '// RUN: mlir-opt %s --canonicalize | FileCheck %s'
    contains "$(<test.mlir)" '%[[VAL_0:.*]] = arith.addi %[[ARG0]], %[[C'
    lacks "$(ir)" muli
    lit
    sed -i '1s/ --canonicalize//' test.mlir
    run ! lit
}

@test "a pattern's test keeps what makes the pattern matter, or says that nothing does" {
    cat >input.mlir <<'END'
func.func @f(%if: i1, %x: i32, %y: i32) -> i32 {
  %chosen = scf.if %if -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }
  return %chosen : i32
}
END
    irstep record -o run.irstep input.mlir --canonicalize >/dev/null
    run -0 irstep reduce --yes -o test.mlir run.irstep \
        "$(irstep log --json --where '*IfToSelect' run.irstep | jq .step)"
    lacks "$output" "would pass without it"
    contains "$(<test.mlir)" "= arith.select"

    record_faulty 'faulty-greedy{patterns=AToB,AToBFixed}' <<'END'
func.func @f(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  return %made : i32
}
END
    run -0 irstep reduce --yes -o test.mlir run.irstep 1
    contains "$output" "would pass without it too"
}

@test "CHECK lines hold for the aliases of an output" {
    cat >input.mlir <<'END'
func.func @f(%m: memref<?x?xf32>) -> memref<?xf32> {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  return %flat : memref<?xf32>
}
END
    irstep record -o run.irstep input.mlir --expand-strided-metadata >/dev/null
    run -0 irstep reduce --yes -o test.mlir run.irstep 1
    # shellcheck disable=SC2016
    contains "$(<test.mlir)" '#[[$MAP:.*]] = affine_map'
    lit
}

@test "loop-carried values, shapes and the elements of a constant shrink" {
    keeps 'dense<.*scf.for.*math.powf.*scf.yield"?[ (]%' <<'END'
func.func @f(%n: index, %count: i32, %x: vector<3x5xf32>) -> (i32, vector<3x5xf32>) {
  %table = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0]> : vector<5xf32>
  %wide = vector.broadcast %table : vector<5xf32> to vector<3x5xf32>
  %r:2 = scf.for %i = %n to %n step %n iter_args(%c = %count, %v = %x) -> (i32, vector<3x5xf32>) {
    %next = arith.addi %c, %c : i32
    %power = math.powf %v, %wide : vector<3x5xf32>
    scf.yield %next, %power : i32, vector<3x5xf32>
  }
  return %r#0, %r#1 : i32, vector<3x5xf32>
}
END
    contains "$(ir)" 'dense<1.000000e+00> : vector<1xf32>'
    contains "$(ir)" 'vector<1x1xf32>'
    same "$(ir | grep -c 'iter_args([^,]*)')" 1
}

@test "the result keeps to what custom syntax can spell" {
    keeps 'scf.parallel.*memref.store"\(%\w+, %\w+, %i, %j\)' <<'END'
func.func @f(%table: memref<?x?xi32>, %x: i32, %low: index, %high: index, %step: index) {
  scf.parallel (%i, %j) = (%low, %low) to (%high, %high) step (%step, %step) {
    memref.store %x, %table[%i, %j] : memref<?x?xi32>
  }
  return
}
END
    "$MLIR_OPT" test.mlir | "$MLIR_OPT"
}

@test "the user's test decides, sees only valid IR, and never the same twice" {
    cat >input.mlir <<'END'
func.func @f(%x: f32, %y: f32) -> f32 {
  %sum = arith.addf %x, %y : f32
  %root = math.sqrt %sum : f32
  %product = arith.mulf %root, %sum : f32
  return %product : f32
}
END
    irstep record -o run.irstep input.mlir >/dev/null
    cat >judge <<END
#!/bin/sh
"$MLIR_OPT" "\$1" >/dev/null || touch invalid
cksum <"\$1" >>seen
! grep -q math.sqrt "\$1"
END
    chmod +x judge
    run -0 irstep reduce --yes -o test.mlir run.irstep -- ./judge {}
    same "$(ir | grep -o '[a-z]*\.[a-z]*' | xargs)" "func.func math.sqrt"
    same "$(head -1 test.mlir)" "// RUN: $PWD/judge %s"
    [ ! -e invalid ]
    same "$(sort seen | uniq -d)" ""

    run -2 irstep reduce --yes run.irstep -- true {}
    contains "$output" "the test does not fail on the whole IR"
    run -2 irstep reduce --yes run.irstep -- sh -c 'exit 130' {}
    contains "$output" "status 130, and one above 127 aborts"
    run -2 irstep reduce --yes run.irstep -- false
    contains "$output" "the test needs {}"
}

@test "a signal leaves the best so far, and no files" {
    write_browse
    irstep record -o run.irstep browse.mlir >/dev/null
    # It accepts the whole input and one cut, and then interrupts irstep.
    cat >judge <<'END'
#!/bin/sh
echo >>calls
[ "$(wc -l <calls)" != 3 ] || { kill -TERM "$PPID" && exec sleep 100; }
exit 1
END
    chmod +x judge
    mkdir scratch
    TMPDIR=$PWD/scratch run -143 irstep reduce --yes -j 1 -o test.mlir run.irstep -- ./judge {}
    contains "$output" "interrupted; this is the best so far"
    contains "$(ir)" "func.func @helper"
    lacks "$(ir)" "@main"
    same "$(ls scratch)" ""
}

# bats test_tags=once
@test "a rewrite that never ends, and a pattern that never returns, are reduced" {
    record_input loop-two-patterns
    run -0 irstep reduce --yes --timeout 1 -o test.mlir run.irstep
    contains "$output" "the plain compiler hangs on it"
    contains "$(<test.mlir)" "AToB,BToA"
    record_input hang-in-pattern RUN --timeout=1
    run -0 irstep reduce --yes --timeout 1 -o test.mlir run.irstep
    contains "$(<test.mlir)" "was in Hang on faulty.a"
    contains "$(ir)" "@main(%arg0: i32) {"
}

@test "a finding is known by its facts, whatever its words" {
    record_input legalize-rolled-back
    sqlite3 run.irstep "UPDATE findings SET message = 'as another release put it'"
    run -0 irstep reduce --yes -j1 run.irstep
}

@test "an assertion in a walk is reduced, whichever op was guessed for it" {
    record_faulty 'faulty-pass{action=AssertInWalk}' <<'END'
func.func @f(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  %1 = faulty.a %0 {wrong} : (i32) -> i32
  return %1 : i32
}
END
    sqlite3 run.irstep "UPDATE findings SET op = 'arith.addi'"
    irstep reduce --yes -o test.mlir run.irstep
    contains "$(ir)" '{wrong}'
    lacks "$(ir)" arith.addi
}

@test "a finding in a recording of format 2 is reduced" {
    cp "$ROOT/tests/formats/v2.irstep" run.irstep
    printf '#!/bin/sh\nexec "%s" --load-dialect-plugin="%s" --load-pass-plugin="%s" "$@"\n' \
        "$MLIR_OPT" "$PLUGIN" "$PLUGIN" >my-opt
    chmod +x my-opt
    run -0 irstep reduce --yes --tool ./my-opt -o test.mlir run.irstep \
        "$(irstep why --json run.irstep | jq 'select(.kind == "invalid-ir").step')"
    contains "$output" "confirmed invalid-ir by UseBeforeDef"
}

@test "it runs nothing unasked, and says what is wrong with its words" {
    record_input crash-segfault
    run -2 irstep reduce -o test.mlir run.irstep </dev/null
    contains "$output" "--yes would allow it"
    [ ! -e test.mlir ]
    run -2 irstep reduce --yes -o absent/test.mlir run.irstep
    contains "$output" "absent/test.mlir: No such file"
    run -2 irstep reduce --yes -j 0 run.irstep
    contains "$output" "--jobs takes 1 to"
    run -1 irstep reduce --yes --tool ./absent-opt run.irstep
    contains "$output" "could not confirm crash"
}

@test "it works at the prompt" {
    record_input crash-segfault
    open_screen 120x40 replay run.irstep
    enter reduce
    wait_for 'Run it? [y/N]'
    keys y
    wait_for 'the plain compiler crashes on it'
    shows 'func.func @main(%arg0: i32) {'
}
