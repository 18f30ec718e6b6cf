// RUN: fhelium-opt %s --split-input-file --prepare-operation-operands --select-ntt-implementations \
// RUN:   --rns-plan-launches=isa=avx2 | FileCheck %s

!eval = !rns.poly<64, eval, [257]>

// Pointwise ops fuse into one call, which writes straight to the result.
// CHECK-LABEL: func.func @fusion(%arg0: tensor<3x64xi64>, %arg1: memref<1x64xi64>) {
// CHECK-NOT: rns.load
// CHECK: rns.launch {
// CHECK-NEXT: rns.task {
// CHECK-NEXT: rns.call @kernels::@[[KERNEL:[a-zA-Z0-9_]+]](%arg1, %arg0,
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK: module @kernels
// CHECK-NEXT: func.func @[[KERNEL]](%arg0: !llvm.ptr{{.*}}, %arg1: !llvm.ptr
func.func @fusion(%x: tensor<3x64xi64>) -> tensor<1x64xi64> {
  %a = rns.load %x[0] : tensor<3x64xi64> -> !eval
  %b = rns.load %x[1] : tensor<3x64xi64> -> !eval
  %c = rns.load %x[2] : tensor<3x64xi64> -> !eval
  %0 = rns.dot [%a], [%b] : !eval
  %1 = rns.scale %c, [7] : !eval
  %2 = rns.sub %0, %1 : !eval
  %3 = rns.offset %2, [1] : !eval
  %4 = rns.stack %3 : (!eval) -> tensor<1x64xi64>
  return %4 : tensor<1x64xi64>
}

// -----

!coeff = !rns.poly<64, coeff, [257, 641, 769]>
!eval = !rns.poly<64, eval, [257, 641, 769]>
!kept = !rns.poly<64, eval, [257, 769]>

// The limb that nothing reads is not computed. The other two are independent, and share a kernel.
// Each reads the five rows of the parameters, and the twiddles and the column of its own prime.
// CHECK-LABEL: func.func @limbs
// CHECK: rns.launch {
// CHECK-NEXT: rns.task {
// CHECK-NEXT: rns.call @kernels::@[[NTT:ntt[a-z0-9_]+]](%arg1, %{{.*}}, %arg0) rows [0, 0, 1, 2, 3, 4, 0, 0] words [0,
// CHECK-NEXT: }
// CHECK-NEXT: rns.task {
// CHECK-NEXT: rns.call @kernels::@[[NTT]](%arg1, %{{.*}}, %arg0) rows [1, 0, 1, 2, 3, 4, 2, 2] words [2,
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @limbs(%x: tensor<3x64xi64>) -> tensor<2x64xi64> {
  %0 = rns.load %x[0] : tensor<3x64xi64> -> !coeff
  %1 = rns.ntt %0 : !coeff -> !eval
  %2 = rns.select %1 : (!eval) -> !kept
  %3 = rns.stack %2 : (!kept) -> tensor<2x64xi64>
  return %3 : tensor<2x64xi64>
}

// -----

!from = !rns.poly<64, coeff, [257, 641]>
!to = !rns.poly<64, coeff, [769, 1153]>

// A conversion reads other primes' limbs, which wait in the arena behind a barrier.
// CHECK-LABEL: func.func @barrier
// CHECK: %[[ARENA:.*]] = rns.arena
// CHECK: rns.launch {
// CHECK-COUNT-2: rns.call @kernels::@{{[a-zA-Z0-9_]+}}(%[[ARENA]], %arg0, %0)
// CHECK: rns.launch {
// CHECK-COUNT-2: rns.call @kernels::@{{[a-zA-Z0-9_]+}}(%arg1, %[[ARENA]], %0, %[[ARENA]], %0)
func.func @barrier(%x: tensor<2x64xi64>) -> tensor<2x64xi64> {
  %0 = rns.load %x[0] : tensor<2x64xi64> -> !from
  %1 = rns.convert %0 : !from -> !to
  %2 = rns.stack %1 : (!to) -> tensor<2x64xi64>
  return %2 : tensor<2x64xi64>
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>

// Five intermediate limbs stay within their task, and at most two are alive at once.
// CHECK-LABEL: func.func @reuse
// CHECK-NOT: rns.arena
// CHECK: rns.scratch : memref<{{[12]}}x64xi64>
func.func @reuse(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !coeff
  %1 = rns.ntt %0 : !coeff -> !eval
  %2 = rns.dot [%1], [%1] : !eval
  %3 = rns.dot [%2], [%2] : !eval
  %4 = rns.dot [%3], [%3] : !eval
  %5 = rns.dot [%4], [%4] : !eval
  %6 = rns.intt %5 : !eval -> !coeff
  %7 = rns.stack %6 : (!coeff) -> tensor<1x64xi64>
  return %7 : tensor<1x64xi64>
}
