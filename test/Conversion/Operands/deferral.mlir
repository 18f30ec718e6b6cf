// RUN: fhelium-opt %s --prepare-operation-operands=remarks -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s --check-prefix=WAITS < %t
// RUN: fhelium-opt %s --prepare-operation-operands 2>&1 | FileCheck %s --check-prefix=QUIET
// QUIET-NOT: remark:

// Once the parameters and the schedules are known, a later run completes the ops.
// RUN: fhelium-opt %s --prepare-operation-operands --fhelium-to-fhe --select-ntt-implementations=family=compact \
// RUN:   --prepare-operation-operands | FileCheck %s --check-prefix=DONE

!ct = !fhe.ciphertext<count = 1, slots = 8>
!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>

// WAITS-LABEL: func.func @main
// WAITS-NEXT: fhe.rotate %arg0 by 1 :
// WAITS-NEXT: fhe.add_scalar %0, 5.000000e-01 {material.implementation = "mine", material.needs = []} :
// DONE-LABEL: func.func @main
// DONE: fhe.rotate %arg0 by 1 with(parameters = {{.*}}, inverse_twiddles = {{.*}}, key.rotate.1 =
// DONE: material.invoke "mine" for "fhe.add_scalar"
func.func @main(%x: !ct) -> !ct {
  // REMARK: remark: 'fhe.rotate' waits for the parameters
  %0 = fhe.rotate %x by 1 : !ct
  // REMARK: remark: 'fhe.add_scalar' waits for the parameters
  %1 = fhe.add_scalar %0, 0.5 {material.implementation = "mine", material.needs = []} : !ct
  return %1 : !ct
}

// The RNS parameters do not wait for a schedule.
// WAITS-LABEL: func.func @lowered
// WAITS: rns.ntt %arg0 with(parameters = %0 : tensor<5x1xi64>) :
// WAITS-NEXT: with(parameters = %0 : tensor<5x1xi64>) {rns.schedule = #rns.schedule<family = indexed>} :
// WAITS-NEXT: rns.intt %arg1 {material.implementation = "mine"} :
// DONE-LABEL: func.func @lowered
// DONE: rns.ntt %arg0 with(parameters = {{.*}}, forward_twiddles =
// DONE-NEXT: rns.ntt %arg0 with(parameters = {{.*}}, forward_odd_indices =
// DONE-NEXT: rns.intt %arg1 {material.implementation = "mine"} :
func.func @lowered(%x: !coeff, %y: !eval) -> (!eval, !eval, !coeff) {
  // REMARK: remark: 'rns.ntt' waits for an NTT schedule
  %0 = rns.ntt %x : !coeff -> !eval
  // REMARK: remark: 'rns.ntt' waits for an NTT schedule
  %1 = rns.ntt %x {rns.schedule = #rns.schedule<family = indexed>} : !coeff -> !eval
  // REMARK: remark: 'rns.intt' waits for the needs of its implementation
  %2 = rns.intt %y {material.implementation = "mine"} : !eval -> !coeff
  return %0, %1, %2 : !eval, !eval, !coeff
}
