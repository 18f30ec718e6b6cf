//===- MaterialOps.td - The material dialect ---------------*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_MATERIAL_IR_MATERIALOPS_TD
#define FHELIUM_DIALECT_MATERIAL_IR_MATERIALOPS_TD

include "fhelium/Dialect/Material/IR/MaterialInterfaces.td"
include "fhelium/Support/Parameters.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Material_Dialect : Dialect {
  let name = "material";
  let cppNamespace = "::fhelium::material";
  let summary = "Tensors and handles that are bound at link time, and facts about data";
  let description = [{
    Weights, keys and tables stay out of the IR. A program names each by a
    symbol, and linking binds a live Tensor to it. What passes need to know of
    the data reaches them as facts: small typed attributes. Objects that are not
    numerical data, such as samplers and process groups, are handles.
  }];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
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

def Material_StorageAttr : Material_Attr<"Storage", "storage"> {
  let summary = "How a bound Tensor lies in memory";
  let description = [{
    The encoding of a declaration's type, once `--resolve-tensor-placeholders`
    has seen its binding. Linking holds the Tensor to it. `dtype` and `device`
    are as torch spells them.
  }];
  let parameters = (ins StringRefParameter<>:$dtype,
      ListParameter<"int64_t">:$strides, StringRefParameter<>:$device);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 0;
}

def Material_NeedAttr : Material_Attr<"Need", "need"> {
  let summary = "An operand that an implementation asks for";
  let description = [{
    An op lists these under the name `material.needs`. `name` is the operand's.
    A material with the same type, description and label is shared; a new one is
    declared under `symbol`, or a fresh variant of it. Without a description, or
    for a handle, the symbol alone says which is meant.
  }];
  let parameters = (ins StringRefParameter<>:$name, StringRefParameter<>:$symbol,
      "::mlir::Type":$operand_type,
      OptionalParameter<"::mlir::Attribute">:$description,
      OptionalParameter<"::mlir::StringAttr">:$label);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Material_Handle : TypeDef<Material_Dialect, "Handle"> {
  let mnemonic = "handle";
  let summary = "A live object of some kind that is not a Tensor";
  let parameters = (ins StringRefParameter<>:$kind);
  let assemblyFormat = "`<` $kind `>`";
}

def Material_TensorTypeAttr : TypeAttrOf<AnyRankedTensor>;
def Material_FunctionTypeAttr : TypeAttrOf<FunctionType>;

class Material_Op<string mnemonic, list<Trait> traits = []>
    : Op<Material_Dialect, mnemonic, traits>;

def Material_DeclareOp : Material_Op<"declare", [Symbol]> {
  let summary = "Names a Tensor that linking must supply";
  let description = [{
    The optional description says what the Tensor is for, so that a provider of
    keys or tables can supply it. The label is a second name for it. Sizes may be
    left open for `--resolve-tensor-placeholders`.

    ```mlir
    material.declare @fc.weight : tensor<10x784xf64>
    material.declare @key : tensor<12x8192xi64> as #fhe.key<...>
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       Material_TensorTypeAttr:$type,
                       OptionalAttr<AnyAttr>:$description,
                       OptionalAttr<StrAttr>:$label);
  let assemblyFormat = "$sym_name `:` $type (`as` $description^)? attr-dict";
  let extraClassDeclaration = [{
    /// The type of a reference: the declared one, without its storage.
    ::mlir::RankedTensorType getValueType();
  }];
}

def Material_MaterialRefOp : Material_Op<"ref",
    [Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Reads a declared material";
  let arguments = (ins FlatSymbolRefAttr:$symbol);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$symbol attr-dict `:` type($result)";
}

def Material_ResourceRefOp : Material_Op<"resource", [Pure]> {
  let summary = "Names an execution handle that the workspace must supply";
  let description = [{
    Naming a handle has no effect; the ops that use it have.

    ```mlir
    %sampler = material.resource "sampler" : !material.handle<"sampler">
    ```
  }];
  let arguments = (ins StrAttr:$symbol);
  let results = (outs Material_Handle:$result);
  let assemblyFormat = "$symbol attr-dict `:` qualified(type($result))";
}

def Material_InvokeOp : Material_Op<"invoke",
    [AttrSizedOperandSegments, MaterialUser, MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "An op that a registered implementation has taken over";
  let description = [{
    `op_name`, `settings` and `signature` are the name, the attributes and the
    type that the op had. Lowering turns its inputs and its result into rows of
    residues, and records the primes that the result's rows cycle through. The
    implementation may keep state, so no pass merges, moves or drops this op.
  }];
  let arguments = !con((ins StrAttr:$implementation, StrAttr:$op_name,
      DictionaryAttr:$settings, Material_FunctionTypeAttr:$signature,
      OptionalAttr<DenseI64ArrayAttr>:$primes, Variadic<AnyType>:$inputs),
      NamedMaterials);
  let results = (outs AnyType:$result);
  let assemblyFormat = !strconcat("$implementation `for` $op_name `(` $inputs `)`",
      WithMaterials, "attr-dict `:` functional-type($inputs, $result)");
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
