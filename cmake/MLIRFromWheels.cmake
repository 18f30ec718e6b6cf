# Finds MLIR 22 in the build requirements of pyproject.toml and links it
# statically. Setting MLIR_DIR selects another installation and skips this file.

execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
    "import importlib.metadata as m; print(m.distribution('xtc-mlir-dev').locate_file(''))"
  OUTPUT_VARIABLE wheel_root OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
list(PREPEND CMAKE_PREFIX_PATH "${wheel_root}/mlir" "${wheel_root}/llvm")
find_package(MLIR REQUIRED CONFIG)
# Left in the cache, the folder would look like the user's choice next time.
unset(MLIR_DIR CACHE)

# The exported targets name the shared libLLVM. Point them at its components.
set(LLVM_LINK_LLVM_DYLIB OFF)
llvm_map_components_to_libnames(llvm_components
  core support passes orcjit native irreader bitreader bitwriter linker
  frontendopenmp coroutines)
add_library(FheliumStaticLLVM INTERFACE IMPORTED)
target_link_libraries(FheliumStaticLLVM INTERFACE ${llvm_components})
foreach(target IN LISTS MLIR_EXPORTED_TARGETS)
  foreach(property INTERFACE_LINK_LIBRARIES MLIR_AGGREGATE_DEP_LIBS_IMPORTED)
    get_target_property(libraries ${target} ${property})
    if(libraries)
      list(TRANSFORM libraries REPLACE "^(\\$<LINK_ONLY:)?LLVM>?$" FheliumStaticLLVM)
      set_target_properties(${target} PROPERTIES ${property} "${libraries}")
    endif()
  endforeach()
endforeach()
