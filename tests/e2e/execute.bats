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
func.func @symbol(%i: index) -> index {
  %by = arith.constant -8 : index
  %r = affine.apply affine_map<(d0)[s0] -> (d0 ceildiv s0)>(%i)[%by]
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
        'symbol.*not positive' 'basis.*outside its basis' 'tiles.*do not fit' 'row.*out-of-bounds' \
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

# bats test_tags=once
@test "floats are judged one by one, and exactly unless an op permits otherwise" {
    run -1 execute_change -o run.irstep <<'END'
func.func @free(%x: f64) -> f64 { return %x : f64 }
func.func @named_f16(%x: f64) -> f64 {
  %k = arith.constant {{3.0|3.0000000001}} : f64
  %y = call @free(%x) : (f64) -> f64
  %r = arith.mulf %y, %k : f64
  return %r : f64
}
func.func @beside_huge(%x: vector<2xf32>) -> vector<2xf32> {
  %k = arith.constant dense<[1.0e20, {{1.0e-6|2.0e-6}}]> : vector<2xf32>
  %r = arith.mulf %x, %k fastmath<fast> : vector<2xf32>
  return %r : vector<2xf32>
}
func.func @beside_loose(%x: f32) -> (f32, f32) {
  %k = arith.constant {{0.7|0.70000005}} : f32
  %loose = math.exp %x : f32
  %r = arith.mulf %x, %k : f32
  return %loose, %r : f32, f32
}
func.func @short_sum(%x: vector<32xf32>) -> f32 {
  %part = vector.extract_strided_slice %x {offsets = [0], sizes = [31], strides = [1]} : vector<32xf32> to vector<31xf32>
  %r = vector.reduction <add>, {{%x : vector<32xf32>|%part : vector<31xf32>}} into f32
  return %r : f32
}
func.func @half_sum(%x: vector<8xf16>) -> f16 {
  %sum = vector.reduction <add>, %x : vector<8xf16> into f16
  %nan = arith.constant 0x7E00 : f16
  return {{%sum|%nan}} : f16
}
func.func @reordered(%a: f32, %b: f32, %c: f32) -> f32 {
  %s = arith.addf {{%a, %b|%c, %b}} fastmath<reassoc> : f32
  %r = arith.addf {{%s, %c|%s, %a}} fastmath<reassoc> : f32
  return %r : f32
}
func.func @fused(%a: f32, %b: f32, %c: f32) -> f32 {
  %p = arith.mulf %a, %b fastmath<contract> : f32
  %r = {{arith.addf %p, %c|math.fma %a, %b, %c}} fastmath<contract> : f32
  return %r : f32
}
func.func @widened_sum(%x: vector<64xf16>) -> f16 {
  %narrow = vector.reduction <add>, %x : vector<64xf16> into f16
  %wide = arith.extf %x : vector<64xf16> to vector<64xf64>
  %sum = vector.reduction <add>, %wide : vector<64xf64> into f64
  %truer = arith.truncf %sum : f64 to f16
  return {{%narrow|%truer}} : f16
}
END
    contains "$output" 'ran 9 of 9 functions'
    same "$(differing)" 'beside_huge beside_loose half_sum named_f16 short_sum'
}

# bats test_tags=once
@test "sizes are unequal, empty and past each tile, and the values of every kind of type vary" {
    run -1 execute_change -o run.irstep <<'END'
func.func @second_tile(%t: tensor<?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %t, %c0 : tensor<?xi8>
  %most = arith.constant {{100000|700}} : index
  %r = arith.minui %size, %most : index
  return %r : index
}
func.func @inner_size(%a: memref<?x?xi32>, %b: memref<?x?xi32>, %c: memref<?x?xi32>) -> index {
  linalg.matmul ins(%a, %b : memref<?x?xi32>, memref<?x?xi32>) outs(%c : memref<?x?xi32>)
  %c0 = arith.constant 0 : index
  %r = memref.dim {{%b|%c}}, %c0 : memref<?x?xi32>
  return %r : index
}
func.func @empty(%m: memref<?xf32>) -> i1 {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %r = arith.cmpi {{ugt|uge}}, %size, %c0 : index
  return %r : i1
}
func.func @large_index(%i: index) -> index {
  %cut = arith.index_cast %i : index to i32
  %back = arith.index_cast %cut : i32 to index
  return {{%i|%back}} : index
}
func.func @threshold(%x: f32) -> i1 {
  %k = arith.constant 6.3 : f32
  %r = arith.cmpf {{olt|ole}}, %x, %k : f32
  return %r : i1
}
func.func @offset_threshold(%x: i32) -> i1 {
  %k = arith.constant 12345 : i32
  %offset = arith.constant 77 : i32
  %y = arith.addi %x, %offset : i32
  %r = arith.cmpi {{slt|sle}}, %y, %k : i32
  return %r : i1
}
func.func @conjugate(%z: complex<f64>) -> complex<f64> {
  %r = complex.{{conj|neg}} %z : complex<f64>
  return %r : complex<f64>
}
func.func @small_float(%a: f8E4M3FN, %b: f8E4M3FN) -> f8E4M3FN { return {{%a|%b}} : f8E4M3FN }
func.func @narrow(%x: vector<3xi4>) -> vector<3xi8> {
  %r = arith.{{extsi|extui}} %x : vector<3xi4> to vector<3xi8>
  return %r : vector<3xi8>
}
func.func @layout(%m: memref<2x2xi32, affine_map<(i, j) -> (i + j * 2)>, 1>, %i: index, %j: index) -> i32 {
  %r = memref.load %m[{{%i, %j|%j, %i}}] : memref<2x2xi32, affine_map<(i, j) -> (i + j * 2)>, 1>
  return %r : i32
}
END
    same "$(differing)" 'conjugate empty inner_size large_index layout narrow offset_threshold second_tile small_float threshold'
}

# bats test_tags=once
@test "it compares globals and calls, and undefined behaviour that the compile adds is a fault" {
    run -1 execute_change -o run.irstep <<'END'
memref.global @total : memref<i64> = dense<1>
memref.global "private" @scratch : memref<i64> = dense<1>
func.func private @emit(i32, f32)
func.func @public_global(%x: i64) {
  %g = memref.get_global @total : memref<i64>
  {{memref.store %x, %g[] : memref<i64>|}}
  return
}
func.func @private_global(%x: i64) {
  %g = memref.get_global @scratch : memref<i64>
  {{memref.store %x, %g[] : memref<i64>|}}
  return
}
func.func @lost_call(%x: i32, %y: f32) {
  call @emit(%x, %y) : (i32, f32) -> ()
  {{call @emit(%x, %y) : (i32, f32) -> ()|}}
  return
}
func.func private @fill(memref<i32>)
func.func @stale_load(%m: memref<i32>) -> i32 {
  %early = memref.load %m[] : memref<i32>
  call @fill(%m) : (memref<i32>) -> ()
  %late = memref.load %m[] : memref<i32>
  return {{%late|%early}} : i32
}
func.func @double_free() {
  %m = memref.alloc() : memref<4xi8>
  memref.dealloc %m : memref<4xi8>
  {{|memref.dealloc %m : memref<4xi8>}}
  return
}
func.func @read_after_free(%x: i32) -> i32 {
  %m = memref.alloc() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  {{|memref.dealloc %m : memref<i32>}}
  %r = memref.load %m[] : memref<i32>
  return %r : i32
}
func.func @failing_cast(%m: memref<?xi8>) {
  {{|%fixed = memref.cast %m : memref<?xi8> to memref<4xi8>}}
  return
}
func.func @new_division(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %is_zero = arith.cmpi eq, %b, %zero : i32
  %safe = arith.select %is_zero, %a, %b : i32
  %one = arith.constant 1 : i32
  %odd = arith.ori %safe, %one : i32
  %q = arith.divui %a, {{%odd|%b}} : i32
  %r = arith.muli %q, %zero : i32
  return %r : i32
}
END
    same "$(differing)" 'double_free failing_cast lost_call new_division public_global read_after_free stale_load'
}

# bats test_tags=once
@test "poison that the compile adds is a fault if it reaches a result" {
    run -1 execute_change -o run.irstep <<'END'
func.func @flagged(%a: vector<2xi8>, %b: vector<2xi8>) -> vector<2xi8> {
  %r = arith.addi %a, %b {{|overflow<nsw>}} : vector<2xi8>
  return %r : vector<2xi8>
}
func.func @unmasked(%a: i32, %b: i32) -> i32 {
  %mask = arith.constant 31 : i32
  %by = arith.andi %b, %mask : i32
  %r = arith.shrui %a, {{%by|%b}} : i32
  return %r : i32
}
func.func @not_chosen(%a: i32, %b: i32) -> i32 {
  %mask = arith.constant 31 : i32
  %by = arith.andi %b, %mask : i32
  %fits = arith.cmpi eq, %by, %b : i32
  %shifted = arith.shrui %a, {{%by|%b}} : i32
  %r = arith.select %fits, %shifted, %a : i32
  return %r : i32
}
END
    contains "$output" 'An op now makes poison'
    same "$(differing)" 'flagged unmasked'
}

# bats test_tags=once
@test "a leak is a warning, where the original freed all" {
    run -0 execute '' -o run.irstep <<'END'
func.func @tidy() {
  %m = memref.alloc() : memref<4xi8>
  memref.copy %m, %m : memref<4xi8> to memref<4xi8>
  func.call @use(%m) : (memref<4xi8>) -> ()
  memref.dealloc %m {dead} : memref<4xi8>
  return
}
func.func @untidy() {
  %kept = memref.alloc() : memref<4xi8>
  func.call @use(%kept) : (memref<4xi8>) -> ()
  func.call @tidy() : () -> ()
  return
}
func.func private @use(memref<4xi8>)
END
    contains "$output" 'warning[miscompile]: DropMarked on memref.dealloc makes @tidy leak memory'
    same "$(differing)" tidy
}

# bats test_tags=once
@test "a function that vanishes, or that only the original can finish, is named and fails --strict" {
    run -125 execute_change --strict --json <<'END'
func.func @{{old|new}}() { return }
func.func @hungry(%x: i8, %i: index) -> i8 {
  %m = memref.alloc() : memref<{{9|9000000000}}xi8>
  memref.store %x, %m[%i] : memref<{{9|9000000000}}xi8>
  return %x : i8
}
func.func @same() { return }
END
    contains "$output" 'could not run @old: after the compile, it is gone'
    contains "$output" 'could not run @hungry: after the compile, it passes a limit on memory'
    lacks "$output" '"miscompile"'
}

# bats test_tags=once
@test "what irstep supplies raises no alarm: a race, and rows with gaps" {
    run -0 execute_change --strict <<'END'
func.func @race(%at: memref<2xindex>, %out: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %k = arith.subi {{%i, %c0|%c1, %i}} : index
    %place = memref.load %at[%k] : memref<2xindex>
    memref.store %k, %out[%place] : memref<4xindex>
  }
  return
}
func.func @gaps(%m: memref<2x?xi8, strided<[?, 1]>>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %width = memref.dim %m, %c1 : memref<2x?xi8, strided<[?, 1]>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x?xi8, strided<[?, 1]>> into memref<?xi8, strided<[?]>>
  %r = memref.load {{%flat[%width] : memref<?xi8, strided<[?]>>|%m[%c1, %c0] : memref<2x?xi8, strided<[?, 1]>>}}
  return %r : i8
}
END
    contains "$output" 'ran 2 of 2 functions'
}

