#!/usr/bin/env bats
# Answers that would be easy to give wrongly.

load helpers
load findings
load patched

setup() {
    isolate
}

@test "blame names the ops around a moved op as they were then" {
    cat >in.mlir <<'END'
func.func @f(%c: i1, %x: i32) -> i32 {
  scf.if %c {
    vector.print %x : i32
  }
  %y = arith.addi %x, %x : i32
  return %y : i32
}
END
    irstep record -o run.irstep in.mlir --convert-scf-to-cf --convert-func-to-llvm >/dev/null
    same "$(irstep blame --json run.irstep %y | jq -r 'select(.step == 1).detail')" \
        'from a block of func.func to one of func.func'
}

@test "blame follows a clone to its original, whatever its location" {
    cat >in.mlir <<'END'
func.func @f(%x: i32) -> i32 {
  %first = faulty.legal %x : (i32) -> i32
  %second = faulty.legal %x : (i32) -> i32
  %made = faulty.a %x : (i32) -> i32
  return %made : i32
}
END
    explain_file in.mlir 'faulty-greedy{patterns=ClonePrevious}'
    run -0 irstep blame run.irstep faulty.b 0
    contains "$output" 'is a clone of %second'
    contains "$output" 'in.mlir:3:'
}

@test "blame does not give a pass the ops that a log shows first after it" {
    cat >in.mlir <<'END'
func.func @f(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}
END
    local pipeline
    for pipeline in 'cse,convert-arith-to-llvm' 'func.func(cse),convert-arith-to-llvm'; do
        "$MLIR_OPT" in.mlir --pass-pipeline="builtin.module($pipeline)" --mlir-print-ir-after-all \
            -o /dev/null 2>log.txt
        irstep import -o run.irstep log.txt
        run -0 irstep blame --json run.irstep --step 1 arith.muli
        same "$(jq -r .event <<<"$output" | tail -n 1)" loaded
        contains "$output" 'no earlier dump'
        same "$(irstep blame --json run.irstep llvm.mul | jq -r .name | head -n 1)" convert-arith-to-llvm
    done
}

@test "an op that is moved and changed keeps its move mark" {
    cat >in.mlir <<'END'
func.func @f() {
  faulty.a : () -> ()
  faulty.use : () -> ()
  return
}
END
    explain_file in.mlir 'faulty-greedy{patterns=MoveAndMark}'
    run -0 irstep diff run.irstep 1
    grep -E '^- +faulty.a' <<<"$output"
    grep -E '^> +faulty.a .*seen' <<<"$output"
}

@test "a pattern that is in a conversion twice gives its reason once" {
    explain_file "$INPUTS/legalize-all-declined.mlir" 'faulty-convert{patterns=NeedsLayout,NeedsLayout}'
    same "$(grep -c 'NeedsLayout declined' <<<"$TEXT")" 1
}

@test "a bad materialization is blamed on the pattern that asked for it" {
    cat >in.mlir <<'END'
func.func @f() -> i16 {
  faulty.a : () -> ()
  %narrow = faulty.b : () -> i16
  faulty.c : () -> ()
  return %narrow : i16
}
END
    explain_file in.mlir 'faulty-convert{patterns=AToLegal,BToLegal,CToLegal bad-materialization}'
    found 'error invalid-ir pattern BToLegal faulty.b'
    says 'asked for this materialization'
}

parses() {
    irstep show --generic run.irstep "$1" >step.mlir
    "$MLIR_OPT" --load-dialect-plugin="$PLUGIN" --mlir-very-unsafe-disable-verifier-on-parsing \
        --verify-each=false --mlir-print-op-generic step.mlir 2>&1 >/dev/null | tee complaint.txt
    lacks "$(cat complaint.txt)" undeclared
    lacks "$(cat complaint.txt)" redefinition
    lacks "$(cat complaint.txt)" undefined
    lacks "$(cat complaint.txt)" expected
}

@test "every snapshot inside a conversion parses" {
    irstep record -o run.irstep - --convert-to-llvm >/dev/null <<'END'
func.func @f(%m: memref<4xi32>, %i: index) -> i32 {
  %x = memref.load %m[%i] : memref<4xi32>
  return %x : i32
}
END
    local step stand_ins=0
    for step in $(irstep log --json run.irstep | jq .step); do
        parses "$step"
        stand_ins=$((stand_ins + $(grep -c 'stands in' step.mlir || true)))
    done
    [ "$stand_ins" -gt 0 ]
}

@test "a snapshot with a value or a block out of reach parses, and does not verify" {
    local input
    for input in invalid-out-of-region invalid-branch-other-region misuse-erase-with-users; do
        record_input "$input"
        parses 1
        grep -q 'stands in' step.mlir
        run -1 "$MLIR_OPT" --load-dialect-plugin="$PLUGIN" step.mlir
    done
}

@test "on quit, a driver that runs its own front end can clean up after it" {
    irstep --batch -o run.irstep -ex step -- "$BUILD/embedder" driver out.o
    [ ! -e out.o ]
}
