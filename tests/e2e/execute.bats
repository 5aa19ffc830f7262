#!/usr/bin/env bats
# check --execute calls each function before and after the compile, and raises no false alarm.

load helpers
load miscompile

setup() {
    isolate
}

@test "it names the pattern, the arguments and both results, even through a whole lowering" {
    run -1 execute convert-to-llvm -o run.irstep <"$ROOT/examples/average.mlir"
    contains "$output" 'ran 1 of 1 function'
    contains "$output" 'error[miscompile]: DivideByShifting on arith.divsi changes what @average computes'
    local a b before after
    read -r a b before after < <(sed -nE 's/^ *(argument .|before|after): +(.*) : i32/\2/p' <<<"$output" | xargs)
    same "$before $after" "$(((a + b) / 2)) $(((a + b) >> 1))"
    ((before != after))
    contains "$output" '+    %0 = arith.shrsi'
    same "$(irstep why --json run.irstep | jq -r '[.kind, .name, .op] | join(" ")')" \
        'miscompile DivideByShifting arith.divsi'
}

@test "edge values show what small ones do not, unless a flag rules them out" {
    run -1 execute <<'END'
func.func @wraps(%x: i16) -> i1 {
  %one = arith.constant 1 : i16
  %next = arith.addi %x, %one : i16
  %greater = arith.cmpi sgt, %next, %x : i16
  return %greater : i1
}
func.func @never_wraps(%x: i16) -> i1 {
  %one = arith.constant 1 : i16
  %next = arith.addi %x, %one overflow<nsw> : i16
  %greater = arith.cmpi sgt, %next, %x : i16
  return %greater : i1
}
func.func @signed_zero(%x: vector<2x3xf16>) -> vector<2x3xf16> {
  %zero = arith.constant dense<0.0> : vector<2x3xf16>
  %sum = arith.addf %x, %zero : vector<2x3xf16>
  return %sum : vector<2x3xf16>
}
func.func @any_zero(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = arith.addf %x, %zero fastmath<nsz> : f32
  return %sum : f32
}
func.func @rounded(%x: f32) -> f32 {
  %seven = arith.constant 7.0 : f32
  %part = arith.divf %x, %seven : f32
  return %part : f32
}
func.func @may_round(%x: f32) -> f32 {
  %seven = arith.constant 7.0 : f32
  %part = arith.divf %x, %seven fastmath<arcp> : f32
  return %part : f32
}
END
    contains "$output" 'ran 6 of 6 functions'
    contains "$output" 'argument 0: 32767 : i16'
    contains "$output" ': 0.0 became -0.0'
    same "$(grep -o 'what @[a-z_]*' <<<"$output" | sort | xargs)" 'what @rounded what @signed_zero what @wraps'
}

@test "it compares tensors, memref arguments, what is printed, and how a call ends" {
    run -1 execute 'one-shot-bufferize{bufferize-function-boundaries}' <<'END'
#same = affine_map<(i, j) -> (i, j)>
func.func @halves(%t: tensor<?x3xi64>) -> (index, tensor<?x3xi64>) {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i64
  %r = linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]}
      outs(%t : tensor<?x3xi64>) {
  ^bb0(%x: i64):
    %half = arith.divsi %x, %two : i64
    linalg.yield %half : i64
  } -> tensor<?x3xi64>
  return %c0, %r : index, tensor<?x3xi64>
}
func.func @stores(%m: memref<2x?xf32, strided<[?, 1], offset: ?>>, %x: f32) {
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%c1, %c1] {dead} : memref<2x?xf32, strided<[?, 1], offset: ?>>
  return
}
func.func @strays(%m: memref<32xi32>, %any: memref<?xi1>) -> i32 {
  %c0 = arith.constant 0 : index
  %at = memref.dim {undefined} %any, %c0 : memref<?xi1>
  %r = memref.load %m[%at] : memref<32xi32>
  return %r : i32
}
func.func @prints(%x: i8) {
  vector.print %x : i8 {dead}
  return
}
func.func @counts_down(%n: i8) {
  %zero = arith.constant 0 : i8
  %left = memref.alloca() : memref<i8>
  memref.store %n, %left[] : memref<i8>
  cf.br ^again
^again:
  %now = memref.load %left[] : memref<i8>
  memref.store %zero, %left[] {dead} : memref<i8>
  %done = arith.cmpi eq, %now, %zero : i8
  cf.cond_br %done, ^end, ^again
^end:
  return
}
END
    contains "$output" 'result 1 differs, first at ['
    contains "$output" 'what it leaves in argument 0 differs, first at [1, 1]'
    contains "$output" $'line 1 of what it prints differs\n        before: 1\n        after:  (nothing)'
    contains "$output" 'after:  it does not return in time'
    contains "$output" 'after:  it has undefined behaviour (out-of-bounds access)'
}

