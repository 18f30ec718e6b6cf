// RUN: fhelium-opt %s --split-input-file --resolve-tensor-placeholders --verify-diagnostics | FileCheck %s

#rows = #material.storage<dtype = "float32", strides = [4, 1], device = "cpu">
#columns = #material.storage<dtype = "float64", strides = [1, 2], device = "cuda:0">

// The program's element type stays; the storage says what the Tensor holds.
// CHECK: @open : tensor<2x4xf64, #material.storage<dtype = "float32", strides = [4, 1], device = "cpu">>{{$}}
material.declare @open : tensor<?x4xf64> {material.bound = tensor<2x4xf32, #rows>}
// CHECK-NEXT: @rebound : tensor<2x4xf64, #material.storage<dtype = "float64", strides = [1, 2], device = "cuda:0">> as "weight"{{$}}
material.declare @rebound : tensor<2x4xf64, #rows> as "weight" {material.bound = tensor<2x4xf64, #columns>}
// CHECK-NEXT: @unbound : tensor<2x4xf64>{{$}}
material.declare @unbound : tensor<2x4xf64, #rows>
// CHECK-NEXT: @missing : tensor<?xf64>{{$}}
material.declare @missing : tensor<?xf64>

// References gain the sizes, and never the storage.
// CHECK: material.ref @open : tensor<2x4xf64>
// CHECK-NEXT: material.ref @rebound : tensor<2x4xf64>
// CHECK-NEXT: material.ref @missing : tensor<?xf64>
func.func @references() {
  %0 = material.ref @open : tensor<?x4xf64>
  %1 = material.ref @rebound : tensor<2x4xf64>
  %2 = material.ref @missing : tensor<?xf64>
  return
}

// -----

// expected-error @+1 {{@size has shape [2, 5], but the program is for 'tensor<?x4xf64>'}}
material.declare @size : tensor<?x4xf64> {material.bound = tensor<2x5xf64>}
// expected-error @+1 {{@rank has shape [2, 2], but the program is for 'tensor<?xf64>'}}
material.declare @rank : tensor<?xf64> {material.bound = tensor<2x2xf64>}
// expected-error @+1 {{@still_open has shape}}
material.declare @still_open : tensor<?xf64> {material.bound = tensor<?xf64>}
