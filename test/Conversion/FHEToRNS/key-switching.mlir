// RUN: fhelium-opt %s --split-input-file --convert-fhe-to-rns --mlir-print-local-scope | FileCheck %s

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 100.0>
!low = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1],
    digits = [1, 1], scales = [100.0, 100.0], insecure = true>} {
  // Each key is as small as its highest use allows: digits * 2 parts * limbs, and a row that names it.
  // CHECK-DAG: material.declare @key.rotate.1 : tensor<13x64xi64> as #fhe.key<step = 1, level = 1>
  // CHECK-DAG: material.declare @key.rotate.6 : tensor<5x64xi64> as #fhe.key<step = 6, level = 0>
  // CHECK: func.func @keys
  // CHECK: rns.permute %{{.*}} by 5 :
  // 5^6 is 9 modulo 128.
  // CHECK: rns.permute %{{.*}} by 9 :
  func.func @keys(%x: !high, %y: !low) -> (!low, !high, !low) {
    %0 = fhe.rotate %y by 1 : !low
    %1 = fhe.rotate %x by 9 : !high
    %2 = fhe.rotate %y by -2 : !low
    return %0, %1, %2 : !low, !high, !low
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257], p = [769], levels = [1],
    digits = [1], scales = [100.0], insecure = true>} {
  // Two rotations share one decomposition, and their sum comes down from the special prime once per part.
  // CHECK-LABEL: func.func @hoisting
  // CHECK: rns.convert %{{.*}} : !rns.poly<64, coeff, [257]> -> !rns.poly<64, coeff, [769]>
  // CHECK-NOT: rns.convert %{{.*}} : !rns.poly<64, coeff, [257]>
  // CHECK: rns.convert %{{.*}} : !rns.poly<64, coeff, [769]> -> !rns.poly<64, coeff, [257]>
  // CHECK: rns.convert %{{.*}} : !rns.poly<64, coeff, [769]> -> !rns.poly<64, coeff, [257]>
  // CHECK-NOT: rns.convert
  // CHECK: return
  func.func @hoisting(%x: !ct) -> !ct {
    %0 = fhe.rotate %x by 1 : !ct
    %1 = fhe.rotate %x by 2 : !ct
    %2 = fhe.sub %0, %1 : (!ct, !ct) -> !ct
    return %2 : !ct
  }
}

// -----

!three = !fhe.ciphertext<count = 1, slots = 8, parts = 3, level = 1, scale = 64100.0>
!two = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 64100.0>
!low = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1],
    digits = [2], scales = [100.0, 100.0], insecure = true>} {
  // The division by the special prime merges with the rescale.
  // CHECK: material.declare @key.relinearize : tensor<7x64xi64> as #fhe.key<level = 1>
  // CHECK-NEXT: func.func @relinearize_and_rescale
  // CHECK: rns.convert %{{.*}} : !rns.poly<64, coeff, [257, 641]> -> !rns.poly<64, coeff, [769]>
  // CHECK-NOT: rns.convert %{{.*}} : !rns.poly<64, coeff, [769]>
  // CHECK: rns.convert %{{.*}} : !rns.poly<64, coeff, [641, 769]> -> !rns.poly<64, coeff, [257]>
  // CHECK: rns.convert %{{.*}} : !rns.poly<64, coeff, [641, 769]> -> !rns.poly<64, coeff, [257]>
  // CHECK-NOT: rns.convert
  // CHECK: return
  func.func @relinearize_and_rescale(%x: !three) -> !low {
    %0 = fhe.relinearize %x : !three -> !two
    %1 = fhe.rescale %0 : !two -> !low
    return %1 : !low
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 10.0>
!product = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257], p = [769], levels = [1],
    digits = [1], scales = [10.0], insecure = true>} {
  // Six diagonals need two baby steps and one giant step. Baby steps stay over both primes.
  // CHECK: material.declare @key.rotate.1 :
  // CHECK-NEXT: material.declare @key.rotate.2 :
  // CHECK-NEXT: material.declare @key.rotate.3 :
  // CHECK-NEXT: material.declare @plaintext.0 : tensor<12x64xi64>
  // CHECK-NEXT: func.func @baby_and_giant_steps
  // CHECK: fhe.encode %{{.*}} {primes = array<i64: 257, 769>, scale = 1.000000e+01 : f64}
  func.func @baby_and_giant_steps(%x: !ct) -> !product {
    %p = arith.constant dense<0.5> : tensor<6x8xf64>
    %0 = fhe.linear_transform %x, %p {targets = array<i64: 0, 0, 0, 0, 0, 0>, sources = array<i64: 0, 0, 0, 0, 0, 0>,
        shifts = array<i64: 0, 1, 2, 3, 4, 5>, baby = 3} : (!ct, tensor<6x8xf64>) -> !product
    return %0 : !product
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 10.0>
!product = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257], p = [769], levels = [1],
    digits = [1], scales = [10.0], insecure = true>} {
  // Horner's rule would rotate by 2 twice. Parallel giant steps each take a key.
  // CHECK: material.declare @key.rotate.1 :
  // CHECK-NEXT: material.declare @key.rotate.2 :
  // CHECK-NEXT: material.declare @key.rotate.4 :
  // CHECK: func.func @parallel_giant_steps
  func.func @parallel_giant_steps(%x: !ct) -> !product {
    %p = arith.constant dense<0.5> : tensor<6x8xf64>
    %0 = fhe.linear_transform %x, %p {targets = array<i64: 0, 0, 0, 0, 0, 0>, sources = array<i64: 0, 0, 0, 0, 0, 0>,
        shifts = array<i64: 0, 1, 2, 3, 4, 5>, baby = 2, parallel} : (!ct, tensor<6x8xf64>) -> !product
    return %0 : !product
  }
}
