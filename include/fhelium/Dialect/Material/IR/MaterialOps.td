//===- MaterialOps.td - The material dialect ---------------*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_MATERIAL_IR_MATERIALOPS_TD
#define FHELIUM_DIALECT_MATERIAL_IR_MATERIALOPS_TD

include "fhelium/Support/Parameters.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Material_Dialect : Dialect {
  let name = "material";
  let cppNamespace = "::fhelium::material";
  let summary = "Tensors that are bound at link time, and facts about data";
  let description = [{
    Weights, keys and tables stay out of the IR. A program names each by a
    symbol, and linking binds a live Tensor to it. What passes need to know of
    the data reaches them as facts: small typed attributes.
  }];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
}

class Material_Attr<string name, string attrMnemonic>
    : AttrDef<Material_Dialect, name> {
  let mnemonic = attrMnemonic;
  let genVerifyDecl = 1;
}

def Material_RangeAttr : Material_Attr<"Range", "range"> {
  let summary = "The interval that holds every element of an argument";
  let description = [{
    Goes under the name `material.range`. An argument without one is taken to
    lie in [-1, 1].
  }];
  let parameters = (ins RealParameter:$low, RealParameter:$high);
  let assemblyFormat = "`<` $low `,` $high `>`";
}

def Material_MagnitudeAttr : Material_Attr<"Magnitude", "magnitude"> {
  let summary = "The largest absolute value in a tensor";
  let description = [{
    Goes under the name `material.magnitude`, on an op, an argument or a
    result. For public data it is exact. For secret data it is what the
    examples showed: it steers precision, and is never taken for a bound.
  }];
  let parameters = (ins RealParameter:$value);
  let assemblyFormat = "`<` $value `>`";
}

def Material_GainAttr : Material_Attr<"Gain", "gain"> {
  let summary = "How much a linear map can amplify its input";
  let description = [{
    `rows` is the largest sum of absolute values in a row of the map's matrix,
    which bounds values. `spectral` is its largest singular value, which bounds
    noise.
  }];
  let parameters = (ins RealParameter:$rows, RealParameter:$spectral);
  let assemblyFormat = "`<` struct(params) `>`";
}

class Material_Op<string mnemonic, list<Trait> traits = []>
    : Op<Material_Dialect, mnemonic, traits>;

def Material_DeclareOp : Material_Op<"declare", [Symbol]> {
  let summary = "Names a Tensor that linking must supply";
  let description = [{
    The optional description says what the Tensor is for, so that a provider of
    keys or tables can supply it.

    ```mlir
    material.declare @fc.weight : tensor<10x784xf64>
    material.declare @key : tensor<12x8192xi64> as #fhe.key<...>
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<AnyStaticShapeTensor>:$type,
                       OptionalAttr<AnyAttr>:$description);
  let assemblyFormat = "$sym_name `:` $type (`as` $description^)? attr-dict";
}

def Material_MaterialRefOp : Material_Op<"ref",
    [Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Reads a declared material";
  let arguments = (ins FlatSymbolRefAttr:$symbol);
  let results = (outs AnyStaticShapeTensor:$result);
  let assemblyFormat = "$symbol attr-dict `:` type($result)";
}

def Material_DefineOp : Material_Op<"define",
    [MemoryEffects<[MemWrite]>,
     DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Derives a material from other public data";
  let description = [{
    Appears in the function that the cleartext evaluator runs when materials
    are prepared, and again whenever a weight changes.
  }];
  let arguments = (ins FlatSymbolRefAttr:$symbol, AnyStaticShapeTensor:$value);
  let assemblyFormat = "$symbol `=` $value attr-dict `:` type($value)";
}

#endif // FHELIUM_DIALECT_MATERIAL_IR_MATERIALOPS_TD
