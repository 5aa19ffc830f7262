# cmake -S . -B build -DMLIR_DIR=/usr/lib/llvm-22/lib/cmake/mlir && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(tiny-opt LANGUAGES C CXX)

option(TINY_STATIC_MLIR "Link MLIR's static archives instead of libMLIR.so" ON)
option(TINY_NO_RTTI "Compile with -fno-rtti" OFF)

find_package(MLIR REQUIRED CONFIG)

add_executable(tiny-opt tiny-opt.cpp)
target_compile_features(tiny-opt PRIVATE cxx_std_17)
target_compile_options(tiny-opt PRIVATE -Wall -Wextra -fno-exceptions)
target_include_directories(tiny-opt SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

if(TINY_NO_RTTI OR NOT LLVM_ENABLE_RTTI)
  target_compile_options(tiny-opt PRIVATE -fno-rtti)
endif()

if(TINY_STATIC_MLIR)
  target_link_libraries(tiny-opt PRIVATE
    MLIROptLib MLIRArithDialect MLIRFuncDialect MLIRFuncTransforms MLIRTransforms)
  # All that a statically linked compiler needs, to be run under irstep.
  find_package(irstep CONFIG)
  if(irstep_FOUND)
    irstep_attach(tiny-opt)
  endif()
else()
  target_link_libraries(tiny-opt PRIVATE MLIR LLVM)
endif()
