#!/usr/bin/env bats
# The probe that needs no headers, on programs and libraries that have MLIR linked in and no probe.
# bats file_tags=once

load helpers
load findings
load miscompile
load static_mlir

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    link_packaged_opt

    # As in a wheel: nothing of MLIR is exported, and the linker folds and drops functions.
    echo '{ global: host_main; local: *; };' >exports
    link_statically -shared -o libfirst.so "$BUILD"/tests/compilers/*host.o -Wl,--version-script=exports \
        -Wl,--gc-sections,--icf=all
    cp libfirst.so libsecond.so
}

setup() {
    isolate
    TOOLS=$BATS_FILE_TMPDIR
    printf 'func.func @%s(%%x: i32) -> i32 {\n%%0 = arith.constant 0 : i32\n%%1 = arith.addi %%x, %%0 : i32\nreturn %%1 : i32\n}\n' \
        first second >two.mlir
}

# without SYMBOL: a copy of the tool, as ./lacking, that has no symbol with that in its name.
without() {
    objcopy --wildcard --strip-symbol="*$1*" "$PACKAGED_OPT" lacking
}

# The first steps of run.irstep, with what each did and its verdict.
steps() {
    irstep log --json run.irstep |
        jq -nc 'limit(200; inputs) | [.kind, .name, .action, .op, .parent, .verdict]'
}

@test "every input has the steps and findings that the compiled probe gives it" {
    local file name limit expected
    for file in "$ROOT"/tests/inputs/*.mlir; do
        name=$(basename "$file" .mlir)
        limit=--max-steps=1000
        [[ $name != hang-* ]] || limit=--timeout=2
        explain "$name" "$limit"
        expected="$name $RECORD_STATUS $SUMMARY $(steps)"
        MLIR_OPT=$PACKAGED_OPT explain "$name" "$limit"
        same "$name $RECORD_STATUS $SUMMARY $(steps)" "$expected"
    done
}

@test "random edits are mirrored and judged as by the compiled probe, with no hooks on lists" {
    local seed tool
    printf 'func.func @f(%%x: i32) {\n"x.anchor"() : () -> ()\n"x.end"() : () -> ()\n}\n' >start.mlir
    without '12ilist_traits*deleteNode'
    for seed in 1 2 3 4; do
        for tool in "$MLIR_OPT" ./lacking; do
            irstep record -o run.irstep --check=incremental --keep-loops -- "$tool" start.mlir \
                --allow-unregistered-dialect --verify-each=false --load-pass-plugin="$BUILD/libscramble.so" \
                --pass-pipeline="builtin.module(scramble{seed=$seed steps=40})" -o /dev/null &>/dev/null
            { steps && irstep show --generic run.irstep last 2>/dev/null; } |
                sed -E 's/([%^])[a-z0-9_]+/\1/g' >"${tool##*/}.txt"
        done
        diff "${MLIR_OPT##*/}.txt" lacking.txt
    done
}

# account TOOL FILE PIPELINE [OPTION...]: the findings, the steps and their lines of C++.
account() {
    MLIR_OPT=$1 explain_file "${@:2}"
    echo "$RECORD_STATUS $SUMMARY"
    steps
    irstep log --json run.irstep | jq -c .cxx
}

alike() {
    same "$(account "$PACKAGED_OPT" "$@")" "$(account "$MLIR_OPT" "$@")"
}

@test "rewrites, nested drivers and MLIR's own passes are as with the compiled probe" {
    sed 's/faulty.a %x/& {wrong}/' "$ROOT/tests/inputs/misuse-erase-with-users.mlir" >in.mlir
    local action pipeline
    for action in ReplaceLate ReplaceLateFixed SinkAndHoist Mark EraseInUse; do
        alike in.mlir "faulty-pass{action=$action}" --check=incremental
    done
    contains "$(steps)" '"rewrite","faulty-pass","erase"'
    contains "$(irstep log --json run.irstep | jq -c .cxx)" passes.cpp
    alike in.mlir 'faulty-greedy{patterns=CallDriver}'
    for pipeline in canonicalize 'func.func(cse,sccp),symbol-dce' inline; do
        alike "$ROOT/examples/tour.mlir" "$pipeline"
    done
}

