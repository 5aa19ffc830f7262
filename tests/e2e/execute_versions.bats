#!/usr/bin/env bats
# What check --execute must do on each release of MLIR. scripts/test-other-mlir runs this on each.

load helpers
load miscompile

setup() {
    isolate
    local opt
    opt=$(realpath "$(command -v "$MLIR_OPT")")
    [[ -x ${opt%/*}/mlir-runner ]] || skip 'this MLIR has no mlir-runner'
}

# bats test_tags=once
@test "functions on tensors run, and one that is wrong is found" {
    run -1 execute <<'END'
func.func @product(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
func.func @copies(%t: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %0 = tensor.extract_slice %t[1, 1][2, 2][1, 1] : tensor<4x4xi32> to tensor<2x2xi32>
  %1 = tensor.insert_slice %0 into %t[0, 2][2, 2][1, 1] : tensor<2x2xi32> into tensor<4x4xi32>
  return %1 : tensor<4x4xi32>
}
func.func @halves(%t: tensor<?xi32>, %i: index) -> i32 {
  %two = arith.constant 2 : i32
  %0 = tensor.extract %t[%i] : tensor<?xi32>
  %1 = arith.divsi %0, %two : i32
  vector.print %0 : i32
  return %1 : i32
}
END
    contains "$output" 'ran 3 of 3 functions'
    same "$(grep -o 'what @[a-z]* computes' <<<"$output")" 'what @halves computes'
}

# bats test_tags=once
@test "undefined behaviour is discarded, whatever the runtime verification of this MLIR lacks" {
    run -125 execute <<'END'
func.func @outside(%t: tensor<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %t, %c0 : tensor<?xi32>
  %0 = tensor.extract %t[%size] {undefined} : tensor<?xi32>
  return %0 : i32
}
func.func @past_rank(%t: tensor<?xi32>, %i: index) -> index {
  %c2 = arith.constant 2 : index
  %position = arith.ori %i, %c2 : index
  %0 = tensor.dim {undefined} %t, %position : tensor<?xi32>
  return %0 : index
}
func.func @long_copy(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %m, %c0 : memref<?xi32>
  %more = arith.addi %size, %c1 : index
  %longer = memref.alloc(%more) : memref<?xi32>
  memref.copy %longer, %m {dead} : memref<?xi32> to memref<?xi32>
  return
}
END
    contains "$output" 'ran 0 of 3 functions'
    same "$(grep -c 'it has undefined behaviour' <<<"$output")" 3
}

# bats test_tags=once
@test "what only a later MLIR can run is named, and fails --strict" {
    cat >in.mlir <<'END'
func.func @plain(%x: i32) -> i32 {
  return %x : i32
}
func.func @small(%x: f8E4M3FN) -> f8E4M3FN {
  %unused = arith.mulf %x, %x : f8E4M3FN
  %0 = arith.addf %x, %x : f8E4M3FN
  return %0 : f8E4M3FN
}
END
    run irstep check --execute --strict in.mlir --cse
    if "$MLIR_OPT" --help | grep -q convert-arith-to-apfloat; then
        same "$status" 0
        contains "$output" 'ran 2 of 2 functions'
    else
        same "$status" 125
        contains "$output" 'could not run @small'
    fi
}
