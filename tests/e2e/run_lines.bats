#!/usr/bin/env bats
# Commands that come from the input: RUN lines, parts of a split test, crash reproducers.

load helpers

setup() {
    isolate
    export XDG_CACHE_HOME=$PWD/cache
}

# Writes test.mlir: standard input, and then a function that --canonicalize simplifies.
test_file() {
    cat - >test.mlir
    cat >>test.mlir <<'END'
func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum : i32
}
END
}

# ran [OPTION...]: records test.mlir, and prints the command with the default compiler as OPT.
ran() {
    irstep record -o run.irstep "${FILE:-test.mlir}" "$@" >out.mlir || return
    local stored
    stored=$(sqlite3 run.irstep "SELECT value FROM meta WHERE key = 'command'")
    echo "${stored/"$MLIR_OPT"/OPT}"
}

refused() {
    run -125 irstep record -o run.irstep test.mlir "${@:2}"
    contains "$output" "$1"
}

split_file() {
    cat >test.mlir <<'END'
// RUN: mlir-opt %s -split-input-file -canonicalize | FileCheck %s
func.func @first() {
  return
}

// -----

func.func @second(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum : i32
}

// -----
this part does not parse
END
}

@test "--run takes the compiler of a RUN line and leaves the checker" {
    test_file <<'END'
// RUN: mlir-opt %s --cse | FileCheck %s
//RUN: mlir-opt -canonicalize="top-down=false max-iterations=3" %s 2>&1 | FileCheck %s
END
    same "$(ran --run 1)" "OPT test.mlir --cse"
    same "$(ran --run 2)" "OPT '-canonicalize=top-down=false max-iterations=3' test.mlir"
    lacks "$(cat out.mlir)" arith.addi
}

@test "flags of the user follow those of the line" {
    test_file <<<'// RUN: mlir-opt %s --cse'
    same "$(ran --run 1 --canonicalize)" "OPT test.mlir --cse --canonicalize"
}

@test "a continued line is one line, with CRLF too" {
    test_file <<'END'
// RUN: mlir-opt %s \
// RUN:   --pass-pipeline='builtin.module( \
// a comment between
// RUN:cse)' \
// RUN: | FileCheck %s
// RUN: mlir-opt %s --canonicalize
END
    sed -i 's/$/\r/' test.mlir
    same "$(ran --run 1)" "OPT test.mlir '--pass-pipeline=builtin.module( cse)'"
    same "$(ran --run 2)" "OPT test.mlir --canonicalize"
}

@test "not, redirections and -o are dropped, and nothing is written" {
    test_file <<'END'
// RUN: not --crash mlir-opt --cse <%s >stray 2>>stray -o stray && touch stray
// RUN: mlir-opt %s -o=%t --cse &> %t.log; FileCheck %s < %t
END
    same "$(ran --run 1)" "OPT test.mlir --cse"
    same "$(ran --run 2)" "OPT test.mlir --cse"
    [ ! -e stray ]
}

@test "no shell reads the line" {
    test_file <<'END'
// RUN: touch stray | mlir-opt %s --canonicalize="disable-patterns=$(touch>stray),`touch>stray`"
// RUN: touch stray
END
    # shellcheck disable=SC2016
    contains "$(ran --run 1)" '$(touch>stray)'
    refused "it starts no *-opt" --run 2
    [ ! -e stray ]
}

@test "a path with spaces stays one word, and %S is its folder" {
    test_file <<<'// RUN: mlir-opt %s --mlir-generate-reproducer=%S/100%%%shlibext'
    mkdir 'my tests'
    mv test.mlir 'my tests/a b.mlir'
    same "$(FILE='my tests/a b.mlir' ran --run 1)" \
        "OPT 'my tests/a b.mlir' '--mlir-generate-reproducer=my tests/100%.so'"
}

@test "DEFINE, REDEFINE, %if and END. work as in lit" {
    test_file <<'END'
// DEFINE: %{passes} = --cse
// DEFINE: %{compile} = mlir-opt %s \
// DEFINE:   %{passes}
// RUN: %{compile} | FileCheck %s
// REDEFINE: %{passes} = --canonicalize --cse
// RUN: %if asserts %{ %{compile} %}
// RUN: mlir-opt %s %if asserts %{ --debug %} %else %{ --sccp %}
// END.
// RUN: mlir-opt %s --inline
END
    same "$(ran --run 1)" "OPT test.mlir --cse"
    same "$(ran --run 2)" "OPT test.mlir --canonicalize --cse"
    same "$(ran --run 3)" "OPT test.mlir --sccp"
    refused "has no RUN line '4'" --run 4
}