@test "a step inside a conversion is run, so the finding has its pattern and its line of C++" {
    run -1 execute_with faulty-lower,convert-to-llvm -o run.irstep <<'END'
func.func @f(%a: i32, %b: i32, %m: memref<i32>) {
  %0 = arith.remui %a, %b {means = "arith.remui"} : i32
  %1 = arith.remui %0, %a {means = "arith.remui", swapped} : i32
  %2 = arith.remui %1, %b {means = "arith.remui"} : i32
  memref.store %2, %m[] : memref<i32>
  return
}
END
    same "$(irstep why --json run.irstep | jq -r '[.name, .location.line, .cxx.file] | join(" ")' | sed 's| [^ ]*/| |')" \
        'LowerRemainder 3 miscompile.cpp'
}

# bats test_tags=once
@test "IR that is half bufferized is run" {
    run -1 execute one-shot-bufferize <<'END'
func.func @f(%t: tensor<4xi32>, %i: index, %x: i32) -> i32 {
  %m = memref.alloc() : memref<4xi32>
  bufferization.materialize_in_destination %t in writable %m : (tensor<4xi32>, memref<4xi32>) -> ()
  memref.store %x, %m[%i] {dead} : memref<4xi32>
  %back = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %r = tensor.extract %back[%i] : tensor<4xi32>
  return %r : i32
}
END
    contains "$output" 'DropMarked on memref.store changes what @f computes'
}

