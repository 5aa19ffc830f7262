#!/usr/bin/env bats
# check --execute sees faults that one plain call, run in order, would hide. In each test the
# functions named sound_* are changed too, and must pass.

load helpers
load miscompile

setup() {
    isolate
}

@test "globals are set before a call, kept for a second one, and seen by a function with no body" {
    run -1 execute_change -o run.irstep <<'END'
memref.global @shared : memref<i32> = dense<5>
memref.global "private" @count : memref<i32> = dense<5>
memref.global "private" @kept : memref<i32> = dense<5>
memref.global "private" @fixed : memref<i32> = dense<5>
func.func private @other()
func.func @takes_initializer() -> i32 {
  %g = memref.get_global @shared : memref<i32>
  %r = {{memref.load %g[] : memref<i32>|arith.constant 5 : i32}}
  return %r : i32
}
func.func @loads_early() -> i32 {
  %g = memref.get_global @shared : memref<i32>
  {{call @other() : () -> ()|}}
  %r = memref.load %g[] : memref<i32>
  {{|call @other() : () -> ()}}
  return %r : i32
}
func.func @stores_late(%x: i32) {
  %g = memref.get_global @shared : memref<i32>
  {{|call @other() : () -> ()}}
  memref.store %x, %g[] : memref<i32>
  {{call @other() : () -> ()|}}
  return
}
func.func @counts() -> i32 {
  %g = memref.get_global @count : memref<i32>
  %r = {{memref.load %g[] : memref<i32>|arith.constant 5 : i32}}
  %next = arith.addi %r, %r : i32
  memref.store %next, %g[] : memref<i32>
  return %r : i32
}
func.func @sets(%x: i32) {
  %g = memref.get_global @kept : memref<i32>
  {{memref.store %x, %g[] : memref<i32>|}}
  return
}
func.func @gets() -> i32 {
  %g = memref.get_global @kept : memref<i32>
  %r = memref.load %g[] : memref<i32>
  return %r : i32
}
func.func @sound_never_written() -> i32 {
  %g = memref.get_global @fixed : memref<i32>
  %r = {{memref.load %g[] : memref<i32>|arith.constant 5 : i32}}
  return %r : i32
}
END
    contains "$output" 'ran 7 of 7 functions'
    same "$(differing)" 'counts loads_early sets stores_late takes_initializer'
    contains "$output" '@shared: '
}

@test "a loop that the compile makes parallel is run out of order" {
    run -1 execute_change -o run.irstep <<'END'
func.func @prefix(%m: memref<8xi32>) {
  {{affine.for %i = 1 to 8|affine.parallel (%i) = (1) to (8)}} {
    %x = affine.load %m[%i - 1] : memref<8xi32>
    affine.store %x, %m[%i] : memref<8xi32>
  }
  return
}
func.func @last(%m: memref<index>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  {{scf.for %i = %c0 to %n step %c1|scf.forall (%i) in (%n)}} {
    memref.store %i, %m[] : memref<index>
  }
  return
}
func.func @sound_apart(%m: memref<8xi32>, %x: i32) {
  {{affine.for %i = 1 to 8|affine.parallel (%i) = (1) to (8)}} {
    affine.store %x, %m[%i] : memref<8xi32>
  }
  return
}
END
    contains "$output" 'ran 3 of 3 functions'
    contains "$output" 'A parallel loop was run out of order'
    same "$(differing)" 'last prefix'

    run -0 execute_with convert-linalg-to-parallel-loops <<'END'
func.func @sound_had_a_race(%a: memref<8xi32>, %b: memref<i32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                  iterator_types = ["parallel"]} ins(%a : memref<8xi32>) outs(%b : memref<i32>) {
  ^bb0(%x: i32, %y: i32):
    linalg.yield %x : i32
  }
  return
}
END
}

@test "a new buffer must stay new, an assertion must still fail, and what is unset may be anything" {
    run -1 execute_change -o run.irstep <<'END'
func.func @copies(%a: memref<4xi32>) -> memref<4xi32> {
  {{%m = memref.alloc() : memref<4xi32>|}}
  {{memref.copy %a, %m : memref<4xi32> to memref<4xi32>|}}
  return {{%m|%a}} : memref<4xi32>
}
func.func @sound_clone(%a: memref<4xi32>) -> memref<4xi32> {
  {{%m = bufferization.clone %a : memref<4xi32> to memref<4xi32>|}}
  return {{%m|%a}} : memref<4xi32>
}
func.func @asserts(%is_right: i1) {
  {{cf.assert %is_right, "wrong"|}}
  return
}
func.func @sound_asserts(%is_right: i1) {
  cf.assert %is_right, "{{wrong|not right}}"
  return
}
func.func @sound_half_set(%a: tensor<2xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %e = tensor.empty() : tensor<4xi32>
  %r = tensor.insert_slice %a into {{%e|%b}}[0][2][1] : tensor<2xi32> into tensor<4xi32>
  return %r : tensor<4xi32>
}
func.func @half_set(%a: tensor<2xi32>) -> tensor<4xi32> {
  %e = tensor.empty() : tensor<4xi32>
  %r = tensor.insert_slice %a into %e[{{0|1}}][2][1] : tensor<2xi32> into tensor<4xi32>
  return %r : tensor<4xi32>
}
func.func @sound_adds_to_unset(%a: tensor<4xf32>) -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %r = arith.{{addf|subf}} %e, %a : tensor<4xf32>
  return %r : tensor<4xf32>
}
func.func @sound_size(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %m = memref.alloc(%n) {alignment = 64} : memref<?xi8>
  %r = arith.{{maxsi|addi}} %n, %c0 : index
  return %r : index
}
func.func @sound_nan(%bytes: memref<8xi8>) {
  %c0 = arith.constant 0 : index
  %m = memref.view %bytes[%c0][] : memref<8xi8> to memref<2xf32>
  %x = affine.load %m[0] : memref<2xf32>
  %y = affine.load %m[1] : memref<2xf32>
  %r = arith.mulf {{%x, %y|%y, %x}} : f32
  affine.store %r, %m[0] : memref<2xf32>
  return
}
END
    contains "$output" 'ran 9 of 9 functions'
    same "$(differing)" 'asserts copies half_set'

    run -0 execute_with 'one-shot-bufferize{bufferize-function-boundaries}' <<'END'
