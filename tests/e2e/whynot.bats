#!/usr/bin/env bats
# Why a pattern did not fire: what was never tried, coverage, and whynot --trace.

load helpers

SOURCE=$ROOT/tests/compilers/picky.cpp

setup() {
    isolate
    cat >in.mlir <<'END'
func.func @f(%x: i32) -> (i32, i32, f64) {
  %plain = "picky.item"(%x) : (i32) -> i32
  %kept = "picky.item"(%x) {keep} : (i32) -> i32
  %wide = "picky.item"(%x) {slow} : (i32) -> f64
  return %plain, %kept, %wide : i32, i32, f64
}
END
}

# record_picky PLUGIN PASSES [ARGUMENT...]
record_picky() {
    irstep record -o run.irstep -- "$MLIR_OPT" in.mlir --load-dialect-plugin="$1" \
        --pass-pipeline="builtin.module($2)" "${@:3}" >/dev/null 2>&1 || [ $? = 1 ]
}

# line_of COMMENT
line_of() {
    grep -n "// $1\$" "$SOURCE" | cut -d: -f1
}

# traced OP FILTER [ARGUMENT...]
traced() {
    irstep whynot --json --trace --yes run.irstep "$1" "${@:3}" | jq -r "$2"
}

# lines_in FILE NAME: those of the pattern's trace, from its own to its last helper's.
lines_in() {
    jq -r --arg name "$2" 'select(.name // "" | contains($name)) | [.trace.lines[].line] | join(" ")' "$1"
}

finds_each_condition() {
    record_picky "$1" picky-decline
    traced %plain . >rows.json
    for name in SecondOfThree CleansUp IgnoresHelper GivesReason TakesLong plainFunction; do
        same "$name $(lines_in rows.json "$name")" "$name $(line_of "$name")"
    done
    same "$(lines_in rows.json AsksHelper)" "$(line_of AsksHelper) $(line_of isNarrow)"
    same "$(lines_in rows.json KeepsAnswer)" "$(line_of KeepsAnswer) $(line_of findSource)"
    same "$(jq 'select(.name == "picky::PassesOn").cxx.line' rows.json)" "$(line_of dropIfMarked)"
    same "$(jq 'select(.name == "picky::AsksHelper").cxx.line' rows.json)" "$(line_of AsksHelper)"
    same "$(jq 'select(.kind == "fold").cxx.line' rows.json)" "$(line_of fold)"
}

follows_a_conversion() {
    record_picky "$1" picky-convert
    same "$(traced %plain 'select(.cxx and .trace) | "\(.result) \(.cxx.line)"')" \
        "illegal $(line_of illegal)
declined $(line_of fold)
declined $(line_of NeedsIndex)"
    sed -i /%plain\ =/d in.mlir
    sed -i 's/return %plain/return %x/' in.mlir
    record_picky "$1" picky-convert
    same "$(traced %kept 'select(.cxx) | "\(.result) \(.cxx.line)"')" "legal $(line_of legal)"
}

@test "a trace finds each condition in unoptimized code, and the helper that decided it" {
    finds_each_condition "$BUILD/libpicky-O0.so"
    run -0 irstep whynot --trace --yes --pattern AsksHelper run.irstep %plain
    contains "$output" "gave up at $SOURCE:$(line_of AsksHelper), in picky::AsksHelper::matchAndRewrite"
    contains "$output" "| if (type.getIntOrFloatBitWidth() > 8)"
    lacks "$output" CleansUp
    record_picky "$BUILD/libpicky-O0.so" picky-decline,picky-decline
    run -0 irstep whynot --trace --yes --pattern AsksHelper run.irstep %plain
    same "$(grep -o 'gave up at\|same way as above' <<<"$output" | uniq | xargs)" 'gave up at same way as above'
}

# bats test_tags=once
@test "a trace finds each condition in optimized code" {
    finds_each_condition "$BUILD/libpicky-O2.so"
}

@test "a trace follows a conversion's patterns, its fold and its legality callback" {
    follows_a_conversion "$BUILD/libpicky-O0.so"
}

# bats test_tags=once
@test "a trace follows an optimized conversion" {
    follows_a_conversion "$BUILD/libpicky-O2.so"
}

