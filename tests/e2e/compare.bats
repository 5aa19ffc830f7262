#!/usr/bin/env bats
# Two compiles compared: where they part, their passes, their final IR, and side by side.

load helpers
load terminal

setup() {
    isolate
}

teardown() {
    close_terminal
}

# pair NAME: records the input and its twin.
pair() {
    record_input "$1" && mv run.irstep a.irstep
    record_input "$1" TWIN && mv run.irstep b.irstep
}

parting() {
    irstep compare --json a.irstep b.irstep |
        jq -r '[.difference, .common_steps, .a.name, .b.name, .same_final_ir] | join(" ")'
}

# two 'FLAGS OF A' 'FLAGS OF B': records both on in.mlir, which is written unless it is there.
two() {
    [ -e in.mlir ] || cat >in.mlir <<'END'
func.func @f(%a: f32, %b: f32, %n: i32) -> (f32, i32, i32) {
  %first = arith.muli %n, %n : i32
  %second = arith.muli %n, %n : i32
  %product = arith.mulf %a, %b fastmath<contract> : f32
  %sum = arith.addf %product, %a fastmath<contract> : f32
  return %sum, %first, %second : f32, i32, i32
}
END
    xargs "$IRSTEP" record -o a.irstep in.mlir <<<"$1" >/dev/null
    xargs "$IRSTEP" record -o b.irstep in.mlir <<<"$2" >/dev/null
}

# rows FLAG FILTER
rows() {
    irstep compare --json "$1" a.irstep b.irstep | jq -r "$2 | map(tostring) | join(\" \")"
}

@test "compare ignores names and locations" {
    irstep record -o a.irstep "$ROOT/examples/tour.mlir" --canonicalize >/dev/null
    "$MLIR_OPT" "$ROOT/examples/tour.mlir" >renamed.mlir
    irstep record -o b.irstep renamed.mlir --canonicalize >/dev/null
    run -0 irstep compare --exit-code a.irstep b.irstep
    contains "$output" "never part"
}

@test "compare shows both sides of the first different rewrite" {
    pair invalid-same-block
    same "$(parting)" "rewrite 1 UseBeforeDef UseBeforeDefFixed false"
    run -0 irstep compare a.irstep b.irstep
    contains "$output" "a.irstep, step 1: UseBeforeDef on faulty.a"
    contains "$output" "b.irstep, step 1: UseBeforeDefFixed on faulty.a"
    same "$(grep -c '^    -    %made = faulty.a' <<<"$output")" 2
    run -1 irstep compare --exit-code a.irstep b.irstep
}

@test "compare finds a step that kept its name and changed its effect" {
    pair invalid-by-pass
    same "$(parting)" "effect 1 faulty-pass faulty-pass false"
}

@test "compare finds a different input, down to one attribute" {
    irstep record -o a.irstep "$ROOT/examples/tour.mlir" --cse >/dev/null
    sed 's/constant 10/constant 11/' "$ROOT/examples/tour.mlir" >other.mlir
    irstep record -o b.irstep other.mlir --cse >/dev/null
    run -0 irstep compare a.irstep b.irstep
    contains "$output" "they load different IR"
    contains "$output" "first difference: %free_limit = arith.constant 11"
}

@test "compare finds the end of the shorter run" {
    irstep record -o a.irstep "$ROOT/examples/tour.mlir" --cse >/dev/null
    irstep record -o b.irstep "$ROOT/examples/tour.mlir" --cse --symbol-dce >/dev/null
    same "$(parting)" "end 3  symbol-dce true"
    contains "$(irstep compare a.irstep b.irstep)" "a.irstep has no more steps"
}

@test "imported logs can be compared, and a pass of one repeated" {
    cp "$ROOT/examples/tour.mlir" a.mlir
    sed 's/constant 5/constant 6/' a.mlir >b.mlir
    for side in a b; do
        "$MLIR_OPT" "$side.mlir" --canonicalize --mlir-print-ir-before-all \
            --mlir-print-ir-after-all 2>"$side.log" >/dev/null
        irstep import -o "$side.irstep" "$side.log"
    done
    contains "$(irstep compare a.irstep b.irstep)" "first difference: %c6_i32 = arith.constant 6"
    contains "$(irstep info a.irstep arith.muli)" "An imported log holds no types"
    irstep record -o recorded.irstep a.mlir --canonicalize >/dev/null
    run -2 irstep compare --outcome a.irstep recorded.irstep
    contains "$output" 'Import both, or record both'
    run -0 irstep repro --yes a.irstep 1
    contains "$output" "irstep: confirmed"
}

