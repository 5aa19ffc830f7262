#!/usr/bin/env bats
# check --execute on iree-compile, with the runtime that is installed beside it.

load ../e2e/helpers
load ../e2e/lit
load compilers

# check_with NAME FILE [OPTION...]: compiles FILE with the flags of that row.
check_with() {
    choose "$1"
    irstep check --execute "${@:3}" -- "${ROW[2]}" "$2" "${ROW[@]:4}" -o out.vmfb
}

MIRROR=$ROOT/examples/packaged/iree_mirror.mlir

@test "a wrong result of IREE is blamed on a pass, and reduced to the ops that it needs" {
    choose OlderIREE
    run -1 check_with OlderIREE "$MIRROR" -o run.irstep
    same "$(irstep why --json run.irstep | jq -r 'select(.kind == "miscompile") | .passes[-1]')" \
        iree-codegen-generic-vectorization
    run -2 irstep bisect run.irstep </dev/null
    contains "$output" "the command ${ROW[2]}"
    run -0 irstep reduce --yes -o test.mlir run.irstep
    same "$(grep -v '^//' test.mlir | grep -o 'stablehlo\.[a-z]*' | xargs)" 'stablehlo.slice stablehlo.reverse'
    PATH=${ROW[2]%/*}:$PATH run -1 lit
    choose IREE
    PATH=${ROW[2]%/*}:$PATH lit
}

@test "a pass on tensors that changes the result is named" {
    choose OlderIREE
    run -1 --separate-stderr irstep check --execute --json -- "${ROW[2]}" \
        "$ROOT/examples/packaged/iree_product.mlir" "${ROW[@]:4}" -o out.vmfb \
        --iree-global-opt-enable-demote-contraction-inputs-to-bf16=matmul
    same "$(jq -r 'select(.kind == "miscompile") | .passes[-1]' <<<"$output")" \
        iree-global-opt-demote-contraction-inputs-to-bf16
}

@test "a later IREE passes, but --strict minds that both sides converted StableHLO alike" {
    run -0 check_with IREE "$MIRROR"
    contains "$output" 'ran 1 of 1 function'
    contains "$output" 'could not fully check @mirror'
    run ! check_with IREE "$MIRROR" --strict
    contains "$output" 'the check cannot pass'
    lacks "$output" miscompile
}

@test "reordered sums, approximations, dynamic sizes and scalars raise no false alarm" {
    cat "$ROOT/examples/packaged/iree_product.mlir" - >in.mlir <<'END'
func.func @any_size(%a: tensor<?x?xf32>, %x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.matvec ins(%a, %x : tensor<?x?xf32>, tensor<?xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
util.func public @scalars(%x: i32, %y: f32, %flags: tensor<3xi1>) -> (i32, f32, tensor<3xi1>) {
  %0 = arith.muli %x, %x : i32
  %1 = util.optimization_barrier %y : f32
  util.return %0, %1, %flags : i32, f32, tensor<3xi1>
}
func.func @demoted(%x: tensor<2xf64>) -> tensor<2xf64> {
  %0 = arith.addf %x, %x : tensor<2xf64>
  return %0 : tensor<2xf64>
}
END
    run -0 check_with IREE in.mlir
    contains "$output" 'ran 3 of 4 functions'
    contains "$output" 'could not run @demoted: after the compile, iree-run-module cannot run it: expected f32'
    lacks "$output" 'fully check'
}

@test "vmvx runs an original that mlir-runner cannot, and no dump is written twice" {
    cat >in.mlir <<'END'
func.func @sorted(%x: tensor<9xi32>) -> tensor<9xi32> {
  %0 = "stablehlo.sort"(%x) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %less = stablehlo.compare LT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) {dimension = 0 : i64} : (tensor<9xi32>) -> tensor<9xi32>
  return %0 : tensor<9xi32>
}
END
    choose IREE
    irstep record -o run.irstep -- "${ROW[2]}" in.mlir "${ROW[@]:4}" -o out.vmfb \
        --iree-hal-dump-executable-sources-to="$PWD/dumps"
    rm -r dumps out.vmfb
    run -1 irstep bisect --yes run.irstep
    contains "$output" 'ran 1 of 1 function'
    contains "$output" 'IREE compiled it for vmvx'
    [[ ! -e dumps && ! -e out.vmfb ]]
}

@test "a compile that stops early, or has no runtime beside it, passes nothing" {
    choose IREE
    run -125 irstep check --execute -- "${ROW[@]:2}" --compile-to=flow -o out.mlir
    contains "$output" 'drop --compile-to=flow'
    printf '#!/bin/sh\nexec %q "$@"\n' "${ROW[2]}" >iree-compile
    chmod +x iree-compile
    run -125 irstep check --execute -- ./iree-compile "${ROW[@]:3}" -o out.vmfb
    contains "$output" 'install iree-base-runtime'
}
