#!/usr/bin/env bats
# irstep and IREE's wheel for AArch64, under qemu-user, beside both for x86-64. `scripts/test arm`
# builds what these need, and sets $ARM and qemu's variables.

load ../e2e/helpers

setup() {
    isolate
    PROGRAMS=iree/compiler/_mlir_libs
}

on_x86_64() {
    irstep "$@"
}

on_aarch64() {
    "$ARM/qemu" "$ROOT/build-arm/irstep" "$@"
}

# describe PROCESSOR RECORDING: all that must not depend on a processor.
describe() {
    "on_$1" log --json "$2" | jq -c "${STEP_FIELDS:-del(.nanoseconds)}"
    { "on_$1" why --json "$2" || true; } | jq -c '{kind, severity, step, op, message, location}'
    "on_$1" show "$2" last
    "on_$1" show --generic "$2" last
}

# both PROGRAM ARGUMENT...: each processor's irstep records its IREE. They must see the same, and each
# must read the other's recording. It sets SEEN to that description.
both() {
    local processor status emulator=()
    for processor in x86_64 aarch64; do
        status=0
        "on_$processor" record -o $processor.irstep -- "${emulator[@]}" "$ARM/$processor/$PROGRAMS/$1" "${@:2}" \
            >$processor.out 2>$processor.err || status=$?
        echo "status $status" >>$processor.out
        lacks "$(cat $processor.err)" 'does not see'
        emulator=("$ARM/qemu")
    done
    diff x86_64.out aarch64.out
    SEEN=$(describe x86_64 x86_64.irstep)
    same "$(describe x86_64 aarch64.irstep)" "$SEEN"
    same "$(describe aarch64 x86_64.irstep)" "$SEEN"
}

@test "patterns, folds and rewrites outside a driver" {
    "$ROOT/tests/bench/workload" 6 60 called >in.mlir
    both iree-opt in.mlir --cse --canonicalize --inline
    contains "$SEEN" '"kind":"pattern"'
    contains "$SEEN" '"kind":"fold"'
    contains "$SEEN" '"kind":"rewrite"'
}

@test "conversions" {
    "$ROOT/tests/bench/workload" 2 60 >in.mlir
    both iree-opt in.mlir --convert-scf-to-cf --iree-convert-to-llvm
    contains "$SEEN" llvm.cond_br
}

@test "the greedy driver's limits, which are passed by value" {
    "$ROOT/tests/bench/workload" 1 60 >in.mlir
    both iree-opt in.mlir '--canonicalize=max-iterations=1 max-num-rewrites=3 test-convergence'
    contains "$SEEN" '"kind":"no-convergence"'
}

@test "a transform script and its failure, which is returned through x8" {
    cat >in.mlir <<'MLIR'
module attributes {transform.with_named_sequence} {
  func.func @"größe"(%a: tensor<8xf32>) -> tensor<8xf32> {
    %0 = linalg.map {math.exp} ins(%a : tensor<8xf32>) outs(%a : tensor<8xf32>)
    return %0 : tensor<8xf32>
  }
  transform.named_sequence @__transform_main(%all: !transform.any_op {transform.readonly}) {
    %map = transform.structured.match ops{["linalg.map"]} in %all : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %map tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %one, %two = transform.split_handle %loop : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
MLIR
    both iree-opt in.mlir --iree-transform-dialect-interpreter
    contains "$SEEN" transform.structured.tile_using_for
    contains "$SEEN" '"severity":"error"'
}

@test "a failed legalization" {
    echo 'func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
      %0 = "tosa.custom"(%x) {operator_name = "a", domain_name = "b", implementation_attrs = ""} : (tensor<4xf32>) -> tensor<4xf32>
      return %0 : tensor<4xf32>
    }' >in.mlir
    both iree-opt in.mlir '--pass-pipeline=builtin.module(func.func(tosa-to-linalg))'
    contains "$SEEN" '"kind":"legalization"'
}

@test "a whole compile, up to a linker that fails" {
    # Bufferization goes through a set of ops in the order of their addresses.
    local STEP_FIELDS='{step, kind, name, op, verdict}'
    both iree-compile "$ROOT/examples/packaged/iree_product.mlir" --iree-hal-target-device=local \
        --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic \
        --iree-llvmcpu-target-triple=x86_64-linux-gnu --iree-llvmcpu-link-embedded \
        --iree-llvmcpu-embedded-linker-path=/bin/false -o /dev/null
    contains "$SEEN" '"kind":"pass-failure"'
    contains "$SEEN" llvm.func
}

@test "the samples of each format read the same" {
    local sample
    for sample in "$ROOT"/tests/formats/*.irstep; do
        same "$(describe aarch64 "$sample")" "$(describe x86_64 "$sample")"
    done
}
