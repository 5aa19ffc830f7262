#!/usr/bin/env bats
# reduce, repro and edit on compilers that the user starts with no *-opt tool.

load ../e2e/helpers
load compilers

# run_line FILE PROGRAM: runs the test's RUN line, with that program's folder first on the path.
run_line() {
    PATH=${2%/*}:$PATH bash -c "$(sed -n "s|^// RUN: ||p" "$1" | sed "s|%s|$1|")"
}

count_ops() {
    grep -cE '^ *(%[^=]+= )?"?[a-z_]+\.[a-z_]' "$1"
}

@test "a failure of Triton is reduced to a test that needs only Triton" {
    choose Triton
    sed 's/weights \/ tl.sum/weights \/ tl.cumsum/; s/"BLOCK": 256/"BLOCK": 2048/; s/80, 32))/90, 32), options={"num_ctas": 2})/' \
        "${ROW[5]}" >scan.py
    run -1 irstep record -o run.irstep -- "${ROW[@]:2:3}" scan.py
    irstep reduce --yes -o test.mlir run.irstep
    (($(count_ops test.mlir) <= 6))
    lacks "$(grep RUN: test.mlir)" irstep
    contains "$(cat test.mlir)" 'Seen with triton 3.9.0'
    run -1 run_line test.mlir "${ROW[4]}"
    contains "$output" "failed to legalize operation 'tt.scan'"
}

@test "repro repeats a pattern through each package" {
    local name step python
    for name in Triton Bindings Torch CIRCT; do
        choose $name
        irstep record -o run.irstep -- "${ROW[@]:2}" >/dev/null
        step=$(irstep log --json run.irstep | jq -s --arg name "${ROW[1]}" 'map(select(.name | contains($name)))[0].step')
        irstep repro --yes -o test.mlir run.irstep "$step"
        python=${ROW[-2]}
        contains "$(run_line test.mlir "$python")" module
    done
}

@test "nothing of a package runs unless the user agrees" {
    choose Bindings
    irstep record -o run.irstep -- "${ROW[@]:2}" >/dev/null
    run irstep repro --json run.irstep 1 </dev/null
    contains "$output" '"not-run"'
}

@test "edit runs the rest of Triton's passes on the new text" {
    choose Triton
    irstep record -o run.irstep -- "${ROW[@]:2}" >/dev/null
    local step
    step=$(irstep log --json run.irstep | jq -s 'map(select(.passes[-1] == "tritongpu-coalesce"))[0].step')
    run -0 env VISUAL='sed -i s/math.exp/math.sin/' "$IRSTEP" replay --batch -ex "goto $step" -ex 'edit --yes' run.irstep
    contains "$output" 'ran the recorded passes from tritongpu-coalesce on the edited IR'
    contains "$output" 'now: status 0'
    contains "$(irstep show state/irstep/recordings/*.irstep last)" __nv_sinf
}

@test "the pass of an IREE test is the one that failed, and not the adaptor around it" {
    choose IREE
    cat >flip.mlir <<'MLIR'
func.func @flip(%wide: tensor<7x3xi16>) -> tensor<3x7xi16> {
  %narrow = stablehlo.convert %wide : (tensor<7x3xi16>) -> tensor<7x3xi4>
  %stored = util.optimization_barrier %narrow : tensor<7x3xi4>
  %flipped = stablehlo.transpose %stored, dims = [1, 0] : (tensor<7x3xi4>) -> tensor<3x7xi4>
  %loaded = util.optimization_barrier %flipped : tensor<3x7xi4>
  %result = stablehlo.convert %loaded : (tensor<3x7xi4>) -> tensor<3x7xi16>
  return %result : tensor<3x7xi16>
}
MLIR
    run ! irstep record -o run.irstep -- "${ROW[2]}" flip.mlir "${ROW[@]:4}" -o /dev/null
    irstep repro --yes --tool "${ROW[2]%compile}opt" -o named.mlir run.irstep
    lacks "$(grep RUN: named.mlir)" adaptor
    run ! run_line named.mlir "${ROW[2]}"
    irstep repro --yes -o found.mlir run.irstep
    diff named.mlir found.mlir
}

@test "fuzz finds a crash in a folder of IREE's, from a test that does not show it" {
    choose IREE
    cat >seed.mlir <<'MLIR'
// RUN: iree-opt --canonicalize %s | FileCheck %s
util.func public @load() -> i32 {
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %0 = flow.tensor.load %t[%c1, %c1] : tensor<2x2xi32>
  util.return %0 : i32
}
MLIR
    run -1 irstep fuzz --yes --suite-passes --mutants=600 --subst "iree-opt=${ROW[2]%compile}opt" -o found seed.mlir
    contains "$output" 'crash by fold of flow.tensor.load'
}

@test "fuzz finds a fault of CIRCT's, through a script that stands in for circt-opt" {
    choose CIRCT
    cat >seed.mlir <<'MLIR'
// RUN: circt-opt %s --pass-pipeline='builtin.module(canonicalize)' | FileCheck %s
hw.module @pick(in %a: i8, in %b: i8, in %i: i1, out x: i8) {
  %one = hw.constant 1 : i2
  %0 = hw.array_create %a, %b : i8
  %1 = hw.array_concat %0, %0 : !hw.array<2xi8>, !hw.array<2xi8>
  %2 = hw.array_slice %1[%one] : (!hw.array<4xi8>) -> !hw.array<2xi8>
  %3 = hw.array_get %2[%i] : !hw.array<2xi8>, i1
  hw.output %3 : i8
}
MLIR
    export PATH=$BATS_TEST_DIRNAME:${ROW[2]%/*}:$PATH
    irstep suite --yes seed.mlir
    run -1 --separate-stderr irstep fuzz --yes --json --mutants=200 -o found seed.mlir
    contains "$(jq -r .culprit <<<"$output")" hw.array_
}

@test "edit runs the passes of iree-compile for its target, as far as iree-opt has them" {
    choose IREE
    irstep record -o run.irstep -- "${ROW[@]:2}" -o out.vmfb
    run -0 env VISUAL='sed -i 1i//edited' "$IRSTEP" replay --batch -ex 'goto 1' -ex 'edit --yes' run.irstep
    [[ $output == *'now: status 0'*'which the *-opt tool lacks'* ]]
    contains "$(irstep show state/irstep/recordings/*.irstep last)" hal.executable.binary
}

@test "edit runs Catalyst's passes through the program that Python started" {
    choose Catalyst
    irstep record -o run.irstep -- "${ROW[@]:2}" >/dev/null
    local step
    step=$(irstep log --json run.irstep | jq -s 'map(select(.passes[-1] == "cp-global-memref"))[0].step')
    run -0 env VISUAL='sed -i 1i//edited' "$IRSTEP" replay --batch -ex "goto $step" -ex 'edit --yes' run.irstep
    contains "$output" 'ran the recorded passes from cp-global-memref on the edited IR'
    contains "$output" 'now: status 0'
}
