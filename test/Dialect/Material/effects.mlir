// RUN: fhelium-opt %s --cse | FileCheck %s
// RUN: fhelium-opt %s --canonicalize --cse --canonicalize | FileCheck %s

!sampler = !material.handle<"sampler">
!rows = tensor<1x8xi64>

// Handles merge. Draws neither merge nor go, though nothing reads them.
// CHECK-LABEL: func.func @draws
// CHECK-NEXT: %0 = material.resource "sampler"
// CHECK-NEXT: %1 = rns.sample "error" from %0
// CHECK-NEXT: %2 = rns.sample "error" from %0
// CHECK-NEXT: %3 = rns.sample "error" from %0
// CHECK-NEXT: return %1, %2
func.func @draws() -> (!rows, !rows) {
  %unused = material.resource "other" : !sampler
  %a = material.resource "sampler" : !sampler
  %b = material.resource "sampler" : !sampler
  %0 = rns.sample "error" from %a : !sampler -> !rows
  %1 = rns.sample "error" from %b : !sampler -> !rows
  %2 = rns.sample "error" from %a : !sampler -> !rows
  return %0, %1 : !rows, !rows
}

// CHECK-LABEL: func.func @invocations
// CHECK-COUNT-3: material.invoke "mine"
// CHECK-NEXT: return %0, %1
func.func @invocations(%x: !rows) -> (!rows, !rows) {
  %0 = material.invoke "mine" for "op"(%x) {settings = {}, signature = () -> ()} : (!rows) -> !rows
  %1 = material.invoke "mine" for "op"(%x) {settings = {}, signature = () -> ()} : (!rows) -> !rows
  %2 = material.invoke "mine" for "op"(%x) {settings = {}, signature = () -> ()} : (!rows) -> !rows
  return %0, %1 : !rows, !rows
}

// CHECK-LABEL: func.func @stochastic
// CHECK-COUNT-3: fhe.encode
// CHECK-NEXT: return %0, %1
func.func @stochastic(%p: tensor<1x4xf64>) -> (!rows, !rows) {
  %0 = fhe.encode %p {scale = 8.0, primes = array<i64: 257>, stochastic} : tensor<1x4xf64> -> !rows
  %1 = fhe.encode %p {scale = 8.0, primes = array<i64: 257>, stochastic} : tensor<1x4xf64> -> !rows
  %2 = fhe.encode %p {scale = 8.0, primes = array<i64: 257>, stochastic} : tensor<1x4xf64> -> !rows
  return %0, %1 : !rows, !rows
}

// CHECK-LABEL: func.func @nearest
// CHECK-NEXT: %0 = fhe.encode
// CHECK-NEXT: return %0, %0
func.func @nearest(%p: tensor<1x4xf64>) -> (!rows, !rows) {
  %0 = fhe.encode %p {scale = 8.0, primes = array<i64: 257>} : tensor<1x4xf64> -> !rows
  %1 = fhe.encode %p {scale = 8.0, primes = array<i64: 257>} : tensor<1x4xf64> -> !rows
  %2 = fhe.encode %p {scale = 4.0, primes = array<i64: 257>} : tensor<1x4xf64> -> !rows
  return %0, %1 : !rows, !rows
}

// A key is for one step, so rotations that have theirs are not combined.
// CHECK-LABEL: func.func @keyed
// CHECK-NEXT: fhe.rotate %arg0 by 1 with(key.rotate.1 =
// CHECK-NEXT: fhe.rotate %0 by 2 :
// CHECK-NEXT: fhe.rotate %1 by 3 with(key.rotate.3 =
// CHECK-NEXT: fhe.linear_transform %2 with(key.rotate.1 =
!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @keyed(%x: !ct, %one: !rows, %three: !rows) -> !ct {
  %0 = fhe.rotate %x by 1 with(key.rotate.1 = %one : !rows) : !ct
  %1 = fhe.rotate %0 by 2 : !ct
  %2 = fhe.rotate %1 by 3 with(key.rotate.3 = %three : !rows) : !ct
  %3 = fhe.linear_transform %2 with(key.rotate.1 = %one : !rows)
      {targets = array<i64: 0>, sources = array<i64: 0>, shifts = array<i64: 1>, baby = 8} : (!ct) -> !ct
  return %3 : !ct
}
