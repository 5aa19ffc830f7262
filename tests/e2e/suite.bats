#!/usr/bin/env bats
# A whole folder of lit tests: docs/ci.md.
# shellcheck disable=SC2154

load helpers
load miscompile
load terminal

setup() {
    isolate
    mkdir test tmp
    export TMPDIR=$PWD/tmp
}

teardown() {
    close_terminal
}

# add NAME INPUT [SED SCRIPT]: that input, edited, as the test NAME.
add() {
    mkdir -p "$(dirname "test/$1")"
    sed "/TWIN:/d; ${3-}" "$INPUTS/$2.mlir" >"test/$1.mlir"
}

# suite STATUS OPTION...: sets $output and $stderr.
suite() {
    run "-$1" --separate-stderr irstep suite --yes --subst "%plugin=$PLUGIN" "${@:2}" test
}

culprits() {
    jq -r '[.severity, .kind, .name // "-", .tests[]] | join(" ")' <<<"$output"
}

@test "a culprit lists ten of its tests, and counts the rest" {
    for name in {a..l}; do
        add "$name" invalid-same-block
    done
    suite 1
    same "$(grep -cE '^ +(test: )?test/.\.mlir( --run 1)?$' <<<"$output")" 10
    same "$(tail -n 1 <<<"$output" | xargs)" 'and 2 more'
}

@test "each culprit is reported once with its tests, however many run at a time" {
    add a misuse-silent-root-change
    add b invalid-same-block
    add "deep/c d" invalid-two-uses
    add e healthy-fold
    add f crash-segfault
    add Inputs/g crash-segfault
    echo 'module {}' >test/no-test.mlir
    local jobs
    for jobs in 1 4; do
        suite 1 --json -j "$jobs"
        same "$(culprits)" "error invalid-ir UseBeforeDef test/b.mlir test/deep/c d.mlir
error crash Segfault test/f.mlir
warning api-misuse SilentRootChange test/a.mlir"
    done
    contains "$stderr" "3 culprits in 5 compiles, from 5 of 5 tests"
    same "$(find tmp "$XDG_STATE_HOME" -mindepth 1 2>/dev/null)" ""
}

@test "a warning fails only --strict, and the report says how to open it" {
    add a misuse-silent-root-change 's/$/\r/'
    suite 0
    contains "$output" "  test: test/a.mlir --run 1"
    suite 1 --strict
}

@test "what a test provokes on purpose is left out, but not a crash where it expects an error" {
    add negated legalize-rolled-back 's/RUN: /&not /'
    add excused invalid-same-block '1s/$/ | FileCheck %s || true/'
    add verified legalize-rolled-back '1s/$/ --verify-diagnostics/; s|%made = .*|& // expected-error {{failed to}}|'
    add crashes crash-segfault 's/RUN: /&not --crash /'
    add known crash-segfault '2s|.*|// XFAIL: *|'
    suite 0 --strict
    same "$output" ""
    contains "$stderr" "left out: 5 findings that a test provokes on purpose"
    add surprise crash-segfault 's/RUN: /&not /'
    suite 1 --json
    same "$(culprits)" "error crash Segfault test/surprise.mlir"
}

@test "each compiler of a pipe is checked" {
    add a invalid-same-block '1s/mlir-opt %s/& --cse | mlir-opt/; 1s/ --cse/ --allow-unregistered-dialect --mlir-print-op-generic&/; 1s/$/ | mlir-opt --cse/'
    sed -i '1s/%s/& --load-dialect-plugin=%plugin/' test/a.mlir
    suite 1 --json
    same "$(jq -r '[.name, .run_line] | join(" ")' <<<"$output")" "UseBeforeDef 1.2"
    contains "$stderr" "not run: test/a.mlir: RUN line 1.3: the compiler before it in the pipe gave no output"
}

@test "the tests that cannot be run are named, and fail --strict" {
    add tool healthy-fold 's/RUN: mlir-opt/RUN: my-opt/'
    suite 125
    contains "$stderr" "not run: test/tool.mlir: RUN line 1: cannot find 'my-opt'"
    contains "$stderr" "no test could be run"
    add gpu healthy-fold '2s|.*|// REQUIRES: system-linux, \\\n// REQUIRES: gpu|'
    add mac healthy-fold '2s|.*|// UNSUPPORTED: system-darwin\n// RUN: FileCheck %s < %t|'
    suite 0
    same "$(grep -c 'not run' <<<"$stderr")" 2
    contains "$stderr" "add --subst 'gpu=true'"
    suite 125 --strict
    suite 0 --strict --subst gpu=true --subst "my-opt=$MLIR_OPT"
}