@test "compare says that the other side's pattern declined" {
    cat >in.mlir <<'END'
func.func @f(%t: tensor<?x?xf32>, %i: index, %pad: f32) -> vector<2x2xf32> {
  %v = vector.transfer_read %t[%i, %i], %pad : tensor<?x?xf32>, vector<2x2xf32>
  return %v : vector<2x2xf32>
}
END
    irstep record -o a.irstep in.mlir --convert-vector-to-scf=lower-tensors=true >/dev/null
    irstep record -o b.irstep in.mlir --convert-vector-to-scf >/dev/null
    contains "$(irstep compare a.irstep b.irstep)" "PrepareTransferReadConversion was tried here"
}

@test "passes are aligned by name, and a difference lasts or is undone" {
    two '--canonicalize --symbol-dce --cse' '--cse --math-uplift-to-fma --canonicalize=top-down=false --cse'
    same "$(rows --passes '[.name, .change, .lasting, .undone_by.name, .options[].name]')" \
        'cse added false cse
math-uplift-to-fma added true null
canonicalize options false null top-down
symbol-dce removed false null
cse same false null'
    contains "$(irstep compare --passes a.irstep b.irstep)" 'top-down: true -> false'
}

@test "a difference in the final IR leads back through a lowering to its rule and line" {
    two --convert-to-llvm '--math-uplift-to-fma --convert-to-llvm'
    same "$(rows --outcome 'select(.op == "llvm.intr.fma") |
        [.a, .b, .lines[0].location.line, .cause.passes[0], .cause.guess, .made_by.passes[0]]')" \
        '0 1 5 math-uplift-to-fma false convert-to-llvm'
    run -0 irstep compare a.irstep b.irstep
    same "${lines[1]}" 'They end in different IR.'
    contains "$output" 'From math-uplift-to-fma (1), which only B runs:'
    contains "$output" UpliftFma
}

@test "an attribute that differs is named, with both values" {
    printf 'func.func @f(%%m: memref<64xf32>, %%x: f32) {
        affine.for %%i = 0 to 64 { affine.store %%x, %%m[%%i] : memref<64xf32> }
        return }' >in.mlir
    two --affine-loop-tile=tile-size=8 --affine-loop-tile=tile-size=16
    same "$(rows --outcome 'select(.part == "step") | [.op, .a, .b, .cause.pass.change]')" \
        'affine.for 8 : index 16 : index options'
}

@test "the same final IR is said first" {
    two '--cse --canonicalize' '--canonicalize --cse'
    run -0 irstep compare a.irstep b.irstep
    contains "${lines[1]}" 'arises below MLIR'
    same "$(rows --outcome '[.op]')" ''
}

@test "runs are paired by their symbol, in whatever order they came" {
    two --cse --cse
    sed 's/@f/@g/; s/ fastmath<contract>//' in.mlir >other.mlir
    # shellcheck disable=SC2016
    local script='"$1" "$2" "$4" && "$1" "$3" "$4"'
    irstep record -o a.irstep -- sh -c "$script" - "$MLIR_OPT" in.mlir other.mlir --cse >/dev/null
    irstep record -o b.irstep -- sh -c "$script" - "$MLIR_OPT" other.mlir in.mlir --cse >/dev/null
    same "$(rows --passes '[.symbol, .a_run, .b_run, .change]')" $'f 0 1 same\ng 1 0 same'
}

@test "a compile that another has cut into two runs is one" {
    two '--cse --math-uplift-to-fma' '--cse --math-uplift-to-fma'
    sed 's/@f/@g/' in.mlir >other.mlir
    local first="$MLIR_OPT in.mlir --cse --mlir-print-debuginfo" other="$MLIR_OPT other.mlir --cse"
    irstep record -o a.irstep -- sh -c "$first --math-uplift-to-fma && $other" >/dev/null
    irstep record -o b.irstep -- sh -c "$first -o half.mlir && $other && $MLIR_OPT half.mlir --math-uplift-to-fma" >/dev/null
    same "$(rows --passes '[.symbol, .name, .change]')" $'f cse same\nf math-uplift-to-fma same\ng cse same'
    contains "$(irstep compare a.irstep b.irstep)" 'They end in the same IR'
}

@test "a location counts for nothing in an attribute either, but a string that looks like one does" {
    record_as() {
        echo "func.func private @f() attributes {$2}" >in.mlir
        irstep record -o "$1.irstep" in.mlir --cse >/dev/null
    }
    record_as a 'at = [loc(fused["a(":1:2, "b":1:1]), 1], text = "loc(a)"'
    record_as b 'at = [loc("c":3:4), 1], text = "loc(a)"'
    contains "$(irstep compare a.irstep b.irstep)" 'They end in the same IR'
    record_as b 'at = [loc("c":3:4), 2], text = "loc(b)"'
    same "$(rows --outcome '[.op, .part]' | sort)" $'func.func at\nfunc.func text'
}

@test "an attribute that differs is named although the inputs share no line" {
    two --convert-to-llvm --cse
    "$MLIR_OPT" in.mlir --convert-to-llvm | sed 's/fastmath<contract>/fastmath<nnan>/' >lowered.mlir
    irstep record -o b.irstep lowered.mlir --reconcile-unrealized-casts >/dev/null
    same "$(rows --outcome 'select(.syntax_only | not) | [.part]' | uniq)" fastmathFlags
}