@test "cat, env -u, %(line), %{s:stem} and a negated %if reach the compiler" {
    test_file <<'END'
// DEFINE: %{passes} = '--pass-pipeline=builtin.module(cse,   \
// DEFINE:              canonicalize)'
// RUN: cat %s | env -u MODE mlir-opt %{passes} %if !quiet %{ \
// RUN:   --mlir-generate-reproducer=%{s:stem}-%(line+1).txt %} | FileCheck %s
END
    plain="env -u MODE OPT test.mlir '--pass-pipeline=builtin.module(cse, canonicalize)'"
    same "$(ran --run 1)" "$plain --mlir-generate-reproducer=test-5.txt"
    contains "$(irstep log run.irstep)" fold
    same "$(ran --run 1 --subst quiet=true)" "$plain"
    refused "'!quiet' is taken to be true" --run 9
}

@test "definitions that double each other are refused" {
    {
        echo '// DEFINE: %{d0} = word'
        for i in {1..40}; do echo "// DEFINE: %{d$i} = %{d$((i - 1))} %{d$((i - 1))}"; done
        echo '// RUN: mlir-opt %s %{d40}'
    } | test_file
    refused "longer than 1 MiB" --run 1
}

@test "a substitution of the project's own is asked for" {
    cp "$INPUTS/invalid-heals.mlir" test.mlir
    refused "add --subst '%plugin=VALUE'" --run 1
    contains "$(ran --run 1 --subst "%plugin=$PLUGIN")" "--load-pass-plugin=$PLUGIN"
    contains "$(irstep log run.irstep)" HoistDefinition
}

@test "a tool of the project's own is found on PATH or by --subst" {
    test_file <<<'// RUN: env MODE=1 my-opt %s --cse'
    refused "cannot find 'my-opt' for RUN line 1" --run 1
    mkdir bin
    ln -s "$(command -v "$MLIR_OPT")" bin/my-opt
    same "$(PATH=$PWD/bin:$PATH ran --run 1)" "env MODE=1 my-opt test.mlir --cse"
    same "$(ran --run 1 --subst my-opt=bin/my-opt)" "env MODE=1 bin/my-opt test.mlir --cse"
}

@test "a later compiler of a pipe gets the output of those before it" {
    test_file <<'END'
// RUN: mlir-opt %s --canonicalize | mlir-opt --emit-bytecode | mlir-opt - --cse | FileCheck %s
// RUN: mlir-opt %s | mlir-opt --canonicalize
// RUN: mlir-opt %s --no-such-pass | mlir-opt --cse
END
    same "$(ran --run 1)" "OPT test.mlir --canonicalize"
    [[ $(ran --run 1.3) == "OPT "*/piped.mlir" --cse" ]]
    lacks "$(irstep show run.irstep 0)" arith.addi
    [[ $(ran --run 2) == "OPT "*/piped.mlir" --canonicalize" ]]
    contains "$(irstep show run.irstep 0)" arith.addi
    refused "debug that one with --run 3.1" --run 3.2
    contains "$output" --no-such-pass
}

@test "a line that cannot be used says why, and a wrong number lists them" {
    test_file <<'END'
// RUN: mlir-opt %t/a.mlir --cse
// RUN: sed s/a/b/ %s | mlir-opt --cse
// RUN: mlir-opt %s '--cse
// RUN: mlir-opt %s \
END
    refused "which an earlier command of the test makes" --run 1
    refused "piped from a program that is no MLIR tool" --run 2
    refused "a quote is never closed" --run 3
    refused "no line continues it" --run 4
    refused "1    mlir-opt %t/a.mlir --cse" --run 9
    test_file </dev/null
    refused "test.mlir has no RUN line" --run 1
}

@test "a part keeps its line numbers" {
    split_file
    [[ $(ran --run 1 --part 2) == "OPT "*/test.mlir" -canonicalize" ]]
    lacks "$(cat out.mlir)" @first
    same "$(irstep log --json run.irstep | jq 'select(.kind == "fold").location.line')" 10
    run -1 irstep record -o run.irstep --part 3 -- "$MLIR_OPT" --split-input-file test.mlir
    contains "$output" "test.mlir:15:1: error"
}

@test "a part may have another marker, and must exist" {
    split_file
    refused "has no part 4: '// -----' divides it into 3" --part 4
    refused "--part takes a number from 1" --part 0
    sed -i 's|// -----|// NEXT|' test.mlir
    ran --part 1 '--split-input-file=// NEXT'
    contains "$(cat out.mlir)" @first
}

@test "a crash reproducer opens with its pipeline" {
    command_of crash-segfault
    run "${COMMAND[@]}" --mlir-pass-pipeline-crash-reproducer=test.mlir
    run irstep record -o run.irstep test.mlir --load-dialect-plugin="$PLUGIN" \
        --load-pass-plugin="$PLUGIN"
    same "$(irstep log --json run.irstep | jq -r 'select(.result == "crashed").name')" Segfault
}

@test "passes of the user replace a reproducer's" {
    test_file </dev/null
    "$MLIR_OPT" test.mlir --canonicalize --mlir-generate-reproducer=crash.mlir >/dev/null
    same "$(FILE=crash.mlir ran)" "OPT crash.mlir --run-reproducer"
    same "$(FILE=crash.mlir ran --cse)" "OPT crash.mlir --cse"
}