# bats test_tags=once
@test "a helper that takes long is stepped over" {
    record_picky "$BUILD/libpicky-O2.so" picky-decline
    traced %wide . --pattern TakesLong >rows.json
    same "$(lines_in rows.json TakesLong)" "$(line_of TakesLong)"
}

@test "with no line tables, a trace gives the last calls and casts" {
    strip -g -o plugin.so "$BUILD/libpicky-O2.so"
    record_picky ./plugin.so picky-decline
    same "$(traced %plain '[.cxx, .trace.calls[-1].name, .trace.calls[-1].answer] | @json' --pattern AsksHelper)" \
        '[null,"picky::isNarrow","false"]'
    irstep record -o run.irstep "$ROOT/examples/tour.mlir" --canonicalize >/dev/null
    contains "$(irstep whynot --trace --yes run.irstep CombineIfs)" "no line tables"
    echo 'func.func @f(%i: index) { scf.index_switch %i default { "a.b"() : () -> () scf.yield } return }' >in.mlir
    irstep record -o run.irstep in.mlir --canonicalize --allow-unregistered-dialect >/dev/null
    contains "$(irstep whynot --trace --yes run.irstep FoldConstantCase)" "getConstantIntValue, which gave nothing"
}

# bats test_tags=once
@test "a trace quotes the source that was kept, once the file is edited or gone" {
    local flags
    read -ra flags < <(sed -n 's/^MLIR_CXXFLAGS = //p' "$BUILD/Makefile")
    cp "$SOURCE" own.cpp
    c++ "${flags[@]}" -g1 -fPIC -shared -o own.so own.cpp
    record_picky ./own.so picky-decline
    same "$(irstep sources --json --keep run.irstep own.cpp | jq -r .origin)" kept
    quoted() { traced %plain '.trace.lines[0] | "\(.newer) \(.text)"' --pattern AsksHelper; }
    sed -i '1i // Each line has moved.' own.cpp
    touch -d tomorrow own.cpp
    contains "$(quoted)" 'false if (!isNarrow('
    rm own.cpp
    contains "$(quoted)" 'false if (!isNarrow('
    record_picky ./own.so picky-decline
    run -0 irstep whynot --trace --yes --pattern AsksHelper run.irstep %plain
    contains "$output" 'that file is not here'
    contains "$output" 'getIntOrFloatBitWidth, which gave 32'
}

@test "with no line tables, a trace looks into the helper that came last" {
    cat >in.mlir <<'END'
func.func @f(%n: index) -> index {
  %larger = affine.max affine_map<()[n] -> (4, n)>()[%n]
  return %larger : index
}
END
    irstep record -o run.irstep in.mlir --pass-pipeline='builtin.module(func.func(affine-simplify-min-max))' >/dev/null
    same "$(traced %larger '.trace.calls | select(.) | "\(.[-2].helper) \(.[-1].name)"' --pattern SimplifyAffineMaxOp)" \
        'mlir::affine::simplifyAffineMaxOp mlir::affine::simplifyAffineMaxOp'
}

@test "a trace says when a conversion pattern never ran, for want of an operand's type" {
    echo 'func.func @f(%t: tensor<2xf32>) { cf.br ^next(%t : tensor<2xf32>) ^next(%u: tensor<2xf32>): return }' >in.mlir
    run -1 irstep record -o run.irstep in.mlir --convert-cf-to-llvm
    [[ $(irstep why run.irstep) =~ "'whynot --trace' on op "([0-9]+) ]]
    contains "$(irstep whynot --trace --yes run.irstep "${BASH_REMATCH[1]}")" "its code never ran"
}

@test "a trace asks first, leaves the outputs alone, and says when the rerun differs" {
    record_picky "$BUILD/libpicky-O0.so" picky-decline -o out.mlir
    echo mine >out.mlir
    run -2 irstep whynot --trace run.irstep %plain </dev/null
    contains "$output" "nothing was run"
    PICKY_RELENTS=1 run -0 irstep whynot --trace --yes --pattern SecondOfThree run.irstep %kept
    contains "$output" "applied in the rerun"
    lacks "$output" "gave up at"
    same "$(<out.mlir)" mine
    echo 'func.func private @other()' >in.mlir
    run -2 irstep whynot --trace --yes run.irstep %plain
    contains "$output" "did not compile the IR that was recorded"
}

