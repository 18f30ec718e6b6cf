//===- RNSAttrs.td - The rns dialect, its type and attributes -*- tablegen -*-//

#ifndef FHELIUM_DIALECT_RNS_IR_RNSATTRS_TD
#define FHELIUM_DIALECT_RNS_IR_RNSATTRS_TD

include "fhelium/Support/Parameters.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def RNS_Dialect : Dialect {
  let name = "rns";
  let cppNamespace = "::fhelium::rns";
  let summary = "Polynomials as residues modulo word-sized primes";
  let description = [{
    Arithmetic in Z[X] / (X^N + 1), one limb per prime, and the launch plan that
    it compiles to. Nothing here knows of encryption.
  }];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let dependentDialects = ["::fhelium::material::MaterialDialect"];
}

def RNS_Domain : I32Enum<"Domain", "how a polynomial is given", [
    I32EnumCase<"Coefficients", 0, "coeff">,
    I32EnumCase<"Evaluations", 1, "eval">]> {
  let cppNamespace = RNS_Dialect.cppNamespace;
}

def RNS_TwiddleEncoding : I32Enum<"TwiddleEncoding", "how a twiddle is stored", [
    I32EnumCase<"Centered", 0, "centered">,
    I32EnumCase<"Quotient", 1, "quotient">]> {
  let cppNamespace = RNS_Dialect.cppNamespace;
}

def RNS_Poly : TypeDef<RNS_Dialect, "Poly"> {
  let mnemonic = "poly";
  let summary = "A polynomial with one limb per prime";
  let description = [{
    In the `eval` domain, position i of a limb holds the value at
    psi^(2 * bitreverse(i) + 1). Here psi = g^((p - 1) / 2N), and g is the least
    quadratic non-residue modulo the prime p.

    ```mlir
    !rns.poly<64, eval, [257, 641]>
    ```
  }];
  let parameters = (ins "int64_t":$degree, EnumParameter<RNS_Domain>:$domain,
                        ListParameter<"int64_t">:$primes);
  let assemblyFormat = "`<` $degree `,` $domain `,` $primes `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    PolyType withPrimes(::llvm::ArrayRef<int64_t> primes) const {
      return get(getContext(), getDegree(), getDomain(), primes);
    }
    PolyType withDomain(Domain domain) const {
      return get(getContext(), getDegree(), domain, getPrimes());
    }
  }];
}

class RNS_Attr<string name, string attrMnemonic> : AttrDef<RNS_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

def RNS_TwiddlesAttr : RNS_Attr<"Twiddles", "twiddles"> {
  let summary = "Describes an NTT table of [prime, N] words";
  let description = [{
    Word i stands for w = psi^bitreverse(i), or for its inverse. `centered`
    stores the bits of the double nearest zero that is congruent to w, and
    `quotient` stores floor(w * 2^52 / p).
  }];
  let parameters = (ins EnumParameter<RNS_TwiddleEncoding>:$encoding,
                        "bool":$inverse, ListParameter<"int64_t">:$primes);
}

def RNS_PermutationAttr : RNS_Attr<"Permutation", "permutation"> {
  let summary = "Describes an automorphism's table of [1, N] 32-bit positions";
  let description = [{
    Entry i is the position that X -> X^galois moves to position i.
  }];
  let parameters = (ins "int64_t":$galois);
}

#endif // FHELIUM_DIALECT_RNS_IR_RNSATTRS_TD
