//===- RotomOps.td - Ops on packed tensors -----------------*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_IR_ROTOMOPS_TD
#define FHELIUM_DIALECT_ROTOM_IR_ROTOMOPS_TD

include "fhelium/Dialect/Rotom/IR/RotomAttrs.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Rotom_Tensor : StaticShapeTensorOf<[F64]>;
def Rotom_PackedTensor : ConfinedType<Rotom_Tensor,
    [CPred<"::fhelium::rotom::getLayout($_self)">],
    "f64 tensor with a #rotom.layout", "::mlir::RankedTensorType">;
def Rotom_ClearTensor : ConfinedType<Rotom_Tensor,
    [CPred<"!::fhelium::rotom::getLayout($_self)">],
    "f64 tensor without a layout", "::mlir::RankedTensorType">;
def Rotom_Gain : Attr<
    CPred<"::llvm::isa<::fhelium::material::GainAttr>($_self)">,
    "a #material.gain"> {
  let storageType = "::fhelium::material::GainAttr";
  let returnType = storageType;
  let convertFromStorage = "$_self";
}

def Rotom_Range : Attr<
    CPred<"::llvm::isa<::fhelium::material::RangeAttr>($_self)">,
    "a #material.range"> {
  let storageType = "::fhelium::material::RangeAttr";
  let returnType = storageType;
  let convertFromStorage = "$_self";
}

class Rotom_Op<string mnemonic, list<Trait> traits = []>
    : Op<Rotom_Dialect, mnemonic, !listconcat(traits, [Pure])>;

