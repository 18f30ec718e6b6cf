"""The C++ passes on materials, each with the Python step that tells it what only Python knows."""

from fhelium import native
from fhelium.backend.implementations import Implementation, TensorRequirement, TensorRequirements
from fhelium.backend.materials import describe_storage, is_dense
from fhelium.backend.ntt.policy import NttBackendPolicy
from fhelium.backend.workspace import ResourceRequirement
from fhelium.ckks.parameters import Parameters
from fhelium.compile._materials import spell_need
from fhelium.compile.compilation import Compilation
from fhelium.compile.keys import Keys
from fhelium.compile.passes import Pass
from fhelium.compile.provision import Resources, list_providers, prepare_material_bindings
from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.mlir.dialects import material

_IMPLEMENTATION, _NEEDS = "material.implementation", "material.needs"


def _ask(implementation: Implementation, op: ir.Operation, config: Parameters | None) -> None:
    """Writes the implementation's needs on `op`, unless it defers."""
    required = implementation.tensor_requirements(op, config)
    if required is None:
        return
    if not isinstance(required, TensorRequirements):
        raise FheliumError(
            f"tensor_requirements of {implementation.name!r} must give TensorRequirements or None"
        )
    for name, value in required.attributes.items():
        if not isinstance(value, ir.Attribute):
            raise FheliumError(f"the attribute {name} of {implementation.name!r} must be an ir.Attribute")
        if name in op.attributes and op.attributes[name] != value:
            raise FheliumError(
                f"{implementation.name!r} needs {name} = {value}, but '{op.name}' has {op.attributes[name]}"
            )
        op.attributes[name] = value
    needs: list[tuple[str, TensorRequirement | ResourceRequirement]] = [*required.tensors.items()]
    needs += [(each.symbol, each) for each in implementation.resource_requirements(op, config)]
    op.attributes[_NEEDS] = ir.ArrayAttr.get(
        [spell_need(name, f"{implementation.name}.{name}", need) for name, need in needs]
    )


class PrepareOperationOperandsPass(Pass):
    """Adds the materials and handles that ops lack, and binds those that `resources` and `keys` supply.

    First each op that has no implementation goes to the first in `compilation.registry` that supports it,
    and each implementation is asked for its requirements. With `remarks`, ops that defer say why.
    """

    name, keeps_values = "prepare-operation-operands", True

    def __init__(self, *, resources: Resources = (), keys: Keys = (), remarks: bool = False) -> None:
        self.resources, self.remarks = list_providers(resources), remarks
        # An iterator must serve every run.
        self.keys = list(keys) if hasattr(keys, "__next__") else keys

    def apply(self, compilation: Compilation) -> None:
        module, registry = compilation.program.module, compilation.registry
        for implementation in registry.values():
            for op in native.find(module, implementation.op_name):
                if _IMPLEMENTATION not in op.attributes and implementation.supports(op):
                    op.attributes[_IMPLEMENTATION] = ir.StringAttr.get(implementation.name)
        config = Parameters.of(module)
        for op in native.find(module, _IMPLEMENTATION):
            name = op.attributes[_IMPLEMENTATION].value
            if name not in registry or registry[name].op_name != op.name:
                raise FheliumError(
                    f"'{op.name}' is assigned to {name!r}, which compilation.registry lacks for that op"
                )
            _ask(registry[name], op, config)
        if registry:
            compilation.program.verify()
        native.run_pipeline(module, self.name, remarks=self.remarks)
        prepare_material_bindings(compilation, resources=self.resources, keys=self.keys)  # type: ignore[arg-type]


class SelectNttImplementationsPass(Pass):
    """Gives each op without a complete schedule the fastest that meets `policy` and reads its tables.

    It declares the tables that are missing, and binds those that `resources` supply.
    """

    name, keeps_values = "select-ntt-implementations", True

    def __init__(self, policy: NttBackendPolicy | None = None, *, resources: Resources = ()) -> None:
        if not isinstance(policy, NttBackendPolicy | None):
            raise FheliumError(f"the NTT policy must be an NttBackendPolicy, not a {type(policy).__name__}")
        self.policy, self.resources = policy, list_providers(resources)

    def __repr__(self) -> str:
        return native.spell_pass(self.name, **(vars(self.policy) if self.policy else {}))

    def apply(self, compilation: Compilation) -> None:
        native.run_pipeline(compilation.program.module, repr(self))
        prepare_material_bindings(compilation, resources=self.resources)


class ResolveTensorPlaceholdersPass(Pass):
    """Writes the shape, dtype, strides and device of each current binding into its declaration's type."""

    name, keeps_values = "resolve-tensor-placeholders", True

    def apply(self, compilation: Compilation) -> None:
        module = compilation.program.module
        for op in native.find(module, "material.declare"):
            tensor = compilation.material_bindings.get(op.attributes["sym_name"].value)
            if tensor is not None and is_dense(tensor):
                storage = material.StorageAttr.get(**describe_storage(tensor))
                element = op.attributes["type"].value.element_type
                op.attributes["material.bound"] = ir.TypeAttr.get(
                    ir.RankedTensorType.get(tensor.shape, element, storage)
                )
        native.run_pipeline(module, self.name)