func.func @sound_reads_unset(%i: index, %k: index, %x: f32) -> (tensor<4xf32>, f32) {
  %e = bufferization.alloc_tensor() : tensor<4xf32>
  %t = tensor.insert %x into %e[%i] : tensor<4xf32>
  %r = tensor.extract %e[%k] : tensor<4xf32>
  return %t, %r : tensor<4xf32>, f32
}
func.func @sound_plain(%t: tensor<4xf32>) -> tensor<4xf32> {
  return %t : tensor<4xf32>
}
END
}

@test "a step that needs two arguments to be apart is named, unless they are said to be" {
    run -125 execute_change --strict <<'END'
func.func @forwards(%a: memref<i32>, %b: memref<i32>, %x: i32, %y: i32) -> i32 {
  memref.store %x, %a[] : memref<i32>
  memref.store %y, %b[] : memref<i32>
  %r = memref.load %a[] : memref<i32>
  return {{%r|%x}} : i32
}
func.func @sound_apart(%a: memref<i32> {llvm.noalias}, %b: memref<i32>, %x: i32, %y: i32) -> i32 {
  memref.store %x, %a[] : memref<i32>
  memref.store %y, %b[] : memref<i32>
  %r = memref.load %a[] : memref<i32>
  return {{%r|%x}} : i32
}
END
    contains "$output" 'could not fully check @forwards: step 1'
    contains "$output" 'right only if arguments 0 and 1 are never one buffer'
    lacks "$output" '@sound_apart'
}

# bats test_tags=once
@test "small losses of floats show, and a choice that a flag permits may change all that follows" {
    run -1 execute_change -o run.irstep <<'END'
func.func @cancels(%x: vector<2x2xf32>) -> vector<2x2xf32> {
  %one = arith.constant dense<1.0> : vector<2x2xf32>
  {{|%e = math.exp %x : vector<2x2xf32>}}
  %r = {{math.expm1 %x|arith.subf %e, %one}} : vector<2x2xf32>
  return %r : vector<2x2xf32>
}
func.func @rounds_twice(%x: f64) -> f16 {
  {{|%single = arith.truncf %x : f64 to f32}}
  %r = arith.truncf {{%x : f64|%single : f32}} to f16
  return %r : f16
}
func.func @loses_tail(%t: tensor<512xbf16>) -> tensor<bf16> {
  %zero = arith.constant dense<0.0> : tensor<bf16>
  {{|%s = tensor.extract_slice %t[0][511][1] : tensor<512xbf16> to tensor<511xbf16>}}
  %r = linalg.reduce {arith.addf} ins({{%t : tensor<512xbf16>|%s : tensor<511xbf16>}})
      outs(%zero : tensor<bf16>) dimensions = [0]
  return %r : tensor<bf16>
}
func.func @gains_flag(%a: f32, %b: f32) -> i1 {
  %r = arith.cmpf olt, %a, %b {{|fastmath<ninf>}} : f32
  return %r : i1
}
func.func @sound_flag(%a: i16) -> f32 {
  %x = arith.sitofp %a : i16 to f32
  %r = arith.addf %x, %x {{|fastmath<nnan,ninf>}} : f32
  return %r : f32
}
func.func @sound_zero(%a: f32, %b: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = arith.addf %a, %zero fastmath<nsz> : f32
  %r = math.copysign %b, {{%sum|%a}} : f32
  return %r : f32
}
func.func @sound_quotient(%a: i32) -> i32 {
  %x = arith.sitofp %a : i32 to f32
  %k = arith.constant {{41.0|0.024390243}} : f32
  %q = arith.{{divf|mulf}} %x, %k fastmath<arcp> : f32
  %r = arith.fptosi %q : f32 to i32
  return %r : i32
}
END
    contains "$output" 'ran 7 of 7 functions'
    same "$(differing)" 'cancels gains_flag loses_tail rounds_twice'
}

