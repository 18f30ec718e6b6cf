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
  let hasOperationAttrVerify = 1;
  let dependentDialects = ["::fhelium::material::MaterialDialect"];
}

def RNS_Domain : I32Enum<"Domain", "how a polynomial is given", [
    I32EnumCase<"Coefficients", 0, "coeff">,
    I32EnumCase<"Evaluations", 1, "eval">]> {
  let cppNamespace = RNS_Dialect.cppNamespace;
}

def RNS_NttFamily : I32Enum<"NttFamily", "an NTT algorithm and its tables", [
    I32EnumCase<"Prepared", 0, "prepared">,
    I32EnumCase<"Compact", 1, "compact">,
    I32EnumCase<"Radix", 2, "radix">,
    I32EnumCase<"Indexed", 3, "indexed">]> {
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
  let genVerifyDecl = 1;
}

def RNS_ScheduleAttr : RNS_Attr<"Schedule", "schedule"> {
  let summary = "The NTT family that an op runs, with its width";
  let description = [{
    Goes under the name `rns.schedule`, on a transform or on an `fhe` op that
    contains some. All families give the same bits.

    | Family | Width | Tables |
    |---|---|---|
    | `prepared` | Groups of 4, 8 or 16 | `twiddles` [limb, 2, N] |
    | `compact` | Groups of 4, 8 or 16 | `twiddles` [limb, N] |
    | `radix` | Radix 4, 8 or 16 | `outer_twiddles` [limb, N - 1], `radix_root_powers` [limb, radix] |
    | `indexed` | 2 | `even_indices`, `odd_indices` [stage, N / 2], `twiddles` [limb, stage, N / 2] |

    Operand names begin with `forward_` or `inverse_`. Without a width, this is a
    constraint that `--select-ntt-implementations` completes.
  }];
  let parameters = (ins EnumParameter<RNS_NttFamily>:$family,
                        OptionalParameter<"std::optional<int64_t>">:$width);
  let extraClassDeclaration = [{
    /// Every complete schedule.
    static ::std::vector<ScheduleAttr> getAll(::mlir::MLIRContext *context);
    /// A strict radix needs a whole number of digits.
    bool fits(int64_t degree) const;
  }];
}

def RNS_TimingAttr : RNS_Attr<"Timing", "timing"> {
  let summary = "How fast a machine runs one schedule in one ring";
  let description = [{
    A list of these goes on the module under the name `rns.profile`, in place of
    the built-in one. `time` is in nanoseconds per word and stage.
  }];
  let parameters = (ins EnumParameter<RNS_NttFamily>:$family, "int64_t":$width,
                        "int64_t":$log_n, RealParameter:$time);
}

def RNS_ParametersAttr : RNS_Attr<"Parameters", "parameters"> {
  let summary = "Describes the RNS parameters: [5, limb], one column to a prime";
  let description = [{
    With R = 2^52, the rows are p, R mod p, R^2 mod p, R^-1 mod p and -p^-1 mod R.
    The rows of NTT tables follow these columns.
  }];
  let parameters = (ins "int64_t":$log_n, ListParameter<"int64_t">:$primes);
}

def RNS_NttTableAttr : RNS_Attr<"NttTable", "ntt_table"> {
  let summary = "Describes one table of an NTT family";
  let description = [{
    `field` is the operand's name. Only strict radices have a `radix`: the group
    widths of the other families share their tables.
  }];
  let parameters = (ins EnumParameter<RNS_NttFamily>:$family,
      StringRefParameter<>:$field,
      OptionalParameter<"std::optional<int64_t>">:$radix, "int64_t":$log_n,
      ListParameter<"int64_t">:$primes);
}

def RNS_ConversionAttr : RNS_Attr<"Conversion", "conversion"> {
  let summary = "Describes the factors of a ModUp or a ModDown: [entry, 2]";
  let description = [{
    With Q the product of the `sources` q, the first entries are each source's
    factor times (Q/q)^-1 mod q. Then come, for each target and each source, the
    target's factor times Q/q, modulo the target. An entry is the bits of the
    double nearest zero that is congruent to it, and then its residue. A ModUp
    has no factors.
  }];
  let parameters = (ins ListParameter<"int64_t">:$sources,
      ListParameter<"int64_t">:$targets, ListParameter<"int64_t">:$factors);
}

def RNS_PermutationAttr : RNS_Attr<"Permutation", "permutation"> {
  let summary = "Describes an automorphism's table of [1, N] 32-bit positions";
  let description = [{
    Entry i is the position that X -> X^galois moves to position i.
  }];
  let parameters = (ins "int64_t":$log_n, "int64_t":$galois);
}

#endif // FHELIUM_DIALECT_RNS_IR_RNSATTRS_TD
