add_executable(fhelium-opt fhelium-opt.cpp)
target_link_libraries(fhelium-opt PRIVATE Fhelium)

# The tool lands in the environment's bin/ and the library in its packages.
set(python_lib "$ORIGIN/../lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}")
set_target_properties(fhelium-opt PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  INSTALL_RPATH "${python_lib}/site-packages/fhelium/mlir/_mlir_libs;${python_lib}/dist-packages/fhelium/mlir/_mlir_libs")
if(SKBUILD)
  install(TARGETS fhelium-opt RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR}
    COMPONENT FheliumModules)
endif()