@test "it runs tosa, ops that only a transform script lowers, and reads padded with poison" {
    run -0 irstep check --execute - --cse <<'END'
func.func @packs(%t: tensor<4xf32>, %o: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %o : tensor<4xf32> -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
func.func @reads(%m: memref<?xf32>, %at: index) -> vector<2xf32> {
  %padding = ub.poison : f32
  %r = vector.transfer_read %m[%at], %padding : memref<?xf32>, vector<2xf32>
  return %r : vector<2xf32>
}
func.func @spans() -> i8 {
  %least = arith.constant -128 : i8
  %most = arith.constant 127 : i8
  %step = arith.constant 5 : i8
  %r = scf.for %i = %least to %most step %step iter_args(%last = %least) -> i8 : i8 {
    scf.yield %i : i8
  }
  return %r : i8
}
func.func @f(%a: tensor<2x?xi32>, %b: tensor<2x?xi32>) -> tensor<2x?xi32> {
  %r = tosa.intdiv %a, %b : (tensor<2x?xi32>, tensor<2x?xi32>) -> tensor<2x?xi32>
  return %r : tensor<2x?xi32>
}
END
    contains "$output" 'ran 4 of 4 functions'
    contains "$output" 'discarded'
}

# Each function's marked op becomes 77, which only undefined behaviour allows.
@test "an input with undefined behaviour is discarded, and a run of nothing is no pass" {
    run -125 execute <<'END'
func.func @divide(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %r = arith.divui %x, %zero {undefined} : i32
  return %r : i32
}
func.func @shift(%x: index) -> index {
  %far = index.constant 64
  %r = index.shl %x, %far {undefined}
  return %r : index
}
func.func @convert() -> i8 {
  %large = arith.constant 128.0 : f32
  %r = arith.fptosi %large {undefined} : f32 to i8
  return %r : i8
}
func.func @outside(%m: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<?xi32>
  %r = memref.load %m[%size] {undefined} : memref<?xi32>
  return %r : i32
}
func.func @lane(%v: vector<4xi32>) -> i32 {
  %c4 = arith.constant 4 : index
  %r = vector.extract %v[%c4] {undefined} : i32 from vector<4xi32>
  return %r : i32
}
func.func @basis() -> index {
  %c9 = arith.constant 9 : index
  %r = affine.linearize_index disjoint [%c9, %c9] by (4) {undefined} : index
  return %r : index
}
func.func @tiles(%o: tensor<?x32xi8>) -> tensor<?x32xi8> {
  %t = arith.constant dense<1> : tensor<1xi8>
  %any = tensor.cast %t : tensor<1xi8> to tensor<?xi8>
  %r = linalg.pack %any inner_dims_pos = [0] inner_tiles = [32] into %o : tensor<?xi8> -> tensor<?x32xi8>
  return %r : tensor<?x32xi8>
}
func.func @row(%m: memref<4x4xi32>) -> vector<4xi32> {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %r = vector.transfer_read %m[%c1, %c1], %zero {in_bounds = [true]} : memref<4x4xi32>, vector<4xi32>
  return %r : vector<4xi32>
}
func.func @gathers(%m: memref<4x4xi32>, %other: vector<2xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %offsets = arith.constant dense<[0, 4]> : vector<2xi8>
  %all = arith.constant dense<true> : vector<2xi1>
  %r = vector.gather %m[%c0, %c0][%offsets], %all, %other
      : memref<4x4xi32>, vector<2xi8>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %r : vector<2xi32>
}
func.func @reshapes(%t: tensor<4xi8>) -> tensor<?xi8> {
  %shape = arith.constant dense<3> : tensor<1xi32>
  %r = tensor.reshape %t(%shape) : (tensor<4xi8>, tensor<1xi32>) -> tensor<?xi8>
  return %r : tensor<?xi8>
}
func.func @pads(%t: tensor<4xi8>, %x: i8) -> tensor<9xi8> {
  %c1 = arith.constant 1 : index
  %r = tensor.pad %t low[2] high[%c1] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<9xi8>
  return %r : tensor<9xi8>
}
func.func @expands(%t: tensor<?xi8>) -> tensor<?x2xi8> {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %t, %c0 : tensor<?xi8>
  %c1 = arith.constant 1 : index
  %more = arith.addi %size, %c1 : index
  %r = tensor.expand_shape %t [[0, 1]] output_shape [%more, 2] : tensor<?xi8> into tensor<?x2xi8>
  return %r : tensor<?x2xi8>
}
func.func @unset() -> i32 {
  %m = memref.alloca() : memref<i32>
  %r = memref.load %m[] {undefined} : memref<i32>
  return %r : i32
}
func.func @poison() -> i32 {
  %r = "ub.poison"() {undefined} : () -> i32
  return %r : i32
}
END
    lacks "$output" 'miscompile]'
    local cause
    for cause in 'divide.*division by zero' 'shift.*a shift too far' 'convert.*cannot hold' \
        'outside.*out-of-bounds' 'lane.*outside a vector' \
        'basis.*outside its basis' 'tiles.*do not fit' 'row.*out-of-bounds' \
        'gathers.*out-of-bounds' 'expands.*do not multiply' \
        'reshapes.*do not multiply' 'pads.*does not give' 'unset.*uninitialized' 'poison.*(poison)'; do
        grep "could not run .*@$cause" <<<"$output"
    done
    contains "$output" 'nothing could be run'
}

@test "it says which functions it could not run, and runs the others" {
    run -0 execute <<'END'
func.func private @elsewhere(tuple<>)
func.func private @hidden() { return }
func.func @calls() {
  %x = ub.poison : tuple<>
  call @elsewhere(%x) : (tuple<>) -> ()
  return
}
func.func @odd(%x: tuple<i1>) { call @hidden() : () -> ()  return }
func.func @foreign() { gpu.barrier  return }
func.func @stuck(%x: i32) -> f32 {
  %r = builtin.unrealized_conversion_cast %x : i32 to f32
  return %r : f32
}
func.func @greedy() -> memref<900000000xi64> {
  %m = memref.alloc() : memref<900000000xi64>
  return %m : memref<900000000xi64>
}
func.func @spins() { cf.br ^again  ^again: cf.br ^again }
func.func @"a \22name\22"(%x: i1) -> i1 { return %x : i1 }
END
    contains "$output" 'ran 1 of 8 functions before and after the compile, on 2 inputs'
    local cause
    for cause in 'hidden.*private' 'calls.*@elsewhere, which has no body' 'odd.*tuple<i1>' \
        'foreign.*gpu.barrier' 'stuck.*mlir-runner cannot' 'greedy.*limit on memory' 'spins.*does not return'; do
        grep "could not run @$cause" <<<"$output"
    done
}

@test "--lower replaces the lowering, and a missing runner is named" {
    run -1 execute '' --lower='--convert-arith-to-llvm --convert-func-to-llvm' <"$ROOT/examples/average.mlir"
    contains "$output" DivideByShifting
    run -125 execute '' --lower=no-such-pass <"$ROOT/examples/average.mlir"
    contains "$output" "'no-such-pass' does not refer to a registered pass"
    IRSTEP_MLIR_RUNNER=./absent run -125 execute <"$ROOT/examples/average.mlir"
    contains "$output" "IRSTEP_MLIR_RUNNER, './absent'"
    run -125 irstep check --lower=cse "$ROOT/examples/average.mlir"
    contains "$output" '--lower needs --execute'
}

@test "a masked transfer that MLIR lowers wrongly is no evidence" {
    local function='func.func @%s(%%m: memref<4x4x4xf32>, %%mask: vector<2x3xi1>) -> vector<3x2xf32> {
  %%0 = arith.constant 0 : index
  %%pad = arith.constant 0.0 : f32
  %%v = vector.transfer_read %%m[%%0, %%0, %%0], %%pad, %%mask {in_bounds = [true, true],
    permutation_map = affine_map<(a, b, c) -> (c, %s)>} : memref<4x4x4xf32>, vector<3x2xf32>
  return %%v : vector<3x2xf32>
}
'
    # shellcheck disable=SC2059
    run -0 execute < <(printf "$function" inner b outer a)
    contains "$output" 'ran 1 of 2 functions'
    contains "$output" 'could not run @outer: it has a masked transfer that transposes'
}
