#!/usr/bin/env bats
# repro and export, and the queries of the manual.

load helpers

setup() {
    isolate
}

# record_faulty PIPELINE: records standard input, as in.mlir, however the compiler ends.
record_faulty() {
    cat - >in.mlir
    run irstep record -o run.irstep in.mlir --load-dialect-plugin="$PLUGIN" \
        --load-pass-plugin="$PLUGIN" --pass-pipeline="$1"
    [ "$status" != 125 ]
}

three_functions() {
    record_faulty 'builtin.module(cse,func.func(faulty-greedy{patterns=UseBeforeDef}))' <<'END'
func.func @bystander() {
  return
}
func.func private @leaf(i32) -> i32
func.func private @helper(%x: i32) -> i32 {
  %deeper = call @leaf(%x) : (i32) -> i32
  return %deeper : i32
}
func.func @culprit(%x: i32) -> i32 {
  %dead = arith.constant 7 : i32
  %made = faulty.a %x : (i32) -> i32
  %user = call @helper(%made) : (i32) -> i32
  return %user : i32
}
END
}

@test "repro keeps the pass and the symbols that the finding needs" {
    three_functions
    run -0 irstep repro --yes -o test.mlir run.irstep
    contains "$output" "confirmed, with 3 of 4 symbols: invalid-ir by UseBeforeDef"
    run cat test.mlir
    contains "${lines[0]}" "// RUN: mlir-opt %s "
    contains "${lines[0]}" "builtin.module(func.func(faulty-greedy{"
    contains "$output" "@leaf(i32)"
    lacks "$output" @bystander
    lacks "$output" %dead
    run -1 irstep record -o again.irstep test.mlir --run 1
    contains "$output" "does not dominate this use"
}

# bats test_tags=once
@test "repro confirms each kind of finding" {
    for name in legalize-rolled-back live-erased-op crash-segfault loop-two-patterns \
        misuse-success-no-change parent-symbol-erased parent-dangling-call pass-fails-with-error; do
        record_input "$name"
        run -0 irstep repro --yes -o test.mlir run.irstep
        contains "$output" "irstep: confirmed"
    done
}

@test "repro repeats a step that has no finding" {
    irstep record -o run.irstep "$ROOT/examples/tour.mlir" --canonicalize >/dev/null
    run -2 irstep repro run.irstep
    contains "$output" "has no finding"
    run -2 irstep repro run.irstep 0
    contains "$output" "step 0 is in no pass"
    run -0 irstep repro --yes run.irstep 3
    contains "$output" "irstep: confirmed"
}

@test "repro keeps the script that made a step" {
    cat >in.mlir <<'END'
module attributes {transform.with_named_sequence} {
  func.func @f(%x: i32) -> i32 {
    %zero = arith.constant 0 : i32
    %sum = arith.addi %x, %zero : i32
    return %sum : i32
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {} : !transform.any_op
    transform.yield
  }
}
END
    irstep record -o run.irstep in.mlir --transform-interpreter >/dev/null
    run -0 irstep repro --yes run.irstep "$(irstep log --json run.irstep | jq 'select(.kind == "fold").step')"
    contains "$output" "confirmed, with 2 of 2 symbols"
}

@test "repro turns to the generic form when a compiler cannot read the custom one" {
    three_functions
    cat >picky-opt <<END
#!/bin/sh
grep -q '"func.call"' "\$1" && exec "$MLIR_OPT" "\$@"
END
    chmod +x picky-opt
    run -0 irstep repro --yes --tool ./picky-opt -o test.mlir run.irstep
    contains "$output" "confirmed, with 3 of 4 symbols"
    contains "$(cat test.mlir)" '"func.call"'
}

@test "repro says when it could not confirm, and still writes the test" {
    three_functions
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nexec "%s" "$1" "$2"\n' "$MLIR_OPT" >mended-opt
    chmod +x mended-opt
    run -1 irstep repro --yes --tool ./mended-opt -o test.mlir run.irstep
    contains "$output" "could not confirm invalid-ir by UseBeforeDef on faulty.a: the rerun found nothing"
    contains "$(cat test.mlir)" @culprit
    run -1 irstep repro --yes --tool ./absent-opt run.irstep
    contains "$output" "absent-opt': not found"
}