# bats test_tags=once
@test "a fault shows that needs one combination, the end of a large buffer, or the gap in another" {
    run -1 execute_change -o run.irstep <<END
func.func @one_byte(%a: i8) -> i1 {
  %k = arith.constant 45 : i8
  %j = arith.constant 77 : i8
  %m = arith.muli %a, %k : i8
  %r = {{arith.cmpi eq, %m, %j : i8|arith.constant false}}
  return %r : i1
}
func.func @one_entry(%i: index) -> i32 {
  %t = arith.constant dense<[$(seq -s, 100 140), {{141|0}}, $(seq -s, 142 147)]> : tensor<48xi32>
  %r = tensor.extract %t[%i] : tensor<48xi32>
  return %r : i32
}
func.func @by_a_double(%a: i64) -> f32 {
  {{|%d = arith.sitofp %a : i64 to f64}}
  %r = {{arith.sitofp %a : i64|arith.truncf %d : f64}} to f32
  return %r : f32
}
func.func @greatest(%v: vector<8xf32>) -> f32 {
  %m = vector.reduction <maximumf>, %v : vector<8xf32> into f32
  %k = arith.constant {{1.0|1.0000001}} : f32
  %r = arith.mulf %m, %k : f32
  return %r : f32
}
func.func @far(%m: memref<2048x1024xi8>, %x: i8) {
  {{affine.store %x, %m[2047, 5] : memref<2048x1024xi8>|}}
  return
}
func.func @gap(%m: memref<4xi32, strided<[2]>>, %x: i32) {
  %all = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1]
      : memref<4xi32, strided<[2]>> to memref<2xi32>
  {{|affine.store %x, %all[1] : memref<2xi32>}}
  return
}
func.func @directed(%a: f64) -> f32 {
  %r = arith.truncf %a {{toward_zero|}} : f64 to f32
  return %r : f32
}
END
    same "$(differing)" 'by_a_double far gap greatest one_byte one_entry'
    contains "$output" 'could not run @directed: it has a rounding mode'
}

# bats test_tags=once
@test "a function whose loops have bounds is optimized if it is too slow without" {
    run -1 execute_change <<'END'
func.func @counts(%x: i64) -> i64 {
  %r = affine.for %i = 0 to {{100000000000|100000000001}} iter_args(%sum = %x) -> i64 {
    %next = affine.for %k = 0 to 1 iter_args(%same = %sum) -> i64 {
      %more = arith.addi %same, %x : i64
      affine.yield %more : i64
    }
    affine.yield %next : i64
  }
  return %r : i64
}
END
    contains "$output" 'changes what @counts computes'
}

@test "mlir-runner is loaded once, however often it is run" {
    divisions half:2 >input.mlir
    mkdir loads
    LD_DEBUG=files LD_DEBUG_OUTPUT=$PWD/loads/log run -0 irstep check --execute input.mlir --convert-to-llvm
    same "$(grep -l 'initialize program: .*mlir-runner' loads/* | wc -l)" 1
}

@test "an op that the lowering leaves is named" {
    run execute_change <<'END'
func.func @copies(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %tag = memref.alloca() : memref<1xi32>
  memref.dma_wait %tag[%c0], %c0 : memref<1xi32>
  %r = arith.{{addi|muli}} %x, %x : i32
  return %r : i32
}
END
    contains "$output" 'could not run @copies: it does not lower: memref.dma_wait is left'
}

# bats test_tags=once
@test "a sum with a result of megabytes is judged" {
    run -1 execute_change <<'END'
func.func @outer(%a: tensor<1024x2xf32>, %b: tensor<2x1024xf32>) -> tensor<1024x1024xf32> {
  %start = arith.constant dense<{{0.0|1.0}}> : tensor<1024x1024xf32>
  %r = linalg.matmul ins(%a, %b : tensor<1024x2xf32>, tensor<2x1024xf32>)
      outs(%start : tensor<1024x1024xf32>) -> tensor<1024x1024xf32>
  return %r : tensor<1024x1024xf32>
}
END
    contains "$output" 'changes what @outer computes'
}

# bats test_tags=once
@test "a stack that the lowering's buffers fill is a limit, and one that a recursion fills is a crash" {
    run -1 execute_change -o run.irstep <<'END'
func.func @copies(%m: memref<2x2xi32>, %x: i32) {
  affine.for %i = 0 to {{1|40000}} {
    %c0 = arith.constant 0 : index
    %v = vector.transfer_read %m[%c0, %c0], %x : memref<2x2xi32>, vector<128x4xi32>
    vector.transfer_write %v, %m[%c0, %c0] : vector<128x4xi32>, memref<2x2xi32>
  }
  return
}
func.func @descends(%x: i1) -> i1 {
  %r = {{arith.muli %x, %x : i1|func.call @descends(%x) : (i1) -> i1}}
  %s = arith.ori %r, %x : i1
  return %s : i1
}
END
    same "$(differing)" descends
    contains "$output" 'could not run @copies: after the compile, it passes a limit on memory'
}
