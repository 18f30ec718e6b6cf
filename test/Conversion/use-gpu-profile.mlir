// RUN: fhelium-opt %s --split-input-file --fhelium-use-gpu-profile --mlir-print-local-scope | FileCheck %s

// CHECK: module @plain
// CHECK-SAME: fhe.profile = #fhe.profile<{{[^>]*}}launch = 3
// CHECK-SAME: rns.profile = [#rns.timing<
module @plain {}

// -----

// A module's own profile stays.
// CHECK: module @tuned
// CHECK-SAME: fhe.profile = #fhe.profile<ntt = 7{{[^,]*}}, term = {{[^,]*}}, sum = {{[^,]*}}, stream = {{[^,]*}}>,
module @tuned attributes {fhe.profile = #fhe.profile<ntt = 7.0, term = 1.0, sum = 1.0, stream = 1.0>} {}
