# find_package(irstep), after find_package(MLIR), gives irstep_attach(TARGET).
#
# It compiles irstep's probe into TARGET with that target's own MLIR and flags. The program behaves
# as before unless irstep starts it. One that uses a shared MLIR needs none of this, and there the
# linked probe stays idle.

# Sets `result` to lines of FOUND(hook, "symbol"), or to nothing if irstep cannot read MLIR's
# libraries: they may be yet to be built.
function(_irstep_read_symbols source result)
  set(${result} "" PARENT_SCOPE)
  find_program(IRSTEP_PROGRAM irstep HINTS "${source}/../../bin" "${source}/build")
  get_target_property(imported MLIRIR IMPORTED)
  if(NOT IRSTEP_PROGRAM OR NOT imported)
    return()
  endif()
  get_target_property(core MLIRIR LOCATION)
  execute_process(COMMAND "${IRSTEP_PROGRAM}" probe symbols "${core}" OUTPUT_VARIABLE symbols)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    "${core}" "${source}/probe/hooks.def")
  set(${result} "${symbols}" PARENT_SCOPE)
endfunction()

function(_irstep_released_symbols source result)
  if(NOT LLVM_VERSION_MAJOR MATCHES "^(20|21|22)$" OR LLVM_ENABLE_ASSERTIONS)
    message(FATAL_ERROR "irstep_attach cannot read this MLIR's libraries before the build. In its "
      "place, give cmake the option -DCMAKE_CXX_LINKER_LAUNCHER='irstep;probe;link'.")
  endif()
  file(STRINGS "${source}/probe/released.def" hooks REGEX "^RELEASED")
  set(symbols "")
  foreach(hook IN LISTS hooks)
    string(REGEX MATCH "\\((.*), ([0-9]+), ([0-9]+), (.*)\\)" _ "${hook}")
    if(LLVM_VERSION_MAJOR GREATER_EQUAL CMAKE_MATCH_2 AND
       LLVM_VERSION_MAJOR LESS_EQUAL CMAKE_MATCH_3)
      string(APPEND symbols "FOUND(${CMAKE_MATCH_1}, ${CMAKE_MATCH_4})\n")
    endif()
  endforeach()
  set(${result} "${symbols}" PARENT_SCOPE)
endfunction()

function(irstep_attach target)
  get_filename_component(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" DIRECTORY)
  if(NOT TARGET MLIRIR)
    message(FATAL_ERROR "irstep_attach needs MLIR. Call find_package(MLIR) first.")
  endif()
  _irstep_read_symbols("${source}" symbols)
  if(NOT symbols)
    _irstep_released_symbols("${source}" symbols)
  endif()
  file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/irstep/irstep-symbols.def" CONTENT "${symbols}")
  string(REGEX MATCHALL "\"[A-Za-z0-9_]+" symbols "${symbols}")
  string(REPLACE "\"" "" symbols "${symbols}")
  foreach(symbol IN LISTS symbols)
    target_link_options(${target} PRIVATE "LINKER:--wrap=${symbol}")
  endforeach()

  target_sources(${target} PRIVATE "${source}/probe/probe.cpp")
  set_source_files_properties("${source}/probe/probe.cpp" TARGET_DIRECTORY ${target} PROPERTIES
    INCLUDE_DIRECTORIES "${source};${CMAKE_BINARY_DIR}/irstep"
    COMPILE_OPTIONS -fexceptions
    COMPILE_DEFINITIONS "IRSTEP_SYMBOLS=\"irstep-symbols.def\"")
  # A property, since target_link_libraries would fix which of its two signatures the project uses.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES
    MLIRAsmParser MLIRControlFlowInterfaces MLIRIR MLIRPass MLIRRewrite MLIRSideEffectInterfaces
    MLIRTransformUtils ${CMAKE_DL_LIBS})
endfunction()
