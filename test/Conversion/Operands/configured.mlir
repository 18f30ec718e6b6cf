// An op with an implementation, a schedule or materials is never folded, merged or dropped.

// RUN: fhelium-opt %s --split-input-file --canonicalize --cse | FileCheck %s

!ct = !fhe.ciphertext<count = 1, slots = 8>

// CHECK-LABEL: @ciphertexts
func.func @ciphertexts(%x: !ct) -> (!ct, !ct, !ct, !ct) {
  // CHECK-NEXT: %[[A:.*]] = fhe.rotate %arg0 by 1 {material.implementation
  // CHECK-NEXT: %[[B:.*]] = fhe.rotate %[[A]] by 2 :
  // CHECK-NEXT: fhe.rotate %[[B]] by 4 {material.implementation
  %0 = fhe.rotate %x by 1 {material.implementation = "mine"} : !ct
  %1 = fhe.rotate %0 by 2 : !ct
  %2 = fhe.rotate %1 by 4 {material.implementation = "mine"} : !ct
  // CHECK-NEXT: fhe.linear_transform {{.*}}family = indexed
  %3 = fhe.linear_transform %x {targets = array<i64: 0>, sources = array<i64: 0>, shifts = array<i64: 1>,
      baby = 8, rns.schedule = #rns.schedule<family = indexed>} : (!ct) -> !ct
  // CHECK-COUNT-3: fhe.sub %arg0, %arg0
  %4 = fhe.sub %x, %x {material.implementation = "mine"} : (!ct, !ct) -> !ct
  %5 = fhe.sub %x, %x {material.implementation = "mine"} : (!ct, !ct) -> !ct
  %unused = fhe.sub %x, %x {material.implementation = "mine"} : (!ct, !ct) -> !ct
  return %2, %3, %4, %5 : !ct, !ct, !ct, !ct
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>

// CHECK-LABEL: @polynomials
func.func @polynomials(%x: !coeff) -> !coeff {
  // CHECK-NEXT: rns.ntt
  // CHECK-NEXT: rns.intt
  %0 = rns.ntt %x {material.implementation = "mine"} : !coeff -> !eval
  %1 = rns.intt %0 : !eval -> !coeff
  return %1 : !coeff
}
