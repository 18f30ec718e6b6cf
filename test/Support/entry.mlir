// RUN: fhelium-opt %s --split-input-file --fhelium-to-llvm --verify-diagnostics

// expected-error @+1 {{cannot tell which function to compile: keep one public function, or name it @main}}
module {
  func.func private @helper(f32) -> f32
}

// -----

// expected-error @+1 {{cannot tell which function to compile}}
module {
  func.func @first(%x: f32 {secret.secret}) -> f32 {
    return %x : f32
  }
  func.func @second(%x: f32 {secret.secret}) -> f32 {
    return %x : f32
  }
}

// -----

// expected-error @+1 {{branches are not supported: write @jump as one block that ends in a return}}
func.func @jump(%x: f32 {secret.secret}) -> f32 {
  cf.br ^next
^next:
  return %x : f32
}
