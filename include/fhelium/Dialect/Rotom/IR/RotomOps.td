//===- RotomOps.td - Ops on packed tensors -----------------*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_IR_ROTOMOPS_TD
#define FHELIUM_DIALECT_ROTOM_IR_ROTOMOPS_TD

include "fhelium/Dialect/Rotom/IR/RotomAttrs.td"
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

def Rotom_ConvertLayoutOp : Rotom_Op<"convert_layout",
    [AllShapesMatch<["source", "result"]>]> {
  let summary = "Moves a packed tensor to another layout";
  let arguments = (ins Rotom_PackedTensor:$source);
  let results = (outs Rotom_PackedTensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
  let hasVerifier = 1;
  let hasFolder = 1;
  let extraClassDeclaration = [{
    LinearMap getLinearMap();
  }];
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
    rotated right by its giant step, shift - shift mod `baby`, as
    `fhe.linear_transform` expects. The cleartext evaluator runs this op when
    materials are prepared.
  }];
  let arguments = (ins Optional<Rotom_ClearTensor>:$weight,
                       TypeAttrOf<Rotom_PackedTensor>:$source_type,
                       TypeAttrOf<Rotom_PackedTensor>:$target_type,
                       AffineMapAttr:$source_map,
                       OptionalAttr<AffineMapAttr>:$weight_map,
                       DenseI64ArrayAttr:$reduction,
                       ConfinedAttr<I64Attr, [IntPositive]>:$baby);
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
