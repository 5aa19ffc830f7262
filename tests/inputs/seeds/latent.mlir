// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-latent)'
// None of these meets a fault of the pass as it is written.

func.func @shaped(%t: tensor<4xf32>) {
  faulty.a %t : (tensor<4xf32>) -> ()
  faulty.use %t : (tensor<4xf32>) -> ()
  return
}

func.func @word() -> i32 {
  %0 = faulty.b : () -> i32
  return %0 : i32
}

func.func @counted(%x: i32, %y: i32) {
  faulty.c %x, %y {count = 2} : (i32, i32) -> ()
  return
}

func.func @floats() {
  %0 = faulty.token : () -> f32
  %1 = faulty.token : () -> f32
  faulty.legal %0, %1 : (f32, f32) -> ()
  return
}
