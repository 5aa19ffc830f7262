#!/usr/bin/env bats
# `check` on IR that prints as text which does not parse back.

load helpers
load findings
load patched

setup() {
    isolate
}

# check_misprint WORD PIPELINE [FLAG...]: the third of four ops prints WORD once it is marked.
check_misprint() {
    cat >in.mlir <<END
func.func @f(%x: i32) -> i32 {
  %0 = faulty.a %x : (i32) -> i32
  %1 = faulty.a %0 : (i32) -> i32
  %2 = faulty.a %1 {misprint = "$1"${ALREADY:-}} : (i32) -> i32
  %3 = faulty.a %2 : (i32) -> i32
  return %3 : i32
}
END
    run irstep check -o run.irstep in.mlir --load-dialect-plugin="$PLUGIN" --load-pass-plugin="$PLUGIN" \
        --pass-pipeline="builtin.module($2)" "${@:3}"
    read_findings
}

@test "the step that made the output unparsable is blamed, among others like it" {
    check_misprint oops 'cse,faulty-pass{action=Mark},canonicalize'
    same "$status" 1
    found 'error unparsable rewrite faulty-pass faulty.a'
    same "$(field '[.location.line, .facts.stage]')" '[4,"parse"]'
    says 'faulty.a prints as text that does not parse back' 'faulty.a oops'
}

@test "output that parses back passes, whatever the options for printing" {
    check_misprint oops cse --mlir-print-skip-regions --mlir-print-debuginfo --mlir-pretty-debuginfo
    same "$status $SUMMARY" '0 '
}

@test "the custom syntax does not count where the compiler writes another form" {
    for flag in --mlir-print-op-generic --emit-bytecode; do
        check_misprint oops 'faulty-pass{action=Mark}' "$flag" --strict
        same "$flag $status $SUMMARY" "$flag 0 "
    done
    check_misprint oops 'faulty-pass{action=Mark}' --emit-bytecode=false
    same "$status" 1
}

# bats test_tags=once
@test "a patched compiler is tried in the form that it writes" {
    [ -f "$BUILD/irstep-probe-headerless.so" ] || skip "there is no patched probe"
    link_packaged_opt
    IRSTEP_MLIR_OPT=$PACKAGED_OPT check_misprint oops 'faulty-pass{action=Mark}' --mlir-print-skip-regions
    same "$status" 1
    IRSTEP_MLIR_OPT=$PACKAGED_OPT check_misprint oops 'faulty-pass{action=Mark}' --mlir-print-op-generic --strict
    same "$status $SUMMARY" '0 '
}

@test "each compiler of a script or a suite is judged by the form that it writes" {
    check_misprint oops cse
    local marks="--load-dialect-plugin=$PLUGIN --load-pass-plugin=$PLUGIN --pass-pipeline='builtin.module(faulty-pass{action=Mark})'"
    run -0 irstep check -- sh -c "$MLIR_OPT in.mlir $marks -emit-bytecode | cat"
    run -1 irstep check -- sh -c "$MLIR_OPT in.mlir -emit-bytecode --load-dialect-plugin=$PLUGIN | $MLIR_OPT $marks"
    echo "// RUN: $MLIR_OPT %s $marks --emit-bytecode" >>in.mlir
    cp in.mlir again.mlir
    run -0 irstep suite --yes -j1 in.mlir again.mlir
}

@test "a parser that crashes is a finding, and the compiler goes on" {
    check_misprint abort 'faulty-pass{action=Mark}' -o out.mlir
    same "$(field '[.kind, .name, .location.line]')" '["unparsable","faulty-pass",4]'
    says "the compiler's parser crashes"
    same "$(sqlite3 run.irstep "SELECT value FROM meta WHERE key = 'exit_status'")" 0
    contains "$(cat out.mlir)" 'faulty.a abort'
}

@test "no pass is blamed if the input does not parse back either" {
    ALREADY=', seen' check_misprint oops cse
    same "$(field '[.kind, .step]')" '["unparsable",0]'
    says 'no pass is at fault'
}

@test "record does not pay for it" {
    check_misprint oops 'faulty-pass{action=Mark}'
    explain_file in.mlir 'faulty-pass{action=Mark}'
    same "$SUMMARY" ''
}
