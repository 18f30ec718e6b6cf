//===- FHEOps.td - CKKS operations -------------------------*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_FHE_IR_FHEOPS_TD
#define FHELIUM_DIALECT_FHE_IR_FHEOPS_TD

include "fhelium/Dialect/FHE/IR/FHEAttrs.td"
include "fhelium/Dialect/Material/IR/MaterialInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// Public slot values: [rows, period]. Each row repeats to fill the slots.
def FHE_Slots : ConfinedType<StaticShapeTensorOf<[F64]>, [HasAnyRankOfPred<[2]>],
    "f64 tensor of rank 2", "::mlir::RankedTensorType">;
def FHE_Gain : Attr<
    CPred<"::llvm::isa<::fhelium::material::GainAttr>($_self)">,
    "a #material.gain"> {
  let storageType = "::fhelium::material::GainAttr";
  let returnType = storageType;
  let convertFromStorage = "$_self";
}

class FHE_Op<string mnemonic, list<Trait> traits = []>
    : AssignableOp<FHE_Dialect, mnemonic, traits> {
  let results = (outs FHE_Ciphertext:$result);
  let hasVerifier = 1;
}

// An op whose result has the type of its input.
class FHE_SameTypeOp<string mnemonic, list<Trait> traits = []>
    : FHE_Op<mnemonic, !listconcat(traits, [AllTypesMatch<["input", "result"]>])>;

class FHE_UnaryOp<string mnemonic> : FHE_Op<mnemonic> {
  let arguments = (ins FHE_Ciphertext:$input);
  let assemblyFormat = [{
    $input attr-dict `:` qualified(type($input)) `->` qualified(type($result))
  }];
}

// The same for an op that transforms limbs, and so reads tables.
class FHE_WholeOp<string mnemonic> : FHE_Op<mnemonic, [MaterialUser]> {
  let arguments = !con((ins FHE_Ciphertext:$input), NamedMaterials);
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$input), [{
    build($_builder, $_state, type, input, ::mlir::ValueRange(), nullptr);
  }]>];
  let assemblyFormat = !strconcat("$input", WithMaterials,
      "attr-dict `:` qualified(type($input)) `->` qualified(type($result))");
}

