#!/usr/bin/env bats
# What `rerun` may say of a finding, and what a miscompile stores for that.

load helpers
load miscompile

setup() {
    isolate
    divisions half:2 >input.mlir
    cat >compile <<END
exec "$MLIR_OPT" input.mlir --load-{dialect,pass}-plugin="$PLUGIN" --pass-pipeline="builtin.module(\$(cat passes))"
END
}

FAILING='faulty-convert{patterns=AToB}'
UNCONVERTED='func.func private @left(%x: i32) -> i32 { %0 = faulty.a %x : (i32) -> i32 return %0 : i32 }'

record_with() {
    echo "$1" >passes
    irstep record -o run.irstep -- bash compile >/dev/null 2>&1 || true
}

rerun_with() {
    echo "$1" >passes
    run -0 irstep --batch -ex 'rerun --yes' run.irstep
}

@test "a miscompile stores its facts, and is not gone if the new compile fails" {
    record_with faulty-shift
    run -0 --separate-stderr irstep bisect --yes --json run.irstep
    same "$(irstep why --json run.irstep | jq -c '.facts | [.function, .arguments, .differs, .before, .after, .ending]')" \
        '["half",["-1 : i32"],"result","0 : i32","-1 : i32","returns"]'
    echo "$UNCONVERTED" >>input.mlir
    rerun_with "cse,$FAILING"
    contains "$output" "unknown, as this run did not get far enough: miscompile"
}

@test "a finding is gone only if the new compile gets through its pass" {
    echo "$UNCONVERTED" >>input.mlir
    record_with 'faulty-greedy{patterns=SuccessWithoutChange}'
    rerun_with "$FAILING,faulty-greedy{patterns=AToB}"
    contains "$output" "unknown, as this run did not get far enough: api-misuse"
    rerun_with "faulty-greedy{patterns=AToB},$FAILING"
    contains "$output" "gone: api-misuse"
}

@test "a miscompile that has no facts is worked out afresh" {
    record_with faulty-shift
    irstep bisect --yes run.irstep
    sqlite3 run.irstep "UPDATE findings SET facts = '{}'"
    rerun_with cse
    contains "$output" "gone: miscompile"
}

@test "a test's credential is not stored, even if the test prints it" {
    record_with faulty-shift
    irstep bisect run.irstep -- env API_KEY=hush sh -c 'printenv API_KEY; grep -q divsi {}'
    run -1 grep -a hush run.irstep
    contains "$(irstep why --json run.irstep | jq -r .facts.test)" "API_KEY="
}
