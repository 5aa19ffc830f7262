#!/usr/bin/env bats
# log, show and diff.

load helpers

setup() {
    isolate
}

tour() {
    irstep record -o run.irstep "$ROOT/examples/tour.mlir" --canonicalize --cse >out.mlir
}

@test "log nests a conversion's steps and marks the rollback" {
    record_input legalize-rolled-back
    run -0 irstep log run.irstep
    contains "$output" "faulty-convert"
    [[ $output =~ pattern\ AToB\ on\ faulty.a\ \ in\ @main\ \ line\ 5\ \ \[rolled-back\ at\ [0-9]+\] ]]
    contains "$output" "pattern   BToC on faulty.b"
}

@test "log marks a finding under its step" {
    record_input invalid-same-block
    contains "$(irstep log run.irstep | grep -A1 'UseBeforeDef on')" "^ error: invalid-ir: "
}

@test "log --json has the contract's fields on every step" {
    tour
    irstep log --json run.irstep >steps.json
    same "$(jq -s 'map(.step) == [range(length)]' steps.json)" true
    same "$(jq -c 'select(.kind == "pass") | [.name, .op, .passes, .result, .verdict, .run]' steps.json)" \
        '["cse","builtin.module",["cse"],"applied","valid",0]'
}

@test "show prints text that the compiler reads, at every step and in both forms" {
    tour
    for step in $(irstep log --json run.irstep | jq .step); do
        same "$(irstep show --generic run.irstep "$step" | "$MLIR_OPT")" \
            "$(irstep show run.irstep "$step" | "$MLIR_OPT")"
    done
    same "$(irstep show run.irstep last | "$MLIR_OPT")" "$(cat out.mlir)"
}

@test "show prints one op with its regions" {
    tour
    same "$(irstep show run.irstep 0 %total)" '%total = scf.if %charge_fees -> (i32) {
  %posted = arith.addi %discounted, %postage : i32
  %packed = arith.addi %posted, %packing : i32
  scf.yield %packed : i32
} else {
  scf.yield %discounted : i32
}'
}

@test "diff shows a step's change and the error that it brings" {
    record_input invalid-same-block
    run -0 irstep diff run.irstep 1
    contains "$output" "+++ step 1: UseBeforeDef on faulty.a"
    contains "$output" $'\n-    %made = faulty.a'
    contains "$output" "error: operand #0 does not dominate this use"
    contains "$output" "note: operand defined here"
}

@test "diff shows an erased op once when its block moves out of another erased op" {
    cat >in.mlir <<'END'
func.func @f(%x: i32) {
  %r = scf.execute_region -> i32 {
    cf.br ^next
  ^next:
    func.call @f(%x) : (i32) -> ()
    scf.yield %x : i32
  }
  return
}
END
    irstep record -o run.irstep in.mlir --convert-scf-to-cf >/dev/null
    same "$(irstep diff run.irstep 0 last | grep -c '^-.*scf.yield')" 1
}

@test "diff takes two steps in either order" {
    tour
    contains "$(irstep diff run.irstep 0 last)" $'\n-    %unused_tax = '
    contains "$(irstep diff run.irstep last 0)" $'\n+    %unused_tax = '
    contains "$(irstep diff run.irstep 2 2)" "(no change)"
    contains "$(irstep diff run.irstep 0)" $'\n+    %unused_tax = '
}

@test "diff shortens a long constant unless told not to" {
    printf 'func.func @f() {\n  %%big = arith.constant dense<[%s]> : tensor<100xi32>\n  return\n}\n' \
        "$(seq -s, 100001 100100)" >in.mlir
    irstep record -o run.irstep in.mlir --cse >/dev/null
    lacks "$(irstep diff run.irstep 1)" 100100
    contains "$(irstep diff --full run.irstep 1)" 100100
}

@test "a wrong step or file is named" {
    tour
    for step in 9999 -1 first; do
        run -2 irstep show run.irstep -- "$step"
        contains "$output" "no step '$step'"
    done
    for words in log stats blame 'export trace' 'compare run.irstep' repro; do
        # shellcheck disable=SC2086
        run -2 irstep $words out.mlir
        contains "$output" "out.mlir: not an irstep recording"
    done
}
