# find_package(irstep), after find_package(MLIR), gives irstep_attach(TARGET).
#
# It compiles irstep's probe into TARGET with that target's own MLIR and flags. The program behaves
# as before unless irstep starts it. One that uses a shared MLIR needs none of this, and there the
# linked probe stays idle.

function(irstep_attach target)
  get_filename_component(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" DIRECTORY)
  if(NOT LLVM_VERSION_MAJOR MATCHES "^(20|21|22)$")
    message(FATAL_ERROR "irstep_attach needs MLIR 20, 21 or 22, and LLVM_VERSION_MAJOR is "
      "'${LLVM_VERSION_MAJOR}'. Call find_package(MLIR) first.")
  endif()

  file(STRINGS "${source}/probe/hooks.def" hooks REGEX "^HOOK")
  foreach(hook IN LISTS hooks)
    string(REGEX MATCH ", ([0-9]+), ([0-9]+), \"(.*)\"" _ "${hook}")
    if(LLVM_VERSION_MAJOR GREATER_EQUAL CMAKE_MATCH_1 AND
       LLVM_VERSION_MAJOR LESS_EQUAL CMAKE_MATCH_2)
      target_link_options(${target} PRIVATE "LINKER:--wrap=${CMAKE_MATCH_3}")
    endif()
  endforeach()

  target_sources(${target} PRIVATE "${source}/probe/probe.cpp")
  set_source_files_properties("${source}/probe/probe.cpp" TARGET_DIRECTORY ${target}
    PROPERTIES INCLUDE_DIRECTORIES "${source}")
  # A property, since target_link_libraries would fix which of its two signatures the project uses.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES
    MLIRAsmParser MLIRControlFlowInterfaces MLIRIR MLIRPass MLIRRewrite MLIRSideEffectInterfaces
    MLIRTransformUtils ${CMAKE_DL_LIBS})
endfunction()
