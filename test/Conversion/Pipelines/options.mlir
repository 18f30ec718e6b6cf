// The ring may be larger than the slots need.
// RUN: fhelium-opt %s --fhelium-to-fhe=slots=8 | FileCheck %s --check-prefix=SLOTS
// SLOTS: !fhe.ciphertext<count = 1, slots = 8,
// SLOTS: #fhe.parameters<log_n = {{1[2-7]}},

// RUN: fhelium-opt %s --fhelium-to-fhe='log-n=7 insecure' | FileCheck %s --check-prefix=RING
// RING: !fhe.ciphertext<count = 1, slots = 64,
// RING: #fhe.parameters<log_n = 7, {{.*}} insecure = true>

// Without a range, the input lies in [-1, 1], and so does its square.
// RUN: fhelium-opt %s --fhelium-to-fhe=tolerance=1e-7 | FileCheck %s --check-prefix=TOLERANCE
// TOLERANCE: #fhe.precision<allowed = {{1.000000e-07|9.9999999999999995E-8}}, {{.*}} bound = 1.000000e+00,

// The input arrives at the top of a fixed chain, and the result keeps three of its four primes.
// RUN: fhelium-opt %s --fhelium-to-rns='log-n=14 q-bits=50,40,40,40 p-bits=50' | FileCheck %s --check-prefix=CHAIN
// CHAIN: #fhe.parameters<log_n = 14, {{.*}} p = [{{[0-9]+}}], levels = [1, 1, 1, 1],
// CHAIN: func.func @main(%arg0: tensor<8x16384xi64>) -> tensor<6x16384xi64>

// RUN: not fhelium-opt %s --fhelium-to-rotom=slots=12 2>&1 | FileCheck %s --check-prefix=BAD-SLOTS -DN=12
// RUN: not fhelium-opt %s --fhelium-to-rotom=slots=1 2>&1 | FileCheck %s --check-prefix=BAD-SLOTS -DN=1
// RUN: not fhelium-opt %s --fhelium-to-rotom=slots=131072 2>&1 | FileCheck %s --check-prefix=BAD-SLOTS -DN=131072
// BAD-SLOTS: error: slots must be a power of two from 2 to 65536, not [[N]]

// RUN: not fhelium-opt %s --fhelium-to-fhe=log-n=7 2>&1 | FileCheck %s --check-prefix=INSECURE
// INSECURE: error: log_n must be from 12 to 17 for 64 slots and 128-bit security, not 7

// When no ring works, the search reports one reason.
// RUN: not fhelium-opt %s --fhelium-to-rotom=q-bits=50 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: error: the program needs 1 level(s), but the chain has 0 above its base
// SHORT-NOT: error:

func.func @main(%x: tensor<4xf32> {secret.secret}) -> tensor<4xf32> {
  %0 = arith.mulf %x, %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}
