// RUN: fhelium-opt %s --verify-roundtrip | FileCheck %s
// RUN: fhelium-opt %s --emit-bytecode | fhelium-opt | FileCheck %s

// CHECK: !ct = !fhe.ciphertext<count = 2, slots = 8>
// CHECK-DAG: ![[FRESH:ct[0-9]+]] = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 6.410000e+02>
// CHECK-DAG: ![[THREE:ct[0-9]+]] = !fhe.ciphertext<count = 1, slots = 8, parts = 3, level = 1, scale = 4.108810e+05>
// CHECK-DAG: ![[PRODUCT:ct[0-9]+]] = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 4.108810e+05>
// CHECK-DAG: ![[BASE:ct[0-9]+]] = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 6.410000e+02>
!ct = !fhe.ciphertext<slots = 8, count = 2, parts = 2>
!fresh = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 641.0>
!three = !fhe.ciphertext<count = 1, slots = 8, parts = 3, level = 1, scale = 410881.0>
!product = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 410881.0>
!base = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 641.0>

// CHECK: #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1], digits = [2],
// CHECK-SAME: scales = [6.410000e+02, 6.410000e+02], insecure = true>
// CHECK-SAME: #fhe.statistics<depth = 1, rotations = 2, relinearizations = 3, ct_ct_multiplies = 4,
// CHECK-SAME: ct_pt_multiplies = 5, estimated_seconds = 5.000000e-01, tolerance = 1.250000e-01>
module attributes {
  fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1], digits = [2],
                                   scales = [641.0, 641.0], insecure = true>,
  fhe.statistics = #fhe.statistics<depth = 1, rotations = 2, relinearizations = 3, ct_ct_multiplies = 4,
                                   ct_pt_multiplies = 5, estimated_seconds = 0.5, tolerance = 0.125>
} {
  // CHECK-NEXT: as #fhe.key<level = 1>
  material.declare @relinearize : tensor<6x64xi64> as #fhe.key<level = 1>
  // CHECK-NEXT: as #fhe.key<step = 3, level = 0>
  material.declare @rotate : tensor<4x64xi64> as #fhe.key<step = 3, level = 0>

  // CHECK-NEXT: func.func @slots
  func.func @slots(%x: !ct, %p: tensor<2x4xf64>) {
    // CHECK-NEXT: %0 = fhe.zero : !ct
    %0 = fhe.zero : !ct
    // CHECK-NEXT: %1 = fhe.add %arg0, %0 : (!ct, !ct) -> !ct
    %1 = fhe.add %x, %0 : (!ct, !ct) -> !ct
    // CHECK-NEXT: %2 = fhe.sub %1, %arg0 : (!ct, !ct) -> !ct
    %2 = fhe.sub %1, %x : (!ct, !ct) -> !ct
    // CHECK-NEXT: %3 = fhe.add_plain %2, %arg1 : !ct, tensor<2x4xf64>
    %3 = fhe.add_plain %2, %p : !ct, tensor<2x4xf64>
    // CHECK-NEXT: %4 = fhe.mul_plain %3, %arg1 : (!ct, tensor<2x4xf64>) -> !ct
    %4 = fhe.mul_plain %3, %p : (!ct, tensor<2x4xf64>) -> !ct
    // CHECK-NEXT: %5 = fhe.add_scalar %4, -1.500000e+00 : !ct
    %5 = fhe.add_scalar %4, -1.5 : !ct
    // CHECK-NEXT: %6 = fhe.mul_scalar %5, 2.500000e-01 : (!ct) -> !ct
    %6 = fhe.mul_scalar %5, 0.25 : (!ct) -> !ct
    // CHECK-NEXT: %7 = fhe.rotate %6 by -3 : !ct
    %7 = fhe.rotate %6 by -3 : !ct
    // CHECK-NEXT: %8 = fhe.rotate_sum %7 count 4 step 2 : !ct
    %8 = fhe.rotate_sum %7 count 4 step 2 : !ct
    // CHECK-NEXT: fhe.linear_transform %8, %arg1 {baby = 2 : i64, shifts = array<i64: 0, 7>,
    // CHECK-SAME: sources = array<i64: 1, 0>, targets = array<i64: 0, 0>} : (!ct, tensor<2x4xf64>) -> !ct
    %9 = fhe.linear_transform %8, %p {targets = array<i64: 0, 0>, sources = array<i64: 1, 0>,
                                      shifts = array<i64: 0, 7>, baby = 2} : (!ct, tensor<2x4xf64>) -> !ct
    // CHECK-NEXT: fhe.encode %arg1 {primes = array<i64: 257, 641>, scale = 6.410000e+02 : f64}
    // CHECK-SAME: : tensor<2x4xf64> -> tensor<4x8xi64>
    %10 = fhe.encode %p {scale = 641.0, primes = array<i64: 257, 641>} : tensor<2x4xf64> -> tensor<4x8xi64>
    return
  }

  // CHECK: func.func @levels
  // CHECK-SAME: #fhe.precision<allowed = 5.000000e-01, noise = 2.500000e-01, bound = 1.000000e+00,
  // CHECK-SAME: limit = 2.000000e+00, limbs = 1>
  func.func @levels(%x: !fresh) -> (!base {
      fhe.precision = #fhe.precision<allowed = 0.5, noise = 0.25, bound = 1.0, limit = 2.0, limbs = 1>}) {
    // CHECK-NEXT: %0 = fhe.mul %arg0, %arg0 : (![[FRESH]], ![[FRESH]]) -> ![[THREE]]
    %0 = fhe.mul %x, %x : (!fresh, !fresh) -> !three
    // CHECK-NEXT: %1 = fhe.relinearize %0 : ![[THREE]] -> ![[PRODUCT]]
    %1 = fhe.relinearize %0 : !three -> !product
    // CHECK-NEXT: %2 = fhe.rescale %1 : ![[PRODUCT]] -> ![[BASE]]
    %2 = fhe.rescale %1 : !product -> !base
    // CHECK-NEXT: fhe.drop %arg0 : ![[FRESH]] -> ![[BASE]]
    %3 = fhe.drop %x : !fresh -> !base
    // CHECK-NEXT: fhe.upscale %arg0 : ![[FRESH]] -> ![[PRODUCT]]
    %4 = fhe.upscale %x : !fresh -> !product
    return %2 : !base
  }

  // CHECK: as #fhe.codec<field = "order", slots = 4>
  material.declare @order : tensor<4xi64> as #fhe.codec<field = "order", slots = 4>
  // CHECK-NEXT: as #fhe.rounding
  material.declare @rounding : tensor<5xi64> as #fhe.rounding

  // CHECK-NEXT: func.func @materials
  func.func @materials(%x: !ct, %three: !three, %p: tensor<1x4xf64>, %m: tensor<5xi64>) {
    // CHECK-NEXT: fhe.rotate %arg0 by 1 with(a = %arg3 : tensor<5xi64>, b = %arg3 : tensor<5xi64>) : !ct
    %0 = fhe.rotate %x by 1 with(a = %m : tensor<5xi64>, b = %m : tensor<5xi64>) : !ct
    // CHECK-NEXT: fhe.rotate_sum %arg0 count 2 step 1 with(a = %arg3 : tensor<5xi64>) : !ct
    %1 = fhe.rotate_sum %x count 2 step 1 with(a = %m : tensor<5xi64>) : !ct
    // CHECK-NEXT: fhe.linear_transform %arg0, %arg2 with(a = %arg3 : tensor<5xi64>) {baby = 2 : i64, shifts =
    %2 = fhe.linear_transform %x, %p with(a = %m : tensor<5xi64>) {targets = array<i64: 0>, sources = array<i64: 1>,
        shifts = array<i64: 1>, baby = 2} : (!ct, tensor<1x4xf64>) -> !ct
    // CHECK-NEXT: fhe.relinearize %arg1 with(a = %arg3 : tensor<5xi64>) : ![[THREE]] -> ![[PRODUCT]]
    %3 = fhe.relinearize %three with(a = %m : tensor<5xi64>) : !three -> !product
    // CHECK-NEXT: fhe.encode %arg2 with(rounding = %arg3 : tensor<5xi64>) {{.*}}, stochastic}
    %4 = fhe.encode %p with(rounding = %m : tensor<5xi64>) {scale = 641.0, primes = array<i64: 257>, stochastic}
        : tensor<1x4xf64> -> tensor<1x8xi64>
    return
  }
}