@test "no correct twin has a finding" {
    local file
    for file in $(grep -l '^// TWIN:' "$INPUTS"/*.mlir | xargs -d '\n' basename -s .mlir); do
        MLIR_OPT=$PACKAGED_OPT command_of "$file" TWIN
        # shellcheck disable=SC2153 # command_of sets it
        run -0 irstep check -- "${COMMAND[@]}"
        same "$file $output" "$file "
    done
}

@test "a pass whose option crashes when it is printed keeps its name, with either probe" {
    local tool
    for tool in "$MLIR_OPT" "$PACKAGED_OPT"; do
        MLIR_OPT=$tool explain_file two.mlir 'faulty-option,cse'
        same "$RECORD_STATUS $SUMMARY" '0 '
        same "$(sqlite3 run.irstep "SELECT name, detail FROM frames WHERE kind = 'pass' LIMIT 1")" \
            'faulty-option|faulty-option'
    done
}

@test "a broken edge has its table, with the input's names" {
    local name expected
    for name in edge-{for,if,while}-{count,type}; do
        explain "$name"
        expected=$TEXT
        MLIR_OPT=$PACKAGED_OPT explain "$name"
        says 'source operand'
        same "$TEXT" "$expected"
    done
}

@test "text that does not parse is a finding, with its line" {
    printf 'func.func @f() {\n  nonsense\n}\n' >in.mlir
    run -1 irstep record -o run.irstep -- "$PACKAGED_OPT" in.mlir
    rm in.mlir
    read_findings
    says "custom op 'nonsense' is unknown" 'in.mlir:2:3' '| nonsense'
}

@test "distinct attributes of different ops stay distinct" {
    cat >in.mlir <<'END'
#domain = #llvm.alias_scope_domain<id = distinct[0]<>>
func.func private @a() attributes {tag = distinct[1]<>}
func.func private @b() attributes {tag = distinct[2]<1 : i8>, twin = distinct[1]<>}
func.func private @c() attributes {scope = #llvm.alias_scope<id = distinct[3]<>, domain = #domain>}
func.func private @d() attributes {scope = #llvm.alias_scope<id = distinct[4]<>, domain = #domain>}
END
    irstep record -o run.irstep -- "$PACKAGED_OPT" in.mlir --cse >out.mlir
    same "$(irstep show run.irstep last | "$MLIR_OPT")" "$(cat out.mlir)"
    same "$(irstep show --generic run.irstep last | "$MLIR_OPT")" "$(cat out.mlir)"
}

@test "a step lists every fault of the IR" {
    printf 'func.func @%s(%%x: i32) -> i32 {\n%%0 = faulty.a %%x : (i32) -> i32\nreturn %%0 : i32\n}\n' a b >in.mlir
    MLIR_OPT=$PACKAGED_OPT explain_file in.mlir 'faulty-greedy{patterns=WrongType}'
    run -0 sqlite3 run.irstep "SELECT message FROM diagnostics WHERE origin = 'verifier' AND until_step IS NULL"
    contains "$output" 'in function @a'
    contains "$output" 'in function @b'
}

@test "where a hook is missing, the checks that need it are off and the recording says so" {
    without '12ilist_traits*deleteNode'
    MLIR_OPT=./lacking explain misuse-silent-erase
    lacks "$SUMMARY" misuse
    contains "$(irstep why run.irstep 2>&1)" "changes behind a rewriter's back"
    MLIR_OPT=./lacking explain invalid-same-block
    contains "$SUMMARY" 'error invalid-ir pattern UseBeforeDef'

    without GreedyPatternRewriteDriver23notifyOperationInserted
    MLIR_OPT=./lacking explain invalid-same-block
    lacks "$SUMMARY" misuse
    contains "$(irstep why run.irstep 2>&1)" "misuse of the greedy driver's rewriter"
}

@test "a weight is stored once as bytes, also inside another attribute" {
    local hex other
    hex=$(seq 4096 | xargs printf '%08X') other=$(seq 2 4097 | xargs printf '%08X')
    cat >in.mlir <<END
func.func @f() -> tensor<4096xi32> attributes {both = [dense<"0x$hex"> : tensor<4096xi32>, dense<"0x$other"> : tensor<4096xi32>]} {
  %0 = arith.constant dense<"0x$hex"> : tensor<4096xi32>
  return %0 : tensor<4096xi32>
}
END
    irstep record -o run.irstep -- "$PACKAGED_OPT" in.mlir --cse >out.mlir
    same "$(sqlite3 run.irstep 'SELECT count(*) FROM weights')" 2
    same "$(irstep show run.irstep last | "$MLIR_OPT")" "$(cat out.mlir)"
    same "$(irstep show --generic run.irstep last | "$MLIR_OPT")" "$(cat out.mlir)"
}

@test "an op that is erased while in use is named, with a rewriter or without" {
    MLIR_OPT=$PACKAGED_OPT explain misuse-erase-with-users
    contains "$SUMMARY" 'error invalid-ir pattern EraseWithUsers faulty.a'
    says 'null operand found' 'erased that while it was still in use'

    sed 's/faulty.a %x/& {wrong}/' "$ROOT/tests/inputs/misuse-erase-with-users.mlir" >in.mlir
    MLIR_OPT=$PACKAGED_OPT explain_file in.mlir 'faulty-pass{action=EraseInUse}'
    same "$(sqlite3 run.irstep "SELECT value FROM meta WHERE key = 'patched'")" "$PACKAGED_OPT"
    contains "$SUMMARY" 'error invalid-ir rewrite faulty-pass faulty.a'
    says 'which was destroyed' faulty.use
}

@test "the verifier's notes and a pattern's reasons are read" {
    MLIR_OPT=$PACKAGED_OPT explain invalid-same-block
    says 'operand defined here (op in the same block)'
    explain legalize-all-declined
    local reasons
    reasons=$(grep declined <<<"$TEXT")
    MLIR_OPT=$PACKAGED_OPT explain legalize-all-declined
    same "$(grep declined <<<"$TEXT")" "$reasons"
}

# shellcheck disable=SC2153
@test "continue passes a pattern whose invalid IR heals" {
    MLIR_OPT=$PACKAGED_OPT explain invalid-heals
    found "warning invalid-ir pattern UseBeforeDef faulty.a"
    contains "$(irstep replay --batch -ex continue run.irstep)" "last step"
    run -0 irstep --batch -o live.irstep -ex continue -- "${COMMAND[@]}"
    contains "$output" "last step"
}

# shellcheck disable=SC2153
@test "what the probe's own verifying finds reaches no handler" {
    MLIR_OPT=$PACKAGED_OPT explain invalid-heals
    contains "$SUMMARY" 'warning invalid-ir'
    same "$(cat stdout.txt stderr.txt)" "$("${COMMAND[@]}" 2>&1)"
}

@test "the user's printing flags do not change what is recorded" {
    local flag plain
    irstep record -o run.irstep -- "$PACKAGED_OPT" two.mlir --cse >/dev/null
    plain=$(irstep show run.irstep 0 && irstep show --generic run.irstep 0)
    contains "$plain" 'value = 0 : i32'
    for flag in local-scope value-users op-generic debuginfo skip-regions; do
        irstep record -o run.irstep -- "$PACKAGED_OPT" two.mlir --cse "--mlir-print-$flag" >/dev/null
        same "$(irstep show run.irstep 0 && irstep show --generic run.irstep 0)" "$plain"
    done
}

@test "a live run stops at a breakpoint, and a pattern can be disabled" {
    MLIR_OPT=$PACKAGED_OPT command_of invalid-same-block
    run -0 irstep --batch -ex 'break UseBeforeDef' -ex continue -ex why -- "${COMMAND[@]}"
    contains "$output" 'does not dominate this use'
    run -0 irstep --batch -ex 'disable UseBeforeDef' -ex continue -ex why -- "${COMMAND[@]}"
    lacks "$output" 'does not dominate this use'
}

@test "gdb stops in the coming pattern" {
    MLIR_OPT=$PACKAGED_OPT record_input invalid-same-block
    run -0 irstep replay --batch -ex 'set debugger gdb -q -batch' -ex 'gdb --yes 1' run.irstep
    contains "$(grep 'Temporary breakpoint 1,' <<<"$output")" matchAndRewrite
}

@test "two MLIRs that are loaded late, and a forked child, are unharmed and each compile is a run" {
    local command=("$BUILD/loader" "$TOOLS/libfirst.so" fork "$TOOLS/libsecond.so" two.mlir)
    same "$(irstep record -o run.irstep -- "${command[@]}" 2>&1)" "$("${command[@]}" 2>&1)"
    same "$(irstep log --json run.irstep | jq -r .kind | grep -c load)" 6
    same "$(irstep log --json run.irstep | jq -r .verdict | sort -u)" valid
    contains "$(irstep log run.irstep)" 'outside a pass'
    same "$(sqlite3 run.irstep "SELECT value FROM meta WHERE key = 'patched'")" \
        "$TOOLS/libfirst.so"$'\n'"$TOOLS/libsecond.so"
}

@test "with a function missing it records less, then passes alone, then nothing, and says which" {
    local plain
    plain=$("$PACKAGED_OPT" two.mlir --canonicalize)
    without 9Operation4fold
    run -0 --separate-stderr irstep record -o run.irstep -- ./lacking two.mlir --canonicalize
    same "$output" "$plain"
    # shellcheck disable=SC2154
    contains "$stderr" 'does not see folds as steps of their own'
    same "$(irstep show run.irstep last 2>/dev/null | "$MLIR_OPT")" "$plain"

    without 9Operation5print
    run -0 --separate-stderr irstep record -o run.irstep -- ./lacking two.mlir --canonicalize
    same "$output" "$plain"
    contains "$stderr" 'anything but passes, as it lacks mlir::Operation::print'
    same "$(irstep log --json run.irstep | jq -r '"\(.kind) \(.verdict)"')" $'load unchecked\npass unchecked'

    without 11PassManager3run
    run -125 --separate-stderr irstep record -o run.irstep -- ./lacking two.mlir --canonicalize
    same "$output" "$plain"
    contains "$stderr" 'stripped of the symbols that irstep needs'
}

@test "a stripped library is left alone, with the way to a log" {
    strip -o libtriton.so "$TOOLS/libfirst.so"
    run -125 irstep record -o run.irstep -- "$BUILD/loader" ./libtriton.so two.mlir
    contains "$output" 'func.func @renamed'
    contains "$output" 'libtriton.so, which is stripped'
    run -1 irstep doctor -- "$BUILD/loader" ./libtriton.so two.mlir
    contains "$output" 'It is stripped'
    contains "$output" 'MLIR_ENABLE_DUMP=1'
}

@test "doctor finds a library that is loaded late, and a compile that ran no pass is explained" {
    run -0 irstep doctor -- "$BUILD/loader" "$TOOLS/libfirst.so" two.mlir
    contains "$output" "MLIR is linked into $TOOLS/libfirst.so"
    contains "$output" 'yes patterns, by name'
    cp "$TOOLS/libfirst.so" libtriton.so
    run -125 irstep record -o run.irstep -- sh -c '"$@" || true' sh "$BUILD/loader" ./libtriton.so missing.mlir
    contains "$output" 'but no pass ran'
    contains "$output" 'TRITON_ALWAYS_COMPILE=1 irstep --'
}

@test "bisect --rerun leaves out a pass" {
    divisions first:2 second:4 third:8 >input.mlir
    irstep record -o run.irstep -- "$PACKAGED_OPT" input.mlir --load-pass-plugin="$PLUGIN" \
        --pass-pipeline='builtin.module(func.func(faulty-shift))' >/dev/null
    run -0 irstep bisect --rerun --yes run.irstep -- grep -q 'divsi .*c4' '{stdout}'
    contains "$output" 'rewrite faulty-shift: replace arith.divsi in @second'
}