@test "nothing is run unasked, and bad usage is explained" {
    printf '#!/bin/sh\ntouch ran\n' >own-opt && chmod +x own-opt
    echo '// RUN: ./own-opt %s' >test/a.mlir
    run -125 irstep suite test
    contains "$output" "  ./own-opt"
    [ ! -e ran ]
    suite 125
    contains "$stderr" "not checked: test/a.mlir: RUN line 1: "
    [ -e ran ]
    run -125 irstep suite --yes absent
    contains "$output" "absent: No such file"
    run -125 irstep suite -j 0 test
    contains "$output" "--jobs takes 1 to"
}

# block NAME: the manual's code block with that name.
block() {
    sed -n "/^\`\`\`[a-z]* $1\$/,/^\`\`\`\$/p" "$ROOT/docs/ci.md" | sed '1d;$d'
}

@test "the manual's recipe passes the known findings, and fails on a new one" {
    mkdir -p build/bin
    ln -s "$(command -v "$MLIR_OPT")" build/bin/my-opt
    ln -s "$IRSTEP" build/bin/irstep
    local own="s|%plugin|$PLUGIN|g; s/RUN: mlir-opt/RUN: my-opt/"
    add a misuse-silent-root-change "$own"
    PATH=$PWD/build/bin:$PATH run -0 bash -e <(block suite)
    contains "$output" "left out: 1 finding that the baseline has"
    add b misuse-success-no-change "$own"
    PATH=$PWD/build/bin:$PATH run -1 bash -e <(block suite | sed 1d)
    contains "$output" "SuccessWithoutChange returned"
    lacks "$output" SilentRootChange
}

@test "JUnit XML has each test's result, and users' text stays text" {
    add $'a <&"\e' name-control-bytes
    add b healthy-fold
    add c healthy-fold '2s|.*|// REQUIRES: gpu|'
    add d misuse-silent-root-change
    suite 1 --junit junit.xml
    python3 - <<'END'
import xml.etree.ElementTree as tree
suite = tree.parse("junit.xml").getroot()[0]
got = [(case.get("name"), [part.tag for part in case]) for case in suite]
assert got == [('a <&"\\1B.mlir', ["failure"]), ("b.mlir", []), ("c.mlir", ["skipped"]), ("d.mlir", ["system-out"])], got
assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["4", "1", "0", "1"]
END
}

@test "coverage counts the attempts of all tests" {
    add a legalize-rolled-back
    add b legalize-rolled-back
    suite 1 --json --coverage patterns.jsonl
    same "$(jq -c 'select(.name == "AToB") | [.attempts, .recordings]' patterns.jsonl)" "[2,2]"
    contains "$stderr" "patterns: "
}

@test "a hang costs one test, and Ctrl-C stops all and leaves nothing behind" {
    add a hang-in-pattern
    add b invalid-same-block
    suite 1 --json -j 1 --timeout 3
    contains "$(culprits)" "error loop "
    contains "$(culprits)" "error invalid-ir UseBeforeDef test/b.mlir"
    open_shell 120x50
    type_line "$(printf '%q ' "$IRSTEP" suite -j 2 --subst "%plugin=$PLUGIN" test)"
    wait_for "[y/N]"
    type_line y
    wait_for "1 of 2 tests; culprits: 1"
    keys C-c
    wait_for "1 culprit in 1 compile, from 1 of 2 tests"
    eventually same "$(ls tmp)" ""
}

# bats test_tags=once
@test "--execute finds a miscompile" {
    miscompile_flags
    local name
    for name in half:2 quarter:4; do
        { echo "// RUN: mlir-opt %s ${FLAGS[*]@Q}" && divisions "$name"; } >"test/${name%:*}.mlir"
    done
    suite 0
    suite 1 --json --execute
    same "$(jq -c '[.kind, .tests]' <<<"$output")" '["miscompile",["test/half.mlir","test/quarter.mlir"]]'
    contains "$stderr" "--execute compared 2 of 2 functions"
}
