//===- fhelium-opt.cpp - The pass driver ----------------------------------===//

#include "fhelium-c/Compiler.h"

int main(int argc, char **argv) { return fheliumOptMain(argc, argv); }
