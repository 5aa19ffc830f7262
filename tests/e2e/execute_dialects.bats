#!/usr/bin/env bats
# check --execute on SPIR-V, sparse tensors and shapes. ChooseUndefined gives 77 for an op that is
# marked `undefined`, which is wrong unless the op truly is.

load helpers
load miscompile

setup() {
    isolate
}

blamed() {
    grep -o 'what @[a-z_]* computes' <<<"$output" | cut -d' ' -f2 | sort | xargs
}

@test "SPIR-V runs in its own module, and its undefined behaviour is discarded" {
    run -1 execute <<'END'
spirv.module Logical GLSL450 {
  spirv.func @wrong(%x: i32) -> i32 "None" {
    %0 = spirv.SNegate %x : i32
    %1 = spirv.GL.SAbs %0 : i32
    %cell = spirv.Variable : !spirv.ptr<i32, Function>
    spirv.Store "Function" %cell, %0 : i32
    "spirv.Store"(%cell, %1) {dead} : (!spirv.ptr<i32, Function>, i32) -> ()
    %2 = spirv.Load "Function" %cell : i32
    spirv.ReturnValue %2 : i32
  }
  spirv.func @by_zero(%x: i32) -> i32 "None" {
    %zero = spirv.ISub %x, %x : i32
    %0 = spirv.UDiv %x, %zero : i32
    spirv.ReturnValue %0 : i32
  }
}
END
    same "$(blamed)" @wrong
    contains "$output" $'argument 0: 1 : i32'
    contains "$output" $'before: 1 : i32\n        after:  -1 : i32'
    contains "$output" 'division by zero'
}

@test "a conversion to SPIR-V is compared with its source" {
    cat >in.mlir <<'END'
func.func @f(%x: i32, %y: i32) -> i32 {
  %0 = arith.maxui %x, %y : i32
  %1 = arith.divsi %0, %y : i32
  return %1 : i32
}
END
    run -0 irstep check --execute --strict in.mlir --convert-arith-to-spirv
    contains "$output" 'ran 1 of 1 function'
}

@test "sparse tensors are passed and returned" {
    run -1 execute <<'END'
#rows = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#same = affine_map<(i, j) -> (i, j)>
func.func @halves(%t: tensor<3x4xi32, #rows>) -> tensor<3x4xi32, #rows> {
  %two = arith.constant 2 : i32
  %new = tensor.empty() : tensor<3x4xi32, #rows>
  %0 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%t : tensor<3x4xi32, #rows>) outs(%new : tensor<3x4xi32, #rows>) {
  ^bb0(%x: i32, %unused: i32):
    %half = arith.divsi %x, %two : i32
    linalg.yield %half : i32
  } -> tensor<3x4xi32, #rows>
  return %0 : tensor<3x4xi32, #rows>
}
END
    contains "$output" 'DivideByShifting on arith.divsi changes what @halves computes'
}

# bats test_tags=once
@test "the sparsifier is judged by the dense program, unless that would mean something else" {
    cat >in.mlir <<'END'
#list = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @dot(%x: tensor<6xi32>, %y: tensor<6xi32>, %sum: tensor<i32>) -> tensor<i32> {
  %0 = sparse_tensor.convert %x : tensor<6xi32> to tensor<6xi32, #list>
  %1 = linalg.dot ins(%0, %y : tensor<6xi32, #list>, tensor<6xi32>) outs(%sum : tensor<i32>) -> tensor<i32>
  return %1 : tensor<i32>
}
func.func @entries(%x: tensor<6xi32>) -> index {
  %0 = sparse_tensor.convert %x : tensor<6xi32> to tensor<6xi32, #list>
  %1 = sparse_tensor.number_of_entries %0 : tensor<6xi32, #list>
  return %1 : index
}
END
    run -125 irstep check --execute --strict in.mlir --linalg-generalize-named-ops --sparsification-and-bufferization
    contains "$output" 'ran 1 of 2 functions'
    contains "$output" 'could not check @entries'
    lacks "$output" @dot
}

@test "shapes run under their constraints, and those that do not broadcast are discarded" {
    run -1 execute <<'END'
func.func @wrong(%a: tensor<?x3xf32>, %b: tensor<?xf32>) -> index {
  %0 = shape.shape_of %a : tensor<?x3xf32> -> tensor<2xindex>
  %1 = shape.shape_of %b : tensor<?xf32> -> tensor<1xindex>
  %witness = shape.cstr_broadcastable %0, %1 : tensor<2xindex>, tensor<1xindex>
  %2 = shape.assuming %witness -> index {
    %count = "shape.num_elements"(%0) {undefined} : (tensor<2xindex>) -> index
    shape.assuming_yield %count : index
  }
  return %2 : index
}
func.func @mismatched(%a: tensor<?x2xf32>, %b: tensor<?x3xf32>) -> index {
  %0 = shape.shape_of %a : tensor<?x2xf32> -> tensor<2xindex>
  %1 = shape.shape_of %b : tensor<?x3xf32> -> tensor<2xindex>
  %2 = shape.broadcast %0, %1 : tensor<2xindex>, tensor<2xindex> -> tensor<2xindex>
  %3 = "shape.num_elements"(%2) {undefined} : (tensor<2xindex>) -> index
  return %3 : index
}
END
    same "$(blamed)" @wrong
    contains "$output" 'shapes that do not broadcast'
}

@test "a sound pattern is not blamed for a masked transfer that MLIR lowers wrongly" {
    cat >in.mlir <<'END'
func.func @f(%m: memref<4x4x4xf32>, %mask: vector<3x2xi1>, %pad: f32) -> vector<2x3xf32> {
  %c0 = arith.constant 0 : index
  %plane = memref.subview %m[0, 1, 0] [4, 1, 4] [1, 1, 1]
      : memref<4x4x4xf32> to memref<4x4xf32, strided<[16, 1], offset: 4>>
  %v = vector.transfer_read %plane[%c0, %c0], %pad, %mask
      {permutation_map = affine_map<(a, b) -> (b, a)>, in_bounds = [true, true]}
      : memref<4x4xf32, strided<[16, 1], offset: 4>>, vector<2x3xf32>
  return %v : vector<2x3xf32>
}
END
    run -125 irstep check --execute in.mlir --fold-memref-alias-ops
    contains "$output" 'a masked transfer that MLIR lowers wrongly'
}
