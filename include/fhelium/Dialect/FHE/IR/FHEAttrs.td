//===- FHEAttrs.td - The fhe dialect, its type and attributes -*- tablegen -*-//

#ifndef FHELIUM_DIALECT_FHE_IR_FHEATTRS_TD
#define FHELIUM_DIALECT_FHE_IR_FHEATTRS_TD

include "fhelium/Support/Parameters.td"
include "mlir/IR/OpBase.td"

def FHE_Dialect : Dialect {
  let name = "fhe";
  let cppNamespace = "::fhelium::fhe";
  let summary = "CKKS operations on ciphertexts";
  let description = [{
    A program starts as plain arithmetic on slots. `--fhe-place-levels` adds
    levels, rescales and relinearisations, `--fhe-select-parameters` chooses the
    ring, and `--fhe-assign-scales` completes the types.
  }];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let dependentDialects = ["::fhelium::material::MaterialDialect"];
}

def FHE_Ciphertext : TypeDef<FHE_Dialect, "Ciphertext"> {
  let mnemonic = "ciphertext";
  let summary = "One or more ciphertexts that are treated alike";
  let description = [{
    `count` ciphertexts of `slots` real numbers each. In a ring with more slots,
    the contents repeat. `level` counts the rescales that are left, the slots
    hold values times `scale`, and `parts` is 3 between a product and its
    relinearisation.

    ```mlir
    !fhe.ciphertext<count = 1, slots = 4096>
    !fhe.ciphertext<count = 1, slots = 4096, level = 2, scale = 1.0e12>
    ```
  }];
  let parameters = (ins "int64_t":$count, "int64_t":$slots,
      DefaultValuedParameter<"int64_t", "2">:$parts,
      OptionalParameter<"std::optional<int64_t>">:$level,
      DefaultValuedParameter<"::fhelium::Real", "::fhelium::Real(0)">:$scale);
  let builders = [TypeBuilder<(ins "int64_t":$count, "int64_t":$slots), [{
    return $_get($_ctxt, count, slots, 2, std::nullopt, Real(0));
  }]>];
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    bool hasScale() const { return getScale().value != 0; }
    CiphertextType withLevel(int64_t level, int64_t parts) const;
    CiphertextType withScale(double scale) const;
  }];
}

class FHE_Attr<string name, string attrMnemonic> : AttrDef<FHE_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

def FHE_ParametersAttr : FHE_Attr<"Parameters", "parameters"> {
  let summary = "The ring, the modulus chain and the shape of key switching";
  let description = [{
    Goes on the module under the name `fhe.parameters`.

    `q` lists the chain, base first, and `p` the special primes. `levels` and
    `digits` both cut `q` into consecutive groups, by their sizes: a rescale
    drops one group of `levels`, and a key switch decomposes by `digits`.
    `scales` gives the scale of a value that is rescaled into each level.
  }];
  let parameters = (ins "int64_t":$log_n,
      ListParameter<"int64_t">:$q, ListParameter<"int64_t">:$p,
      ListParameter<"int64_t">:$levels, ListParameter<"int64_t">:$digits,
      ListParameter<"::fhelium::Real">:$scales,
      DefaultValuedParameter<"bool", "false">:$insecure);
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    int64_t getDegree() const { return int64_t(1) << getLogN(); }
    Chain getChain() const;
  }];
}

def FHE_KeyAttr : FHE_Attr<"Key", "key"> {
  let summary = "Describes a key-switching key";
  let description = [{
    The key rotates left by `step` slots; without a step it relinearises. It
    serves ciphertexts up to `level`. Its rows are [digit, part, limb], with the
    limbs of that level followed by the special primes. One more row says which
    key it is and whose, so that every copy of the Tensor can be checked.
  }];
  let parameters = (ins OptionalParameter<"std::optional<int64_t>">:$step,
                        "int64_t":$level);
}

def FHE_CodecAttr : FHE_Attr<"Codec", "codec"> {
  let summary = "Describes a table that encodes `slots` slots";
  let description = [{
    `field` is "order", the slot of each FFT bin, or "twist", the real and
    imaginary parts of exp(i * pi * k / (2 * slots)) for k up to `slots` / 2.
  }];
  let parameters = (ins StringRefParameter<>:$field, "int64_t":$slots);
  let genVerifyDecl = 1;
}

def FHE_RoundingAttr : AttrDef<FHE_Dialect, "Rounding"> {
  let mnemonic = "rounding";
  let summary = "Describes the mutable state of stochastic rounding";
  let description = [{
    Five words: a 256-bit cipher key, and the number of draws so far.
  }];
}

def FHE_PrecisionAttr : FHE_Attr<"Precision", "precision"> {
  let summary = "What the client may expect of a result";
  let description = [{
    Goes on a function result under the name `fhe.precision`. `allowed` is the
    tolerance as an absolute error, and `noise` the 6-sigma estimate. `bound` is
    the largest magnitude that inputs in range can produce. Decryption reads
    `limbs` limbs and refuses magnitudes above `limit`. `approximation` is the part
    of `allowed` that is left to polynomials that stand in for other functions.
  }];
  let parameters = (ins RealParameter:$allowed, RealParameter:$noise,
      RealParameter:$bound, RealParameter:$limit, "int64_t":$limbs,
      DefaultValuedParameter<"::fhelium::Real", "::fhelium::Real(0)">:$approximation);
}

def FHE_GuardAttr : FHE_Attr<"Guard", "guard"> {
  let summary = "Marks a result as the operand of a polynomial, for the client to check";
  let description = [{
    Goes on a function result under the name `fhe.guard`, after all ordinary
    results. -1 stands for `low` and 1 for `high`. A slot beyond `reach` makes every
    result void. The noise is kept below `slack`.
  }];
  let parameters = (ins RealParameter:$low, RealParameter:$high,
      RealParameter:$reach, RealParameter:$slack);
  let genVerifyDecl = 1;
}

def FHE_ProfileAttr : FHE_Attr<"Profile", "profile"> {
  let summary = "How fast a machine runs the kernels";
  let description = [{
    Goes on the module under the name `fhe.profile`, in place of the built-in one.
    In nanoseconds per word: `ntt` for each of the log N stages of an NTT, `term`
    for a product in a sum, `sum` to reduce and store a sum, and `stream` to read
    a key or a plaintext from memory. `launch` is the nanoseconds that a GPU takes
    for each kernel that waits for another, and `transfer` those to send one bit.
  }];
  let parameters = (ins RealParameter:$ntt, RealParameter:$term,
                        RealParameter:$sum, RealParameter:$stream,
      DefaultValuedParameter<"::fhelium::Real", "::fhelium::Real(0)">:$launch,
      DefaultValuedParameter<"::fhelium::Real", "::fhelium::Real(10)">:$transfer);
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    bool hasLaunches() const { return getLaunch() > 0; }
  }];
}

def FHE_StatisticsAttr : FHE_Attr<"Statistics", "statistics"> {
  let summary = "Counts of executed operations, the estimated time and the tolerance";
  let description = [{ Goes on the module under the name `fhe.statistics`. }];
  let parameters = (ins "int64_t":$depth, "int64_t":$rotations,
      "int64_t":$relinearizations, "int64_t":$ct_ct_multiplies,
      "int64_t":$ct_pt_multiplies, RealParameter:$estimated_seconds,
      RealParameter:$tolerance);
}

#endif // FHELIUM_DIALECT_FHE_IR_FHEATTRS_TD