# bats test_tags=once
@test "a rule that lowers the original too is judged by the folders, or named as unchecked" {
    run -1 execute_with faulty-lower --lower=faulty-lower -o run.irstep <<'END'
func.func @folds(%a: i32, %b: i32) -> i32 {
  %r = arith.remui %a, %b {means = "arith.remui", swapped} : i32
  return %r : i32
}
func.func @stores(%a: i16, %b: i16, %m: memref<i16>) {
  %r = arith.remui %a, %b {means = "arith.remui", swapped} : i16
  memref.store %r, %m[] : memref<i16>
  return
}
func.func @stores_rightly(%a: i8, %b: i8, %m: memref<i8>) {
  %r = arith.remui %a, %b {means = "arith.remui"} : i8
  memref.store %r, %m[] : memref<i8>
  return
}
func.func @has_no_folder(%a: i32, %b: i32) -> i32 {
  %r = faulty.a %a, %b {means = "arith.subi", swapped} : (i32, i32) -> i32
  return %r : i32
}
END
    contains "$output" 'ran 2 of 4 functions'
    contains "$output" 'LowerRemainder on arith.remui changes what @folds computes'
    same "$(irstep why --json run.irstep | jq -r .facts.account)" folders
    contains "$output" "@stores: LowerRemainder on arith.remui lowers the original too, and may be wrong: for the operands (1 : i16, 2 : i16) it gives 0 : i16, and the op's folder gives 1 : i16"
    contains "$output" '1 more function ran and gave the same results'
    contains "$output" '@has_no_folder: LowerA on faulty.a lowers the original too, and there is no second account'
}