# Makes the recording's compiler a script that leaves the file "ran".
telltale() {
    three_functions
    printf '#!/bin/sh\ntouch "%s/ran"\nexec "%s" "$@"\n' "$PWD" "$MLIR_OPT" >my-opt
    chmod +x my-opt
    sqlite3 run.irstep "UPDATE meta SET value = './my-opt' || substr(value, instr(value, ' '))
        WHERE key = 'command'"
}

@test "repro runs nothing from a recording unasked" {
    telltale
    run -0 irstep repro -o test.mlir run.irstep <<<y
    contains "$output" "$PWD/my-opt TEST.mlir"
    contains "$output" "not confirmed"
    run -0 irstep repro --no-run --yes run.irstep
    [ ! -e ran ]
    run -0 irstep repro --yes run.irstep
    [ -e ran ]
}

@test "repro asks on a terminal" {
    telltale
    run -0 script -qec "'$IRSTEP' repro -o test.mlir run.irstep" /dev/null <<<n
    contains "$output" "Run it? [y/N]"
    [ ! -e ran ]
    run -0 script -qec "'$IRSTEP' repro -o test.mlir run.irstep" /dev/null <<<y
    contains "$output" "irstep: confirmed"
    [ -e ran ]
}

@test "a string in the IR does not become a command of the test" {
    echo 'func.func @f() attributes {a = "RUN: mlir-opt %s --sccp"} { return }' >in.mlir
    irstep record -o run.irstep in.mlir --cse >/dev/null
    irstep repro --no-run -o test.mlir run.irstep last
    run -125 irstep record -o again.irstep test.mlir --run 2
    contains "$output" "has no RUN line '2'"
}

@test "-o never overwrites a recording" {
    three_functions
    cp run.irstep copy.irstep
    for words in 'repro --no-run run.irstep' 'export trace run.irstep' 'export cfg run.irstep 0'; do
        # shellcheck disable=SC2086
        run -2 irstep $words -o run.irstep
        contains "$output" "is a recording"
    done
    cmp run.irstep copy.irstep
}

@test "a trace nests steps in their driver, pass and parent" {
    record_input legalize-rolled-back
    irstep export trace run.irstep -o trace.json
    same "$(jq -r 'reduce .traceEvents[] as $event ({open: []};
        if $event.ph == "B" then .open += [$event.name] elif $event.ph == "E" then .open |= .[:-1]
        else . end
        | if $event.name == "BToC on faulty.b" then .path = .open[1:] else . end)
        | (.path | join(" / ")), (.open | length)' trace.json)" \
        "faulty-convert / conversion driver / AToB on faulty.a / BToC on faulty.b
0"
    same "$(jq '[.traceEvents[].ts | numbers] | . == sort' trace.json)" true
    same "$(jq '.traceEvents[].args.step | numbers' trace.json)" \
        "$(irstep log --json run.irstep | jq .step)"
    same "$(jq -r '.traceEvents[] | select(.cat == "finding").name' trace.json)" legalization
}

@test "Graphviz reads a step's control flow" {
    record_input invalid-across-blocks
    irstep export cfg run.irstep 1 | dot -Tplain >graph.txt
    same "$(grep -c '^node' graph.txt) $(grep -c '^edge' graph.txt)" "4 4"
    contains "$(irstep export cfg run.irstep 0 @main | dot -Tsvg)" 'side = &quot;left&quot;'
}

@test "each query of the manual gives the rows shown under it" {
    cp "$ROOT/examples/tour.mlir" .
    irstep record -o tour.irstep tour.mlir --canonicalize --convert-to-llvm >/dev/null
    irstep record -o other.irstep tour.mlir --convert-scf-to-cf --convert-to-llvm >/dev/null
    awk '/^```sql/ { file = ++count ".sql"; next }
        /^```text/ && count { file = count ".rows"; next }
        /^```/ { file = "" }
        file { print >file }' "$ROOT/docs/queries.md"
    [ -e 1.rows ]
    for query in *.sql; do
        run -0 sqlite3 -bail -readonly -header -column tour.irstep <"$query"
        [ -n "$output" ]
        [ ! -e "${query%sql}rows" ] || diff -b "${query%sql}rows" - <<<"$output"
    done
}
