// RUN: fhelium-opt %s --fhelium-to-rotom -o %t.rotom
// RUN: fhelium-opt %s --fhelium-to-fhe -o %t.fhe
// RUN: fhelium-opt %s --fhelium-to-rns -o %t.rns
// RUN: fhelium-opt %s --fhelium-to-plan | fhelium-opt -o %t.plan

// A pass that comes too early says what to run first.
// CHECK: error: this pass works at the [[NEEDS]] level, but @main is at the [[AT]] level; run --fhelium-to-[[NEEDS]] first

// RUN: not fhelium-opt %s --convert-rotom-to-fhe 2>&1 | FileCheck %s -DNEEDS=rotom -DAT=tensor
// RUN: not fhelium-opt %s --fhe-place-levels 2>&1 | FileCheck %s -DNEEDS=fhe -DAT=tensor
// RUN: not fhelium-opt %t.rotom --fhe-select-parameters 2>&1 | FileCheck %s -DNEEDS=fhe -DAT=rotom
// RUN: not fhelium-opt %t.rotom --fhe-assign-scales 2>&1 | FileCheck %s -DNEEDS=fhe -DAT=rotom
// RUN: not fhelium-opt %t.rotom --convert-fhe-to-rns 2>&1 | FileCheck %s -DNEEDS=fhe -DAT=rotom
// RUN: not fhelium-opt %t.fhe --rns-plan-launches 2>&1 | FileCheck %s -DNEEDS=rns -DAT=fhe

// A pass that comes too late changes nothing.
// DEFINE: %{to-rotom} = --convert-linalg-to-rotom --rotom-fold-scalars --rotom-assign-layouts
// DEFINE: %{to-fhe} = %{to-rotom} --convert-rotom-to-fhe
// DEFINE: %{to-rns} = %{to-fhe} --fhe-place-levels --fhe-select-parameters --fhe-assign-scales --convert-fhe-to-rns
// DEFINE: %{operands} = --prepare-operation-operands --select-ntt-implementations
// RUN: fhelium-opt %t.rotom --fhelium-select-slots | diff %t.rotom -
// RUN: fhelium-opt %t.rotom %{to-rotom} | diff %t.rotom -
// RUN: fhelium-opt %t.fhe %{to-fhe} | diff %t.fhe -
// RUN: fhelium-opt %t.rns %{to-rns} | diff %t.rns -
// RUN: fhelium-opt %t.plan %{to-rns} %{operands} --rns-plan-launches | diff %t.plan -

func.func @main(%x: tensor<4xf32> {secret.secret}) -> tensor<4xf32> {
  %0 = arith.addf %x, %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}
