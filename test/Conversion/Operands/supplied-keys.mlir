// RUN: fhelium-opt %s --split-input-file --verify-diagnostics --convert-fhe-to-rns | FileCheck %s

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 100.0>
!key = tensor<5x64xi64>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257], p = [769], digits = [1], levels = [1], scales = [100.0], insecure = true>} {
  material.declare @first : !key as #fhe.key<step = 1, level = 0>
  material.declare @second : !key as #fhe.key<step = 1, level = 0>
  // CHECK-LABEL: @each_rotation_reads_its_own
  // CHECK: %[[FIRST:.*]] = material.ref @first
  // CHECK: rns.load %[[FIRST]]
  // CHECK: %[[SECOND:.*]] = material.ref @second
  // CHECK: rns.load %[[SECOND]]
  func.func @each_rotation_reads_its_own(%x: !ct) -> (!ct, !ct) {
    %first = material.ref @first : !key
    %second = material.ref @second : !key
    %0 = fhe.rotate %x by 1 with(key.rotate.1 = %first : !key) : !ct
    %1 = fhe.rotate %x by 1 with(key.rotate.1 = %second : !key) : !ct
    return %0, %1 : !ct, !ct
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 100.0>
!key = tensor<5x64xi64>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257], p = [769], digits = [1], levels = [1], scales = [100.0], insecure = true>} {
  material.declare @key : !key as #fhe.key<step = 1, level = 0>
  func.func @misspelt(%x: !ct) -> !ct {
    %key = material.ref @key : !key
    // expected-error @+1 {{'fhe.rotate' reads no operand called key; it reads key.rotate.1, parameters, forward_*, inverse_*}}
    %0 = fhe.rotate %x by 1 with(key = %key : !key) : !ct
    return %0 : !ct
  }
}