@test "the lowering does without the compile's folds, so a wrong folder is found" {
    run -1 execute_with cse,canonicalize --lower=faulty-lower <<'END'
func.func @f(%x: f32) -> f32 {
  %unused = arith.constant 1 : i32
  %r = faulty.fold %x {means = "arith.negf"} : (f32) -> f32
  return %r : f32
}
END
    contains "$output" 'fold of faulty.fold changes what @f computes'
    contains "$output" $'before: -1.0 : f32\n        after:  1.0 : f32'
}

# bats test_tags=once
@test "a loop with no order may call in any order, but must make the same calls" {
    run -1 execute_change -o run.irstep <<'END'
func.func private @g(index) -> i32
func.func @reversed(%m: memref<4xi32>) {
  %c3 = arith.constant 3 : index
  scf.forall (%i) in (4) {
    %k = {{arith.minui %i, %c3|arith.subi %c3, %i}} : index
    %x = func.call @g(%k) : (index) -> i32
    memref.store %x, %m[%k] : memref<4xi32>
  }
  return
}
func.func @misplaced(%m: memref<4xi32>) {
  %c3 = arith.constant 3 : index
  scf.forall (%i) in (4) {
    %k = arith.subi %c3, %i : index
    %x = func.call @g(%i) : (index) -> i32
    memref.store %x, %m[{{%i|%k}}] : memref<4xi32>
  }
  return
}
func.func @one_short() {
  scf.forall (%i) in ({{4|3}}) {
    %x = func.call @g(%i) : (index) -> i32
  }
  return
}
END
    contains "$output" 'ran 3 of 3 functions'
    same "$(differing)" 'misplaced one_short'
}

