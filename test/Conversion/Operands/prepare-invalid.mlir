// RUN: fhelium-opt %s --split-input-file --prepare-operation-operands --verify-diagnostics

func.func @number(%x: f64) {
  // expected-error @+1 {{can take over the fhe and rns ops that give a ciphertext or a polynomial, but not 'arith.negf'}}
  %0 = arith.negf %x {material.implementation = "mine", material.needs = []} : f64
  return
}

// -----

func.func @taken_over_twice() {
  // expected-error @+1 {{but not 'material.invoke'}}
  %0 = material.invoke "first" for "rns.select"() {settings = {}, signature = () -> (),
      material.implementation = "second", material.needs = []} : () -> !rns.poly<64, eval, [257]>
  return
}
