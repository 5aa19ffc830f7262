// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(func.func(faulty-pass{action=DanglingCall}))'
// A function pass points a call at a symbol that does not exist, which breaks only the module.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(func.func(faulty-pass{action=DanglingCallFixed}))'
func.func private @helper(%x: i32) -> i32 {
  return %x : i32
}

func.func private @spare(%x: i32) -> i32 {
  return %x : i32
}

func.func @main(%x: i32) -> i32 {
  %once = call @helper(%x) : (i32) -> i32
  return %once : i32
}

func.func @bystander(%x: i32) -> i32 {
  return %x : i32
}