# bats test_tags=once
@test "a slice that is empty or unused may lie outside, and an op with no iterations must have its shapes" {
    run -0 execute_change --strict <<'END'
func.func @empty_tile(%m: memref<?xi8>, %n: index) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<?xi8>
  %none = arith.minui %n, %c0 : index
  %past = arith.addi %size, %size : index
  %s = memref.subview %m[{{%c0|%past}}] [%none] [1] : memref<?xi8> to memref<?xi8, strided<[1], offset: ?>>
  memref.copy %s, %s : memref<?xi8, strided<[1], offset: ?>> to memref<?xi8, strided<[1], offset: ?>>
  return
}
func.func @hoisted(%t: tensor<?xi8>, %wanted: i1, %x: i8) -> i8 {
  %c1 = arith.constant 1 : index
  {{|%s = tensor.extract_slice %t[0] [2] [1] : tensor<?xi8> to tensor<2xi8>}}
  %r = scf.if %wanted -> i8 {
    {{%s = tensor.extract_slice %t[0] [2] [1] : tensor<?xi8> to tensor<2xi8>|}}
    %e = tensor.extract %s[%c1] : tensor<2xi8>
    scf.yield %e : i8
  } else {
    scf.yield %x : i8
  }
  return %r : i8
}
func.func @copied(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>) -> tensor<?x?xi8> {
  %r = linalg.copy ins(%a : tensor<?x?xi8>) outs(%b : tensor<?x?xi8>) -> tensor<?x?xi8>
  return {{%r|%a}} : tensor<?x?xi8>
}
func.func @viewed(%m: memref<8xi8>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v = memref.view %m[%c0][%n] : memref<8xi8> to memref<?xi32>
  %fits = arith.minui %n, %c2 : index
  return {{%n|%fits}} : index
}
END
    contains "$output" 'ran 4 of 4 functions'
}

# bats test_tags=once
@test "a buffer that nothing uses is no new leak, and hides no argument" {
    run -1 execute convert-to-llvm -o run.irstep <<'END'
func.func @unused() {
  %m = memref.alloc() : memref<4xi8>
  return
}
func.func @stores(%m: memref<i8>, %x: i8) {
  %unused = memref.alloca() : memref<4xi8>
  memref.store %x, %m[] {dead} : memref<i8>
  return
}
END
    contains "$output" 'what it leaves in argument 0 differs'
    same "$(differing)" stores
}

# bats test_tags=once
@test "a lowering is not blamed for a wrong pattern of the canonicalizer" {
    run -0 execute_with convert-arith-to-llvm --strict <<'END'
func.func @f(%x: index) -> index {
  %cut = arith.index_cast %x : index to i8
  %back = arith.index_cast %cut : i8 to index
  return %back : index
}
END
}

# bats test_tags=once
@test "if few inputs fit its slices and reshapes, a function gets others" {
    run -1 execute_change -o run.irstep <<'END'
func.func @f(%t: tensor<?x?xi8>, %a: index, %b: index, %c: index) -> tensor<?x7x?x?x5xi8> {
  %r = tensor.expand_shape %t [[0, 1], [2, 3, 4]] output_shape [%a, 7, {{%b, %c|%c, %b}}, 5]
      : tensor<?x?xi8> into tensor<?x7x?x?x5xi8>
  return %r : tensor<?x7x?x?x5xi8>
}
END
    same "$(differing)" f
}

# bats test_tags=once
@test "a pattern is named inside a conversion that has changed the function's type" {
    # MLIR 22 takes the index for 32 bits wide.
    run -1 execute_with 'arith-emulate-wide-int{widest-int-supported=32}' <<'END'
func.func @f(%x: i64) -> i64 {
  %i = arith.index_castui %x : i64 to index
  %r = arith.index_castui %i : index to i64
  %twice = arith.addi %r, %r : i64
  return %twice : i64
}
END
    contains "$output" 'ConvertIndexCastIntToIndex'
    lacks "$output" 'one of'
}

@test "a pattern is named inside a conversion that has taken a memref argument apart" {
    run -1 execute_with convert-to-llvm <<'END'
func.func @f(%m: memref<?xf32>, %x: f32) -> i1 {
  %i = arith.constant 0 : index
  %root = math.sqrt %x : f32
  %small = math.log1p %x : f32
  memref.store %small, %m[%i] : memref<?xf32>
  %r = arith.cmpf olt, %root, %x : f32
  return %r : i1
}
END
    contains "$output" 'Log1pOpLowering on math.log1p changes what @f computes'
}

@test "a folder that declines some operands is still a second account" {
    run -0 execute_with convert-math-to-llvm <<'END'
func.func @root(%x: f32, %m: memref<f32>) {
  %r = math.sqrt %x : f32
  memref.store %r, %m[] : memref<f32>
  return
}
END
}
