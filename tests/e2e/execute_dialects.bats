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
    contains "$output" "could not check @f: irstep's usual lowering and another lowering disagree on step"
    lacks "$output" 'miscompile]'
}

# bats test_tags=once
@test "MLIR's lowering of vector ops is judged by the same ops said lane by lane" {
    run -0 execute_with 'func.func(lower-vector-mask,lower-vector-multi-reduction),convert-vector-to-scf,convert-vector-to-llvm{force-32bit-vector-indices=false}' --strict <<'END'
func.func @contracts(%a: vector<2x3xi4>, %x: vector<3xi4>, %y: vector<2xi4>) -> vector<2xi4> {
  %r = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]} %a, %x, %y : vector<2x3xi4>, vector<3xi4> into vector<2xi4>
  return %r : vector<2xi4>
}
func.func @reduces(%v: vector<3x2xf32>, %start: vector<3xf32>, %n: index) -> f32 {
  %rows = vector.multi_reduction <add>, %v, %start [1] : vector<3x2xf32> to vector<3xf32>
  %mask = vector.create_mask %n : vector<3xi1>
  %r = vector.mask %mask { vector.reduction <mul>, %rows : vector<3xf32> into f32 } : vector<3xi1> -> f32
  return %r : f32
}
func.func @moves(%m: memref<?x?xi8>, %t: tensor<?xi8>, %i: index, %mask: vector<3xi1>, %x: i8) -> tensor<?xi8> {
  %v = vector.transfer_read %m[%i, %i], %x {permutation_map = affine_map<(a, b) -> (b, a)>} : memref<?x?xi8>, vector<2x3xi8>
  %row = vector.extract %v[%i] : vector<3xi8> from vector<2x3xi8>
  %r = vector.mask %mask { vector.transfer_write %row, %t[%i] : vector<3xi8>, tensor<?xi8> } : vector<3xi1> -> tensor<?xi8>
  return %r : tensor<?xi8>
}
END
    contains "$output" 'ran 3 of 3 functions'
}

# bats test_tags=once
@test "scalable vectors, unranked arguments, split integers and rows of a buffer are run" {
    run -1 execute_change -o run.irstep <<'END'
func.func @forgets_vscale(%v: vector<[4]xi8>) -> vector<[4]xi8> {
  %c4 = arith.constant 4 : index
  %scale = vector.vscale
  %all = arith.muli %c4, %scale : index
  %mask = vector.create_mask {{%all|%c4}} : vector<[4]xi1>
  %none = arith.constant dense<0> : vector<[4]xi8>
  %r = arith.select %mask, %v, %none : vector<[4]xi1>, vector<[4]xi8>
  return %r : vector<[4]xi8>
}
func.func @keeps_vscale(%v: vector<[4]xi8>) -> (vector<[4]xi1>, vector<[2]xi8>) {
  %c4 = arith.constant 4 : index
  %scale = vector.vscale
  %all = arith.muli %c4, %scale : index
  %mask = {{vector.create_mask %all|vector.constant_mask [4]}} : vector<[4]xi1>
  %half = vector.scalable.extract %v[2] : vector<[2]xi8> from vector<[4]xi8>
  return %mask, %half : vector<[4]xi1>, vector<[2]xi8>
}
func.func @unranked(%t: tensor<*xi8>) -> index {
  %cube = tensor.cast %t : tensor<*xi8> to tensor<?x?x?xi8>
  %which = arith.constant {{1|2}} : index
  %r = tensor.dim %cube, %which : tensor<?x?x?xi8>
  return %r : index
}
func.func @split(%x: {{i64|vector<2xi32>}}) -> i32 {
  %r = {{arith.trunci %x : i64 to i32|vector.extract %x[0] : i32 from vector<2xi32>}}
  return %r : i32
}
func.func @wrong_half(%x: {{i64|vector<2xi32>}}) -> i32 {
  %r = {{arith.trunci %x : i64 to i32|vector.extract %x[1] : i32 from vector<2xi32>}}
  return %r : i32
}
func.func @rows(%m: memref<4x4xi32>, %i: index, %j: index) {
  %v = vector.load %m[%i, %j] : memref<4x4xi32>, vector<2x2xi32>
  vector.store %v, %m[{{%j, %i|%i, %j}}] : memref<4x4xi32>, vector<2x2xi32>
  return
}
END
    contains "$output" 'ran 6 of 6 functions'
    same "$(differing)" 'forgets_vscale rows unranked wrong_half'
}

# bats test_tags=once
@test "an unregistered op is like a call, unless the step may know what it means" {
    cat >input.mlir <<'END'
func.func @f() -> tensor<2xi8> {
  %two = arith.constant 2 : i32
  %x = "my.source"() : () -> i32
  %y = arith.subi %two, %x : i32
  %z = arith.subi %y, %two : i32
  %half = arith.divsi %z, %two : i32
  %t = "my.sink"(%half) : (i32) -> tensor<2xi8>
  return %t : tensor<2xi8>
}
END
    miscompile_flags
    run -1 irstep check --execute input.mlir --allow-unregistered-dialect "${FLAGS[@]}"
    contains "$output" 'DivideByShifting on arith.divsi changes what @f computes'
    contains "$output" 'argument 0 of its call of "my.sink" differs'
    sed 's/%x = .*/%x = arith.constant 4 : i32/' input.mlir >after.mlir
    run -125 irstep check --execute input.mlir --allow-unregistered-dialect "${FLAGS[0]}" \
        '--pass-pipeline=builtin.module(faulty-become{file=after.mlir})'
    contains "$output" 'changes what its unregistered ops do, and may know what they mean'
}

# bats test_tags=once
@test "an original in the llvm dialect is run, and its undefined behaviour is discarded" {
    run -1 execute_change -o run.irstep <<'END'
llvm.func @wraps(%x: i8) -> i1 {
  %one = llvm.mlir.constant(1 : i8) : i8
  %next = llvm.add %x, %one : i8
  %r = llvm.icmp {{"sgt" %next|"eq" %x}}, %x : i8
  llvm.return %r : i1
}
llvm.func @never_wraps(%x: i8) -> i1 {
  %one = llvm.mlir.constant(1 : i8) : i8
  %next = llvm.add %x, %one overflow<nsw> : i8
  %r = llvm.icmp {{"sgt" %next|"eq" %x}}, %x : i8
  llvm.return %r : i1
}
llvm.func @maybe_unset(%x: i32, %sets: i1) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.cond_br %sets, ^set, ^end
^set:
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.br ^end
^end:
  %r = llvm.load %slot : !llvm.ptr -> i32
  llvm.return {{%r|%x}} : i32
}
llvm.func @promises(%x: i32 {llvm.range = #llvm.constant_range<i32, 0, 4>}) { llvm.return }
END
    contains "$output" 'ran 3 of 4 functions'
    contains "$output" 'could not run @promises'
    same "$(differing)" wraps
}