def Rotom_LinearOp : Rotom_Op<"linear"> {
  let summary = "A linear map with public coefficients";
  let description = [{
    With i ranging over the result's indices and k over `reduction`,

        result[i] = sum over k of weight[weight_map(i, k)] * source[source_map(i, k)]

    Without a weight, every coefficient is 1. An index outside its tensor reads
    zero. Matrix products, sums, rolls, broadcasts, transposes and reshapes are
    all this op, so they compose, and one lowering serves them all.

    Before layout assignment no type has a layout. After it, a secret source and
    its result both have one.

    ```mlir
    %y = rotom.linear %x at affine_map<(i, k) -> (k)>
           times %w at affine_map<(i, k) -> (i, k)> : tensor<10x784xf64>
           over [784] : tensor<784xf64> -> tensor<10xf64>
    ```
  }];
  let arguments = (ins Rotom_Tensor:$source, AffineMapAttr:$source_map,
                       Optional<Rotom_ClearTensor>:$weight,
                       OptionalAttr<AffineMapAttr>:$weight_map,
                       DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$reduction,
                       OptionalAttr<Rotom_Gain>:$gain);
  let results = (outs Rotom_Tensor:$result);
  let assemblyFormat = [{
    $source `at` $source_map
    (`times` $weight^ `at` $weight_map `:` type($weight))?
    (`over` $reduction^)? attr-dict `:` type($source) `->` type($result)
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
  let extraClassDeclaration = [{
    /// Whether each result element is a copy of one source element.
    bool isGather() { return !getWeight() && getReduction().empty(); }
    LinearMap getLinearMap();
  }];
}

def Rotom_MatmulOp : Rotom_Op<"matmul"> {
  let summary = "A contraction, with the layouts of its plan";
  let description = [{
    As `rotom.linear`, with `lhs` for the source and `rhs` for the weight. Each
    axis of an operand is one loop, or has size 1. `lhs` is secret.

    If `rhs` is secret too, the operands' layouts must be aligned, and `compute`
    is the layout of the iteration space that they share.

    If it is public, it is packed by diagonals when it is encoded. `lhs` is then
    never rolled: it keeps the placement `bsgs_source`, from which `bsgs_baby`
    baby steps, `bsgs_stride` apart, rotate it. The giant steps fold into the
    encoded weights.

    ```mlir
    %c = rotom.matmul %a at affine_map<(i, j, k) -> (i, k)>
           times %b at affine_map<(i, j, k) -> (k, j)> : tensor<8x4xf64>
           over [8] : tensor<2x8xf64> -> tensor<2x4xf64>
    ```
  }];
  let arguments = (ins Rotom_Tensor:$lhs, AffineMapAttr:$lhs_map,
                       Rotom_Tensor:$rhs, AffineMapAttr:$rhs_map,
                       DenseI64ArrayAttr:$reduction,
                       OptionalAttr<Rotom_LayoutAttr>:$compute,
                       OptionalAttr<Rotom_LayoutAttr>:$bsgs_source,
                       OptionalAttr<I64Attr>:$bsgs_baby,
                       DefaultValuedAttr<I64Attr, "1">:$bsgs_stride,
                       OptionalAttr<Rotom_Gain>:$gain);
  let results = (outs Rotom_Tensor:$result);
  let assemblyFormat = [{
    $lhs `at` $lhs_map `times` $rhs `at` $rhs_map `:` type($rhs)
    `over` $reduction attr-dict `:` type($lhs) `->` type($result)
  }];
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
  let extraClassDeclaration = [{
    LinearMap getLinearMap();
  }];
}

class Rotom_SameTypeOp<string mnemonic, list<Trait> traits = []>
    : Rotom_Op<mnemonic, !listconcat(traits, [AllTypesMatch<["source", "result"]>])> {
  let results = (outs Rotom_Tensor:$result);
}

def Rotom_FunctionOp : Rotom_SameTypeOp<"function", [IsolatedFromAbove]> {
  let summary = "A function of one number, applied to every element";
  let description = [{
    The body is scalar `arith` and `math` on f64. `domain` is what the source says
    of the operand, and `accuracy` an absolute error that must not be exceeded.

    Three attributes are facts. `observed` is the range of the operand on the
    examples, and `samples` their number if they are a calibration. `sensitivity` is
    the error of the results, relative to their magnitudes, for each unit of error
    here.

    `--rotom-approximate` adds a `fit` and the polynomial, of `rotom.chebyshev`,
    sums and products. The operand is then scaled: -1 stands for the fit's `low`,
    and 1 for its `high`. The polynomial takes it so, and the body unscaled.
    `corners` are the scaled places where the polynomial turns sharply.

    ```mlir
    %y = rotom.function %x : tensor<8xf64> {
    ^bb0(%a: f64):
      %t = math.tanh %a : f64
      rotom.yield %t
    }
    ```
  }];
  let arguments = (ins Rotom_Tensor:$source, OptionalAttr<Rotom_Range>:$domain,
                       OptionalAttr<F64Attr>:$accuracy,
                       OptionalAttr<Rotom_Range>:$observed,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntPositive]>>:$samples,
                       OptionalAttr<F64Attr>:$sensitivity,
                       OptionalAttr<Rotom_FitAttr>:$fit,
                       DefaultValuedOptionalAttr<DenseF64ArrayAttr, "{}">:$corners);
  let regions = (region SizedRegion<1>:$body, MaxSizedRegion<1>:$polynomial);
  let builders = [OpBuilder<(ins "::mlir::Value":$source), [{
    build($_builder, $_state, source.getType(), ::mlir::ValueRange(source));
  }]>];
  let assemblyFormat = [{
    $source `:` type($source) attr-dict-with-keyword $body (`as` $polynomial^)?
  }];
  let hasRegionVerifier = 1;
}

def Rotom_ChebyshevOp : Rotom_Op<"chebyshev", [HasParent<"FunctionOp">]> {
  let summary = "The sum of coefficients[k] * T_k(source), for one number";
  let arguments = (ins F64:$source, DenseF64ArrayAttr:$coefficients);
  let results = (outs F64:$result);
  let assemblyFormat = "$source $coefficients attr-dict";
  let hasVerifier = 1;
}

def Rotom_YieldOp : Rotom_Op<"yield", [Terminator, HasParent<"FunctionOp">]> {
  let summary = "The value of a function, or of its polynomial";
  let arguments = (ins F64:$value);
  let assemblyFormat = "$value attr-dict";
}

def Rotom_AssumeOp : Rotom_SameTypeOp<"assume"> {
  let summary = "Gives a value the domain that the source claims for it";
  let description = [{
    The normal form of `domain_lower` and `domain_upper`. It changes nothing, and
    becomes the `domain` of the functions that read it.
  }];
  let arguments = (ins Rotom_Tensor:$source, Rotom_Range:$domain);
  let assemblyFormat = "$source `in` $domain attr-dict `for` type($source)";
}

def Rotom_SoftmaxOp : Rotom_SameTypeOp<"softmax"> {
  let summary = "Softmax along one axis, or its logarithm";
  let description = [{
    `observed` and `samples` are as for `rotom.function`, but of each element's
    distance from the mean along the axis.
  }];
  let arguments = (ins Rotom_Tensor:$source, I64Attr:$axis, UnitAttr:$logarithm,
                       OptionalAttr<Rotom_Range>:$observed,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntPositive]>>:$samples);
  let builders = [OpBuilder<(ins "::mlir::Value":$source, "int64_t":$axis,
                                 "bool":$logarithm), [{
    build($_builder, $_state, source.getType(), source, axis, logarithm, nullptr, nullptr);
  }]>];
  let assemblyFormat = "$source `axis` $axis attr-dict `:` type($source)";
  let hasVerifier = 1;
}

