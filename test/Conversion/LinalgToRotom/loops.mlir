// RUN: fhelium-opt %s --split-input-file --verify-diagnostics --convert-linalg-to-rotom --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @elementwise
// CHECK-NEXT: %[[SQUARE:.*]] = arith.mulf %arg0, %arg0 : tensor<1000000xf64>
// CHECK-NEXT: return %[[SQUARE]]
func.func @elementwise(%x: tensor<1000000xf32> {secret.secret}) -> tensor<1000000xf32> {
  %0 = affine.for %i = 0 to 1000000 iter_args(%t = %x) -> tensor<1000000xf32> {
    %a = tensor.extract %t[%i] : tensor<1000000xf32>
    %b = arith.mulf %a, %a : f32
    %u = tensor.insert %b into %t[%i] : tensor<1000000xf32>
    affine.yield %u : tensor<1000000xf32>
  }
  return %0 : tensor<1000000xf32>
}

// -----

// CHECK-LABEL: @dot
// CHECK-NEXT: %[[DOT:.*]] = rotom.matmul %arg0 at affine_map<(d0) -> (d0)> times %arg1 {{.*}} over [8]
// CHECK-NEXT: return %[[DOT]]
func.func @dot(%x: tensor<8xf32> {secret.secret}, %y: tensor<8xf32> {secret.secret}) -> f32 {
  %zero = arith.constant 0.0 : f32
  %first = arith.constant 0 : index
  %one = arith.constant 1 : index
  %end = tensor.dim %x, %first : tensor<8xf32>
  %0 = scf.for %i = %first to %end step %one iter_args(%sum = %zero) -> f32 {
    %a = tensor.extract %x[%i] : tensor<8xf32>
    %b = tensor.extract %y[%i] : tensor<8xf32>
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    scf.yield %next : f32
  }
  return %0 : f32
}

// -----

// CHECK-LABEL: @matvec_in_place
// CHECK-NEXT: %[[W:.*]] = material.ref @arg1
// CHECK-NEXT: %[[Y:.*]] = rotom.linear %arg0 at affine_map<(d0, d1) -> (d1)>
// CHECK-SAME: times %[[W]] at affine_map<(d0, d1) -> (d0, d1)> : tensor<512x784xf64> over [784]
// CHECK-NEXT: return %[[Y]]
func.func @matvec_in_place(%x: tensor<784xf32> {secret.secret}, %w: tensor<512x784xf32>) -> tensor<512xf32> {
  %empty = tensor.empty() : tensor<512xf32>
  %0 = affine.for %i = 0 to 512 iter_args(%rows = %empty) -> tensor<512xf32> {
    %1 = affine.for %j = 0 to 784 iter_args(%t = %rows) -> tensor<512xf32> {
      %a = tensor.extract %w[%i, %j] : tensor<512x784xf32>
      %b = tensor.extract %x[%j] : tensor<784xf32>
      %old = tensor.extract %t[%i] : tensor<512xf32>
      %product = arith.mulf %a, %b : f32
      %new = arith.addf %old, %product : f32
      %u = tensor.insert %new into %t[%i] : tensor<512xf32>
      affine.yield %u : tensor<512xf32>
    }
    affine.yield %1 : tensor<512xf32>
  }
  return %0 : tensor<512xf32>
}

// -----

// CHECK-LABEL: @circular_stencil
// CHECK-NEXT: %[[Y:.*]] = rotom.linear %arg0 at affine_map<(d0, d1) -> ((d0 + d1 - 1) mod 16)> over [3]
// CHECK-NEXT: return %[[Y]]
func.func @circular_stencil(%x: tensor<16xf32> {secret.secret}) -> tensor<16xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = affine.for %i = 0 to 16 iter_args(%t = %x) -> tensor<16xf32> {
    %1 = affine.for %k = -1 to 2 iter_args(%sum = %zero) -> f32 {
      %j = affine.apply affine_map<(i, k) -> ((i + k) mod 16)>(%i, %k)
      %a = tensor.extract %x[%j] : tensor<16xf32>
      %next = arith.addf %sum, %a : f32
      affine.yield %next : f32
    }
    %u = tensor.insert %1 into %t[%i] : tensor<16xf32>
    affine.yield %u : tensor<16xf32>
  }
  return %0 : tensor<16xf32>
}

// -----

// CHECK-LABEL: @recurrence
// CHECK-NEXT: %0 = arith.mulf %arg0, %arg0
// CHECK-NEXT: %1 = arith.mulf %0, %0
// CHECK-NEXT: %2 = arith.mulf %1, %1
// CHECK-NEXT: return %2
func.func @recurrence(%x: tensor<4xf32> {secret.secret}) -> tensor<4xf32> {
  %0 = affine.for %i = 0 to 5 step 2 iter_args(%t = %x) -> tensor<4xf32> {
    %u = arith.mulf %t, %t : tensor<4xf32>
    affine.yield %u : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

func.func @too_long(%x: f32 {secret.secret}) -> f32 {
  // expected-error @+1 {{unrolling loops and inlining calls gives more than}}
  %0 = affine.for %i = 0 to 1000000000 iter_args(%t = %x) -> f32 {
    %u = arith.mulf %t, %t : f32
    affine.yield %u : f32
  }
  return %0 : f32
}

// -----

func.func @endless(%x: f32 {secret.secret}) -> f32 {
  %true = arith.constant true
  // expected-error @+1 {{unrolling loops and inlining calls gives more than}}
  %0 = scf.while (%t = %x) : (f32) -> f32 {
    scf.condition(%true) %t : f32
  } do {
  ^body(%t: f32):
    scf.yield %t : f32
  }
  return %0 : f32
}

// -----

func.func @secret_condition(%x: f32 {secret.secret}) -> f32 {
  %one = arith.constant 1.0 : f32
  // expected-error @+1 {{the condition of a while loop must be known while compiling}}
  %0 = scf.while (%t = %x) : (f32) -> f32 {
    %small = arith.cmpf olt, %t, %one : f32
    scf.condition(%small) %t : f32
  } do {
  ^body(%t: f32):
    scf.yield %t : f32
  }
  return %0 : f32
}

// -----

func.func @zero_step(%x: f32 {secret.secret}) -> f32 {
  %one = arith.constant 1 : index
  %zero = arith.subi %one, %one : index
  // expected-error @+1 {{a loop needs bounds and a positive step that are constants below 2^31}}
  %0 = scf.for %i = %zero to %one step %zero iter_args(%t = %x) -> f32 {
    scf.yield %t : f32
  }
  return %0 : f32
}

// -----

func.func @one_too_far(%x: tensor<4xf32> {secret.secret}) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = affine.for %i = 0 to 5 iter_args(%sum = %zero) -> f32 {
    // expected-error @+1 {{the index 4 is outside an axis of size 4}}
    %a = tensor.extract %x[%i] : tensor<4xf32>
    %next = arith.addf %sum, %a : f32
    affine.yield %next : f32
  }
  return %0 : f32
}

// -----

!t = tensor<2000000xf64>
func.func @growing_constants(%x: !t {secret.secret}) -> !t {
  %first = arith.constant 0 : index
  %one = arith.constant 1.0 : f64
  // expected-error @+1 {{unrolling loops and inlining calls makes constants of more than}}
  %0 = affine.for %i = 0 to 100 iter_args(%t = %x) -> !t {
    %u = tensor.insert %one into %t[%first] : !t
    %v = arith.addf %u, %x : !t
    affine.yield %v : !t
  }
  return %0 : !t
}