class FHE_BinaryOp<string mnemonic, list<Trait> traits = []>
    : FHE_Op<mnemonic, traits> {
  let arguments = (ins FHE_Ciphertext:$lhs, FHE_Ciphertext:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` functional-type(operands, results)";
  let hasCanonicalizeMethod = 1;
}

def FHE_ZeroOp : FHE_Op<"zero"> {
  let summary = "Zeros, as a ciphertext that hides nothing";
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
  let hasVerifier = 0;
}

def FHE_AddOp : FHE_BinaryOp<"add", [Commutative]> {
  let summary = "Slot-wise sum of values at one level and scale";
}

def FHE_SubOp : FHE_BinaryOp<"sub"> {
  let summary = "Slot-wise difference of values at one level and scale";
}

def FHE_MulOp : FHE_BinaryOp<"mul", [Commutative]> {
  let summary = "Slot-wise product; scales multiply and a third part appears";
}

def FHE_DotOp : FHE_Op<"dot"> {
  let summary = "Sums of products of ciphertexts";
  let description = [{
    Term t adds `lhs[lhs_sources[t]] * rhs[rhs_sources[t]]` to result ciphertext
    `targets[t]`. Scales and parts are as for `fhe.mul`. Each gain is that of the
    map from one operand to the result when the other is all ones.
  }];
  let arguments = (ins FHE_Ciphertext:$lhs, FHE_Ciphertext:$rhs,
                       DenseI64ArrayAttr:$targets, DenseI64ArrayAttr:$lhs_sources,
                       DenseI64ArrayAttr:$rhs_sources,
                       FHE_Gain:$lhs_gain, FHE_Gain:$rhs_gain);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` functional-type(operands, results)";
}

def FHE_AddPlainOp : FHE_SameTypeOp<"add_plain"> {
  let summary = "Adds public slots, one row per ciphertext";
  let arguments = (ins FHE_Ciphertext:$input, FHE_Slots:$plain);
  let assemblyFormat = [{
    $input `,` $plain attr-dict `:` qualified(type($input)) `,` type($plain)
  }];
}

def FHE_MulPlainOp : FHE_Op<"mul_plain"> {
  let summary = "Multiplies by public slots, one row per ciphertext";
  let description = [{
    They are encoded at the ratio of the result's scale to the input's.
  }];
  let arguments = (ins FHE_Ciphertext:$input, FHE_Slots:$plain);
  let assemblyFormat = "$input `,` $plain attr-dict `:` functional-type(operands, results)";
}

def FHE_AddScalarOp : FHE_SameTypeOp<"add_scalar"> {
  let summary = "Adds one number to every slot";
  let arguments = (ins FHE_Ciphertext:$input, F64Attr:$value);
  let assemblyFormat = "$input `,` $value attr-dict `:` qualified(type($input))";
  let hasFolder = 1;
  let extraClassDeclaration = [{
    double getNumber() { return getValue().convertToDouble(); }
  }];
}

def FHE_MulScalarOp : FHE_Op<"mul_scalar"> {
  let summary = "Multiplies every slot by one number";
  let description = [{ An integer keeps the scale, and so costs no level. }];
  let arguments = (ins FHE_Ciphertext:$input, F64Attr:$value);
  let assemblyFormat = "$input `,` $value attr-dict `:` functional-type(operands, results)";
  let hasCanonicalizeMethod = 1;
  let extraClassDeclaration = [{
    double getNumber() { return getValue().convertToDouble(); }
    bool isInteger() { return getValue().isInteger(); }
  }];
}

def FHE_ConfineOp : FHE_SameTypeOp<"confine"> {
  let summary = "Promises that every slot lies in [-1, 1]";
  let description = [{
    It computes nothing. What follows from its result by slot-wise arithmetic with
    numbers is a polynomial on that interval, so the noise analysis reads its true
    sizes and slopes off a grid, which is finer around the `corners`. The input is
    expected to keep `slack` from the ends, and its noise is kept below that.
  }];
  let arguments = (ins FHE_Ciphertext:$input, F64Attr:$slack,
                       DefaultValuedOptionalAttr<DenseF64ArrayAttr, "{}">:$corners);
  let assemblyFormat = "$input `slack` $slack attr-dict `:` qualified(type($input))";
}

def FHE_ChebyshevOp : FHE_SameTypeOp<"chebyshev"> {
  let summary = "The sum of coefficients[k] * T_k(input), slot by slot";
  let description = [{
    `--fhe-expand-series` turns it into products and sums, before levels are
    placed. The input should follow from an `fhe.confine`.
  }];
  let arguments = (ins FHE_Ciphertext:$input, DenseF64ArrayAttr:$coefficients);
  let assemblyFormat = "$input $coefficients attr-dict `:` qualified(type($input))";
}

def FHE_RotateOp : FHE_SameTypeOp<"rotate", [MaterialUser]> {
  let summary = "Rotates left: slot i receives slot i + step";
  let description = [{
    Rotations of one value share its decomposition (they are hoisted).
  }];
  let arguments = !con((ins FHE_Ciphertext:$input, I64Attr:$step), NamedMaterials);
  let assemblyFormat = !strconcat("$input `by` $step", WithMaterials,
      "attr-dict `:` qualified(type($input))");
  let hasFolder = 1;
  let extraClassDeclaration = [{
    /// The step, in [0, slots).
    int64_t getLeftStep() { return getStep() % getType().getSlots(); }
  }];
}

def FHE_RotateSumOp : FHE_SameTypeOp<"rotate_sum", [MaterialUser]> {
  let summary = "Sums the rotations by 0, step, ..., (count - 1) * step";
  let description = [{
    `leftovers` says that some slots of the result hold partial sums that nothing
    wants. They count in the noise of the mask that later removes them.
  }];
  let arguments = !con((ins FHE_Ciphertext:$input,
      ConfinedAttr<I64Attr, [IntPositive]>:$count, I64Attr:$step,
      UnitAttr:$leftovers), NamedMaterials);
  let assemblyFormat = !strconcat("$input `count` $count `step` $step", WithMaterials,
      "attr-dict `:` qualified(type($input))");
  let hasFolder = 1;
}

def FHE_LinearTransformOp : FHE_Op<"linear_transform",
    [AttrSizedOperandSegments, MaterialUser]> {
  let summary = "A sum of rotated ciphertexts, each times public slots";
  let description = [{
    Term t adds to result ciphertext `targets[t]`

        rotate(coefficients[t] * rotate(input[sources[t]], b), g)

    where the baby step b is the one of 0, `stride`, ..., (`baby` - 1) * `stride`
    that leaves the giant step g = `shifts[t]` - b a multiple of `baby`. Equal baby
    steps are computed once and hoisted, and terms with equal giant steps are summed
    first. Without coefficients the op costs no level.

    Giant steps follow Horner's rule, and so share keys. With `parallel` none waits
    for another, which suits a GPU.

    If a `fhe.rotate_sum` of F terms completes the map, `gain` is that of the
    whole, divided by F for rows and by sqrt(F) for the spectral norm.
  }];
  let arguments = !con((ins FHE_Ciphertext:$input,
      Optional<FHE_Slots>:$coefficients, DenseI64ArrayAttr:$targets,
      DenseI64ArrayAttr:$sources, DenseI64ArrayAttr:$shifts, I64Attr:$baby,
      DefaultValuedAttr<I64Attr, "1">:$stride, OptionalAttr<FHE_Gain>:$gain,
      UnitAttr:$parallel), NamedMaterials);
  let assemblyFormat = !strconcat("$input (`,` $coefficients^)?", WithMaterials, [{
    attr-dict `:` `(` qualified(type($input)) (`,` type($coefficients)^)? `)`
    `->` qualified(type($result))
  }]);
  let hasCanonicalizeMethod = 1;
  let extraClassDeclaration = [{
    ::llvm::SmallVector<Diagonal> getDiagonals();
    Bsgs getSchedule() {
      Bsgs schedule(getBaby(), getStride());
      schedule.isParallel = getParallel();
      return schedule;
    }
  }];
}

def FHE_RelinearizeOp : FHE_WholeOp<"relinearize"> {
  let summary = "Turns three parts back into two";
}

def FHE_RescaleOp : FHE_WholeOp<"rescale"> {
  let summary = "Divides by the level's group of primes, and drops it";
}

def FHE_DropOp : FHE_UnaryOp<"drop"> {
  let summary = "Moves to a lower level at the same scale, for free";
  let hasFolder = 1;
}

def FHE_UpscaleOp : FHE_UnaryOp<"upscale"> {
  let summary = "Raises the scale to that of a product at the same level";
}

def FHE_EncodeOp : Op<FHE_Dialect, "encode",
    [MaterialUser, DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Encodes public slots as polynomials in evaluation form";
  let description = [{
    The result's rows are [row, prime]. Slots with a short period give a
    polynomial whose evaluations repeat, and each is stored once. The cleartext
    evaluator runs this op when materials are prepared.

    Coefficients round to nearest or, with `stochastic`, at random and without
    bias. The op then advances its `rounding` state, which is an effect: it is
    never merged or dropped, and runs again on every call.
  }];
  let arguments = !con((ins FHE_Slots:$plain, F64Attr:$scale,
      DenseI64ArrayAttr:$primes, UnitAttr:$stochastic), NamedMaterials);
  let results = (outs StaticShapeTensorOf<[I64]>:$result);
  let assemblyFormat = !strconcat("$plain", WithMaterials,
      "attr-dict `:` type($plain) `->` type($result)");
  let hasVerifier = 1;
}

#endif // FHELIUM_DIALECT_FHE_IR_FHEOPS_TD