class Rotom_MoveOp<string mnemonic>
    : Rotom_Op<mnemonic, [AllShapesMatch<["source", "result"]>]> {
  let arguments = (ins Rotom_PackedTensor:$source);
  let results = (outs Rotom_PackedTensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
  let hasVerifier = 1;
}

def Rotom_ConvertLayoutOp : Rotom_MoveOp<"convert_layout"> {
  let summary = "Moves a packed tensor to another layout";
  let hasFolder = 1;
}

def Rotom_ApplyRollOp : Rotom_MoveOp<"apply_roll"> {
  let summary = "Changes the rolls of a packed tensor, and keeps its pieces";
  let description = [{
    Pieces may trade places, as in a sum roll, and replication may come and go.
    Anything else is a `rotom.convert_layout`.
  }];
}

def Rotom_PinOp : Rotom_Op<"pin", [AllTypesMatch<["source", "result"]>]> {
  let summary = "Asks for a value in one layout";
  let description = [{
    The normal form of the attribute `rotom.layout` on an op or a function result.
    Layout assignment removes it. It converts where the neighbours want another
    layout, and repacks public data for free.
  }];
  let arguments = (ins Rotom_Tensor:$source, Rotom_LayoutAttr:$layout);
  let results = (outs Rotom_Tensor:$result);
  let assemblyFormat = "$source `:` type($source) `in` qualified($layout) attr-dict";
  let hasVerifier = 1;
}

def Rotom_PackOp : Rotom_Op<"pack", [AllShapesMatch<["source", "result"]>]> {
  let summary = "Packs public data, for free, in the layout that its user wants";
  let arguments = (ins Rotom_ClearTensor:$source);
  let results = (outs Rotom_PackedTensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

def Rotom_SlotsOp : Rotom_Op<"slots"> {
  let summary = "The slot contents of a public tensor under a layout";
  let description = [{
    One row per ciphertext, cut to the layout's period. The cleartext evaluator
    runs this op when materials are prepared.
  }];
  let arguments = (ins Rotom_ClearTensor:$source, Rotom_LayoutAttr:$layout);
  let results = (outs Rotom_ClearTensor:$result);
  let assemblyFormat = [{
    $source `:` type($source) `in` qualified($layout) attr-dict `->` type($result)
  }];
  let hasVerifier = 1;
}

def Rotom_DiagonalsOp : Rotom_Op<"diagonals"> {
  let summary = "The coefficients of a linear map between two layouts";
  let description = [{
    One row per diagonal of the `rotom.linear` that the attributes describe,
    ordered by target ciphertext, source ciphertext and shift. Each row is
    rotated right by its giant step, as an `fhe.linear_transform` of the same
    `baby` and `stride` expects. The cleartext evaluator runs this op when
    materials are prepared.
  }];
  let arguments = (ins Optional<Rotom_ClearTensor>:$weight,
                       TypeAttrOf<Rotom_PackedTensor>:$source_type,
                       TypeAttrOf<Rotom_PackedTensor>:$target_type,
                       AffineMapAttr:$source_map,
                       OptionalAttr<AffineMapAttr>:$weight_map,
                       DenseI64ArrayAttr:$reduction,
                       I64Attr:$baby, DefaultValuedAttr<I64Attr, "1">:$stride);
  let results = (outs Rotom_ClearTensor:$result);
  let assemblyFormat = [{
    ($weight^ `:` type($weight))? attr-dict `->` type($result)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    LinearMap getLinearMap();
  }];
}

#endif // FHELIUM_DIALECT_ROTOM_IR_ROTOMOPS_TD