# bats test_tags=once
@test "a trace finds its op when the compiles come in another order" {
    echo "func.func @g(%y: i32) -> i32 { %z = arith.addi %y, %y : i32 return %y : i32 }" >other.mlir
    cat >build.sh <<END
first() { "$MLIR_OPT" other.mlir --canonicalize; }
[ -e again ] && first
"$MLIR_OPT" in.mlir --load-dialect-plugin="$BUILD/libpicky-O0.so" --pass-pipeline='builtin.module(picky-decline)'
[ -e again ] || first
END
    irstep record -o run.irstep -- sh build.sh >/dev/null
    touch again
    same "$(traced %plain .cxx.line --pattern CleansUp)" "$(line_of CleansUp)"
}

@test "a pattern that lost is listed with the winner" {
    record_picky "$BUILD/libpicky-O2.so" picky-shadow
    same "$(irstep whynot --json run.irstep %plain |
        jq -r 'select(.result == "not-tried") | "\(.name) \(.cxx.line // 0 | . > 0) \(.reason)"')" \
        "picky::Loses true picky::Wins applied first: its benefit is 2, against 1
OnTrait true picky::Wins applied first: its benefit is 2, against 0"
    record_picky "$BUILD/libpicky-O2.so" picky-convert
    contains "$(irstep whynot --pattern MakesIllegal run.irstep @f)" "cannot all be legalized"
}

@test "a pattern's name tells whether a driver had it, and whether its op occurred" {
    record_picky "$BUILD/libpicky-O0.so" picky-decline,picky-shadow
    contains "$(irstep whynot run.irstep Rootless)" "no picky.absent ever occurred"
    contains "$(irstep whynot run.irstep Unheard)" "No driver was given a pattern named Unheard"
    contains "$(irstep whynot run.irstep '*Unheard*')" "No driver was given"
    contains "$(irstep whynot run.irstep RootLes)" "Did you mean Rootless?"
    same "$(irstep whynot --json run.irstep Loses | jq -c '[.state, .root_occurred, .passes, .example.op, .cxx.line]')" \
        "[\"never-tried\",true,[\"picky-shadow\"],\"picky.item\",$(line_of 'Loses starts')]"
}

@test "for a pass with no patterns, whynot gives what MLIR says of the op" {
    cat >in.mlir <<'END'
func.func @f(%m: memref<i32>, %n: index, %a: i32, %b: i32) {
  %two = arith.constant 2 : i32
  scf.for %i = %n to %n step %n {
    %risky = arith.divsi %a, %b : i32
    %loaded = memref.load %m[] : memref<i32>
    %half = arith.divsi %loaded, %two : i32
    scf.execute_region {
      %nested = arith.muli %half, %a : i32
      scf.yield
    }
  }
  return
}
END
    irstep record -o run.irstep in.mlir --loop-invariant-code-motion >/dev/null
    facts='.facts | [.effects, .speculatable, .operands_inside] | @json'
    same "$(traced %risky "$facts")" '[[],false,[]]'
    same "$(traced %loaded "$facts")" '[["read"],false,[]]'
    same "$(traced %half "$facts")" '[[],true,["%loaded"]]'
    contains "$(irstep whynot --trace --yes run.irstep %loaded)" "read, so it stays where it is"
    same "$(irstep whynot --json run.irstep %nested | jq -c '.facts | [.operands_inside, .further_out[0].inside.op, .further_out[0].operands_inside]')" \
        '[[],"scf.for",["%half"]]'
    run -0 irstep whynot run.irstep %half
    contains "$output" "No driver was given one for arith.divsi"
    contains "$output" "%loaded defined inside the scf.for"
}

@test "an op that was made after its patterns had run is told so" {
    echo 'func.func @f(%x: f32) -> f32 { %y = math.tan %x : f32 return %y : f32 }' >in.mlir
    irstep record -o run.irstep in.mlir --convert-arith-to-llvm --math-expand-ops >/dev/null
    contains "$(irstep whynot run.irstep arith.divf)" 'had ended before step'
}

