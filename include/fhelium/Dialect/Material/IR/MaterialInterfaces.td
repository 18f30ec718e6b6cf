//===- MaterialInterfaces.td - Ops that read materials -----*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_MATERIAL_IR_MATERIALINTERFACES_TD
#define FHELIUM_DIALECT_MATERIAL_IR_MATERIALINTERFACES_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def MaterialUser : OpInterface<"MaterialUser"> {
  let cppNamespace = "::fhelium::material";
  let description = [{
    An op whose last operands are materials and handles, each under a name, as in
    `with(parameters = %0 : tensor<5x3xi64>)`. Preparation adds those it lacks.
  }];
  let methods = [
    InterfaceMethod<"", "::mlir::OperandRange", "getMaterials">,
    InterfaceMethod<"", "::mlir::MutableOperandRange", "getMaterialsMutable">,
    InterfaceMethod<"", "::mlir::ArrayAttr", "getNamesAttr">,
    InterfaceMethod<"", "void", "setNamesAttr", (ins "::mlir::ArrayAttr":$names)>
  ];
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<::mlir::Attribute> getMaterialNames();
    /// The operand of that name, or null.
    ::mlir::Value getMaterial(::llvm::StringRef name);
    void addMaterial(::llvm::StringRef name, ::mlir::Value value);
  }];
  let verify = [{ return ::fhelium::material::verifyMaterials($_op); }];
}

// An op without effects, until an implementation is assigned to it.
class AssignableOp<Dialect dialect, string mnemonic, list<Trait> traits>
    : Op<dialect, mnemonic, !listconcat(traits,
        [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>])> {
  let extraClassDefinition = [{
    void $cppClass::getEffects(::llvm::SmallVectorImpl<
        ::mlir::MemoryEffects::EffectInstance> &effects) {
      if ((*this)->getDiscardableAttr(::fhelium::material::kImplementationName))
        effects.emplace_back(::mlir::MemoryEffects::Write::get());
    }
  }];
}

// The arguments of a MaterialUser, and their syntax.
defvar NamedMaterials =
    (ins Variadic<AnyType>:$materials, OptionalAttr<StrArrayAttr>:$names);
defvar WithMaterials =
    " `` custom<Materials>($materials, type($materials), $names) ";

#endif // FHELIUM_DIALECT_MATERIAL_IR_MATERIALINTERFACES_TD
