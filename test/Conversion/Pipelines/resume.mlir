// A pipeline goes on from a program whose operands are prepared, and keeps its parameters.

// RUN: fhelium-opt %s --fhelium-to-fhe=log-n=12 --prepare-operation-operands -o %t
// RUN: fhelium-opt %t --fhelium-to-plan=log-n=12 | FileCheck %s
// CHECK: rns.launch
// CHECK: material.invoke "mine" for "fhe.rotate"

// RUN: not fhelium-opt %t --fhelium-to-plan=log-n=13 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: not fhelium-opt %t --fhelium-to-plan=q-bits=33 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: error: the module has fhe.parameters other than those asked for

// RUN: not fhelium-opt %t --fhelium-to-plan=ntt-width=4 2>&1 | FileCheck %s --check-prefix=WIDTH
// WIDTH: error: an NTT width needs a family

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @main(%x: !ct) -> !ct {
  %0 = fhe.rotate %x by 1 {material.implementation = "mine", material.needs = []} : !ct
  return %0 : !ct
}
