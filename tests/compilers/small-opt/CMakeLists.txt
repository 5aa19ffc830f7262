# An external project of LLVM's build, which scripts/other-mlir adds. Its opt tool has only the
# dialects that the tests use, so that few of MLIR's libraries need to be compiled.
set(mlir_includes "${LLVM_MAIN_SRC_DIR}/../mlir/include" "${LLVM_BINARY_DIR}/tools/mlir/include")

add_llvm_executable(small-opt small-opt.cpp)
target_include_directories(small-opt PRIVATE ${mlir_includes})
target_link_libraries(small-opt PRIVATE
  MLIRArithDialect MLIRControlFlowDialect MLIRFuncDialect MLIROptLib MLIRSCFDialect MLIRTransforms)

# It links LLVM's IR library, a hundred large files, and calls nothing in it.
foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
  get_target_property(libraries MLIRRemarkStreamer ${property})
  list(REMOVE_ITEM libraries LLVMCore)
  set_target_properties(MLIRRemarkStreamer PROPERTIES ${property} "${libraries}")
endforeach()

# It otherwise gets this through PDL, which is left out.
target_link_libraries(MLIRTransformUtils PUBLIC MLIRPass)

# Most of each compile would go into the same headers.
add_library(common-headers OBJECT "${LLVM_MAIN_SRC_DIR}/cmake/dummy.cpp")
llvm_update_compile_flags(common-headers)
add_dependencies(common-headers mlir-generic-headers)
target_include_directories(common-headers PRIVATE ${mlir_includes})
target_precompile_headers(common-headers PRIVATE
  <mlir/IR/BuiltinOps.h> <mlir/IR/OpImplementation.h> <mlir/IR/PatternMatch.h>)
get_property(libraries GLOBAL PROPERTY MLIR_ALL_LIBS)
list(REMOVE_ITEM libraries MLIRPresburger MLIRSupport)
foreach(library IN LISTS libraries)
  if(TARGET obj.${library})
    target_precompile_headers(obj.${library} REUSE_FROM common-headers)
  endif()
endforeach()