@test "coverage sums recordings, and has a line only while that build is there" {
    cp "$BUILD/libpicky-O2.so" plugin.so
    record_picky ./plugin.so picky-decline
    mv run.irstep first.irstep
    record_picky ./plugin.so picky-shadow
    irstep coverage --json first.irstep run.irstep run.irstep >rows.json
    same "$(jq -r 'select(.name | test("Wins|Loses|Rootless|OnTrait|CleansUp")) |
        "\(.name) \(.op) \(.state) \(.attempts) \(.applied) \(.recordings)"' rows.json)" \
        "OnTrait null never-tried 0 0 2
Rootless picky.absent never-tried 0 0 1
picky::Loses picky.item never-tried 0 0 2
picky::CleansUp picky.item never-applied 3 0 1
picky::Wins picky.item applied 6 6 2"
    same "$(jq 'select(.name == "picky::SecondOfThree").cxx.line' rows.json)" "$(line_of 'SecondOfThree starts')"
    contains "$(irstep coverage --op 'picky.a*' first.irstep)" "1 pattern: 1 never tried"
    touch -d 2001-01-01 plugin.so
    same "$(irstep coverage --json first.irstep | jq -s 'map(.cxx) | unique' -c)" '[null]'
}

@test "coverage has the attempts that stats has, and a format with no list says so" {
    irstep record -o run.irstep "$ROOT/examples/tour.mlir" --canonicalize --convert-to-llvm >/dev/null
    total='map(select(.kind == "pattern")) | [(map(.attempts) | add), (map(.applied) | add)]'
    same "$(irstep coverage --json run.irstep | jq -cs "$total")" "$(irstep stats --json run.irstep | jq -cs "$total")"
    contains "$(irstep coverage --pattern AddIAddConstant run.irstep)" "1 applied"
    cp "$ROOT/tests/formats/v2.irstep" old.irstep
    run -0 irstep coverage old.irstep
    contains "$output" "only what they tried"
}

@test "gdb stops in the code of a pattern that declined" {
    record_picky "$BUILD/libpicky-O0.so" picky-decline
    run -0 irstep replay --batch -ex 'set debugger gdb -q -batch' -ex 'gdb --yes SecondOfThree %kept' run.irstep
    contains "$output" "picky::SecondOfThree::matchAndRewrite"
    lacks "$output" PatternMatch.h
    run -0 irstep replay --batch -ex 'set debugger gdb -q -batch' -ex 'gdb --yes fold %kept' run.irstep
    contains "$output" "picky::ItemOp::fold ("
    run ! irstep replay --batch -ex 'gdb --yes Rootless %kept' run.irstep
    contains "$output" "no pattern named Rootless declined"
}

# bats test_tags=once
@test "gdb stops in a legality callback when it is called for that op" {
    record_picky "$BUILD/libpicky-O0.so" picky-decline
    run ! irstep replay --batch -ex 'gdb --yes legality %kept' run.irstep
    contains "$output" 'no conversion asked a callback whether this picky.item is legal'
    sed -i '/%plain =/d; s/return %plain/return %x/' in.mlir
    printf '#!/bin/sh\nexec gdb -q -batch "$@" -ex next -ex next\n' >debugger
    chmod +x debugger
    debug() { irstep replay --batch -ex 'set debugger ./debugger' -ex "gdb --yes legality $1" run.irstep; }
    record_picky "$BUILD/libpicky-O0.so" picky-convert
    contains "$(debug %kept)" 'return true;'
    contains "$(debug %wide)" '// illegal'
    record_picky "$BUILD/libpicky-O2.so" picky-convert
    contains "$(debug %wide | grep '^Temporary breakpoint 2,')" picky.cpp
}

# bats test_tags=once
@test "gdb stops in an optimized pattern that declined" {
    record_picky "$BUILD/libpicky-O2.so" picky-decline
    run -0 irstep replay --batch -ex 'set debugger gdb -q -batch' -ex 'gdb --yes CleansUp %kept' run.irstep
    contains "$output" ", picky::CleansUp::matchAndRewrite ("
}
