add_mlir_public_c_api_library(FheliumCAPI
  Compiler.cpp
  Gpu.cpp
  Inspect.cpp
  Parameters.cpp
  Runtime.cpp
  DISABLE_INSTALL
  DEPENDS FheliumHeaders
  LINK_LIBS PUBLIC FheliumCompiler)
