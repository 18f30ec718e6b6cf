// RUN: fhelium-opt %s --split-input-file --convert-linalg-to-rotom | FileCheck %s
// RUN: fhelium-opt %s --split-input-file --convert-linalg-to-rotom --convert-linalg-to-rotom | FileCheck %s

// CHECK-LABEL: @unary
// CHECK-NEXT: %[[T:.*]] = math.tanh %arg0 {material.range = #material.range<-5.000000e-01, 5.000000e-01>} : tensor<4xf64>
// CHECK-NEXT: math.erf %[[T]] : tensor<4xf64>
func.func @unary(%x: tensor<4xf32> {secret.secret}) -> tensor<4xf32> {
  %0 = math.tanh %x {material.range = #material.range<-0.5, 0.5>} : tensor<4xf32>
  %1 = linalg.map { math.erf } ins(%0 : tensor<4xf32>) outs(%x : tensor<4xf32>)
  return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @powers_and_quotients
// CHECK-DAG: %[[HALF:.*]] = arith.constant dense<5.000000e-01>
// CHECK-DAG: %[[MINUS:.*]] = arith.constant dense<-2.000000e+00>
// CHECK-DAG: %[[ONE:.*]] = arith.constant dense<1.000000e+00>
// CHECK-DAG: %[[ROOT:.*]] = math.powf %arg0, %[[HALF]]
// CHECK-DAG: %[[POWER:.*]] = math.powf %arg0, %[[MINUS]]
// CHECK-DAG: %[[BASE:.*]] = math.powf %[[HALF]], %arg0
// CHECK-DAG: %[[INVERSE:.*]] = arith.divf %[[ONE]], %[[POWER]]
// CHECK-DAG: arith.mulf %[[ROOT]], %[[INVERSE]]
func.func @powers_and_quotients(%x: f32 {secret.secret}) -> (f32, f32) {
  %half = arith.constant 0.5 : f32
  %minus = arith.constant -2 : i32
  %root = math.powf %x, %half : f32
  %power = math.fpowi %x, %minus : f32, i32
  %base = math.powf %half, %x : f32
  %quotient = arith.divf %root, %power : f32
  return %quotient, %base : f32, f32
}

// -----

// The constant goes to the right, and an infinite bound is dropped.
// CHECK-LABEL: @bounds
// CHECK-NEXT: %[[TWO:.*]] = arith.constant dense<2.000000e+00>
// CHECK-NEXT: %[[MAX:.*]] = arith.maximumf %arg0, %[[TWO]]
// CHECK-NEXT: %[[MIN:.*]] = arith.minimumf %arg0, %[[TWO]]
// CHECK-NEXT: return %[[MAX]], %[[MIN]]
func.func @bounds(%x: f32 {secret.secret}) -> (f32, f32) {
  %two = arith.constant 2.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %0 = arith.maxnumf %two, %x : f32
  %1 = math.clampf %x to [%lowest, %two] : f32
  return %0, %1 : f32, f32
}

// -----

// CHECK-LABEL: @minimum_of_two
// CHECK-DAG: %[[SUM:.*]] = arith.addf %arg0, %arg1
// CHECK-DAG: %[[MIDDLE:.*]] = arith.mulf %[[SUM]]
// CHECK-DAG: %[[DIFFERENCE:.*]] = arith.subf %arg0, %arg1
// CHECK-DAG: %[[DISTANCE:.*]] = math.absf %[[DIFFERENCE]]
// CHECK-DAG: %[[RADIUS:.*]] = arith.mulf %[[DISTANCE]]
// CHECK: arith.subf %[[MIDDLE]], %[[RADIUS]]
func.func @minimum_of_two(%a: f32 {secret.secret}, %b: f32 {secret.secret}) -> f32 {
  %0 = arith.minimumf %a, %b : f32
  return %0 : f32
}

// -----

// CHECK-LABEL: @relu_by_select
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant dense<0.000000e+00>
// CHECK-NEXT: %[[MAX:.*]] = arith.maximumf %arg0, %[[ZERO]]
// CHECK-NEXT: %[[MIN:.*]] = arith.minimumf %arg0, %[[ZERO]]
// CHECK-NEXT: return %[[MAX]], %[[MIN]]
func.func @relu_by_select(%x: f32 {secret.secret}) -> (f32, f32) {
  %zero = arith.constant 0.0 : f32
  %positive = arith.cmpf ult, %zero, %x : f32
  %0 = arith.select %positive, %x, %zero : f32
  %1 = arith.select %positive, %zero, %x : f32
  return %0, %1 : f32, f32
}

// -----

// CHECK-LABEL: @conditions
// CHECK: %[[DIFFERENCE:.*]] = arith.subf %arg0, %arg1
// CHECK: %[[LESS:.*]] = arith.cmpf olt, %[[DIFFERENCE]]
// CHECK-NEXT: %[[A:.*]] = arith.uitofp %[[LESS]] : tensor<i1> to tensor<f64>
// CHECK-NEXT: %[[MORE:.*]] = arith.cmpf oge, %arg0
// CHECK-NEXT: %[[B:.*]] = arith.uitofp %[[MORE]]
// CHECK-NEXT: %[[BOTH:.*]] = arith.mulf %[[A]], %[[B]]
// CHECK: %[[NEITHER:.*]] = arith.addf
// CHECK-NEXT: %[[FIRST:.*]] = arith.mulf %[[BOTH]], %arg1
// CHECK-NEXT: %[[SECOND:.*]] = arith.mulf %[[NEITHER]], %arg0
// CHECK-NEXT: arith.addf %[[FIRST]], %[[SECOND]]
func.func @conditions(%a: f32 {secret.secret}, %b: f32 {secret.secret}) -> f32 {
  %half = arith.constant 0.5 : f32
  %less = arith.cmpf olt, %a, %b : f32
  %more = arith.cmpf ole, %half, %a : f32
  %both = arith.andi %less, %more : i1
  %0 = arith.select %both, %b, %a : f32
  return %0 : f32
}

// -----

// A domain goes to the secret operands of an op, or of a call.
// CHECK-LABEL: @domains
// CHECK-NEXT: %[[X:.*]] = rotom.assume %arg0 in {{.*}}<-4.000000e+00, 3.000000e+00>
// CHECK-NEXT: %[[T:.*]] = math.tanh %[[X]] : tensor<4xf64>
// CHECK-NEXT: %[[Y:.*]] = rotom.assume %[[T]] in {{.*}}<-1.000000e+00, 1.000000e+00>
// CHECK-NEXT: math.exp %[[Y]]
// CHECK-NOT: @activation
func.func @domains(%x: tensor<4xf32> {secret.secret}) -> tensor<4xf32> {
  %0 = math.tanh %x {domain_lower = -4.0, domain_upper = 3.0} : tensor<4xf32>
  %1 = call @activation(%0) {domain_lower = -1, domain_upper = 1} : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
func.func private @activation(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.exp %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @function
// CHECK-NEXT: rotom.function %arg0
// CHECK: math.sin
func.func @function(%x: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  %0 = rotom.function %x : tensor<4xf64> {
  ^body(%a: f64):
    %1 = math.sin %a : f64
    rotom.yield %1
  }
  return %0 : tensor<4xf64>
}