@test "runs of one symbol pair with their like" {
    two --cse --cse
    # shellcheck disable=SC2016
    irstep record -o a.irstep -- sh -c '"$0" in.mlir --convert-to-llvm && "$0" in.mlir --cse' "$MLIR_OPT" >/dev/null
    same "$(rows --passes 'select(.name == "cse") | [.a_run, .b_run, .change]')" '1 0 same'
    contains "$(irstep compare --outcome a.irstep b.irstep)" 'From a run of @f that only A has'
}

@test "a compile that failed or was cut short is not taken for a whole one" {
    two '--cse --symbol-dce --canonicalize' --cse
    run -124 irstep record -o b.irstep --max-steps 1 in.mlir --cse --symbol-dce --canonicalize
    same "$(rows --passes 'select(.name == "canonicalize") | [.change]')" unreached
    run -0 irstep compare a.irstep b.irstep
    contains "$output" 'B was cut short'
    lacks "$output" 'below MLIR'
    # shellcheck disable=SC2016
    run -1 irstep record -o b.irstep -- sh -c '"$0" in.mlir --cse && false' "$MLIR_OPT"
    same "$(irstep compare --json a.irstep b.irstep | jq -r '.a_ending + " " + .b_ending')" 'success failure'
}

@test "lines that have moved, or lost their locations, are still the same lines" {
    local outcome='[.op, .a, .b, .lines[0].location.line, .cause.passes[0]]' expected
    two --cse '--math-uplift-to-fma --cse'
    expected=$(rows --outcome "$outcome")
    contains "$expected" 'math.fma 0 1 5 math-uplift-to-fma'
    irstep record -o b.irstep in.mlir --math-uplift-to-fma --cse --strip-debuginfo >/dev/null
    same "$(rows --outcome "$outcome")" "$expected"
    sed -i '1i // one\n// two' in.mlir
    sed -i '/%product =/i // three' in.mlir
    irstep record -o b.irstep in.mlir --math-uplift-to-fma --cse >/dev/null
    same "$(rows --outcome "$outcome")" "$expected"
}

@test "swapped operands have a line and a cause" {
    two --cse --cse
    sed -i 's/addf %product, %a/addf %a, %product/' in.mlir
    irstep record -o b.irstep in.mlir --cse >/dev/null
    same "$(rows --outcome '[.op, .part, .lines[0].location.line, .cause.name]')" \
        'arith.addf order or operands 5 the input'
}

@test "an op that appears outranks a count that shifts, and an alias hides no difference" {
    local side count
    for side in a:40 b:50; do
        {
            echo 'func.func @f(%x: f32) {'
            for ((count = 0; count < ${side#*:}; count++)); do echo -n "%v$count = math.exp %x : f32 "; done
            echo
            echo "%map = arith.negf %x {map = affine_map<(d0) -> (d0 + ${side#*:})>} : f32"
            [ "${side%:*}" = a ] || echo '%new = math.sin %x : f32'
            echo 'return }'
        } >in.mlir
        irstep record -o "${side%:*}.irstep" in.mlir --symbol-dce >/dev/null
    done
    same "$(rows --outcome 'select(.part | not) | [.op]' | xargs)" 'math.sin math.exp'
    contains "$(irstep compare --after 0 a.irstep b.irstep)" 'B: affine_map<(d0) -> (d0 + 50)>'
}

@test "compare takes one view, and a pass that there is" {
    two --cse --canonicalize
    run -2 irstep compare --passes --outcome a.irstep b.irstep
    contains "$output" 'only one of'
    run -2 irstep compare --after 99 a.irstep b.irstep
    contains "$output" 'no pass has that number'
}

@test "the manual names each field of a comparison" {
    two --convert-to-llvm '--math-uplift-to-fma --convert-to-llvm=dynamic=true'
    local view field
    for view in --passes --outcome --after=1; do
        irstep compare --json $view a.irstep b.irstep
    done >all.json
    for field in $(jq -r '.. | objects | keys[]' all.json | sort -u); do
        grep -qF "\`$field\`" "$ROOT"/docs/{json,compare}.md || { echo "not described: $field" && false; }
    done
}

@test "on the screen two recordings stand side by side, and move together" {
    two '--cse --convert-to-llvm' '--cse --math-uplift-to-fma --convert-to-llvm'
    open_screen 120x30 a.irstep
    enter 'beside b.irstep'
    wait_for 'After the input (0)'
    keys 2 ')'
    wait_for 'After math-uplift-to-fma (2), which only B runs'
    screen | grep -q 'arith.addf.* <$'
    screen | grep -q ' > .*math.fma'
    keys '('
    wait_for 'After cse (1)'
    hides math.fma
}
