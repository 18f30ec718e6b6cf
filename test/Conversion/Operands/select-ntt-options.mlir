// DEFINE: %{select} = fhelium-opt %s --select-ntt-implementations

// The options constrain the ops that have no constraint of their own.
// RUN: %{select}=family=compact | FileCheck %s -DFAMILY=compact -DWIDTH=16
// RUN: %{select}="family=radix width=4" | FileCheck %s -DFAMILY=radix -DWIDTH=4
// CHECK: rns.ntt {{.*}}<family = [[FAMILY]], width = [[WIDTH]]>
// CHECK-NEXT: rns.intt {{.*}}<family = prepared, width = 16>

// RUN: not %{select}=family=fast 2>&1 | FileCheck %s --check-prefix=FAMILY
// FAMILY: error: the NTT family is prepared, compact, radix or indexed, not 'fast'
// RUN: not %{select}="family=compact width=2" 2>&1 | FileCheck %s --check-prefix=WIDTH
// WIDTH: error: the width of the compact family is one of 4, 8, 16, not 2
// RUN: not %{select}="family=radix width=16" 2>&1 | FileCheck %s --check-prefix=RADIX
// RADIX: error: #rns.schedule<family = radix, width = 16> needs log N to be a multiple of log2 of the radix

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>
func.func @main(%x: !coeff) -> !coeff {
  %0 = rns.ntt %x : !coeff -> !eval
  %1 = rns.intt %0 {rns.schedule = #rns.schedule<family = prepared>} : !eval -> !coeff
  return %1 : !coeff
}
