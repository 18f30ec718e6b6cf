// DEFINE: %{select} = fhelium-opt %s --fhe-place-levels --fhe-select-parameters

// RUN: %{select} | FileCheck %s
// CHECK: #fhe.parameters<log_n = {{1[2-7]}}, q = [{{[0-9, ]+}}], p = [{{[0-9, ]+}}],
// CHECK-SAME: levels = [{{[0-9]+, [0-9]+}}], digits = [{{[0-9, ]+}}], scales = [{{[^,]+, [^,]+}}]>

// The choice meets the tolerance that it was made for. A tight one needs levels of several primes.
// RUN: %{select}=tolerance=1e-12 --fhe-assign-scales=tolerance=1e-12 | FileCheck %s --check-prefix=TIGHT
// TIGHT: levels = [{{[2-9], [2-9]}}]

// RUN: %{select}='log-n=6 insecure' | FileCheck %s --check-prefix=INSECURE
// INSECURE: #fhe.parameters<log_n = 6, {{.*}}, insecure = true>

// Parameters that are there stay.
// RUN: %{select}=log-n=15 --fhe-select-parameters | FileCheck %s --check-prefix=KEPT
// KEPT: #fhe.parameters<log_n = 15,

// Primes of 45, 35 and 48 bits have 14, 11 and 15 digits.
// RUN: %{select}='log-n=14 q-bits=45,35 p-bits=48,48' | FileCheck %s --check-prefix=FIXED
// FIXED: #fhe.parameters<log_n = 14, q = [{{[0-9]{14}, [0-9]{11}[]]}}, p = [{{[0-9]{15}, [0-9]{15}[]]}},

// RUN: not fhelium-opt %s --fhe-select-parameters 2>&1 | FileCheck %s --check-prefix=UNPLACED
// UNPLACED: error: run --fhe-place-levels first

// RUN: not %{select}=tolerance=0 2>&1 | FileCheck %s --check-prefix=TOLERANCE
// RUN: not %{select}=tolerance=1 2>&1 | FileCheck %s --check-prefix=TOLERANCE
// TOLERANCE: error: the tolerance must lie between 0 and 1

// RUN: not %{select}=tolerance=1e-20 2>&1 | FileCheck %s --check-prefix=DOUBLE
// DOUBLE: error: a tolerance of 1e-20 needs this value to more than double precision

// RUN: not %{select}=log-n=11 2>&1 | FileCheck %s --check-prefix=RING
// RING: error: log_n must be from 12 to 17 for 8 slots and 128-bit security, not 11

// RUN: not %{select}=q-bits=50,40,40 2>&1 | FileCheck %s --check-prefix=LENGTH
// LENGTH: error: q-bits has 3 entries, but the levels were placed for 2

// RUN: not %{select}='log-n=14 q-bits=50,10' 2>&1 | FileCheck %s --check-prefix=TINY
// TINY: error: no parameters fit this program, of 1 level(s), at tolerance 0.001: q_bits asks for primes that are too small

// RUN: not %{select}='log-n=12 q-bits=50,45 p-bits=50' 2>&1 | FileCheck %s --check-prefix=SECURITY
// SECURITY: error: no parameters fit {{.*}} 128-bit security allows 106 in all at log_n = 12

// RUN: not %{select}='log-n=14 q-bits=50,30 tolerance=1e-9' 2>&1 | FileCheck %s --check-prefix=NOISE
// NOISE: error: no parameters fit {{.*}} times what the tolerance allows

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @main(%x: !ct) -> !ct {
  %0 = fhe.mul %x, %x : (!ct, !ct) -> !ct
  return %0 : !ct
}
