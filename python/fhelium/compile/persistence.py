"""Saves and loads compilations. Materials and examples go into the file only on request."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import torch

from fhelium import native
from fhelium.backend.implementations import ImplementationRegistry, Implementations
from fhelium.backend.materials import is_dense
from fhelium.backend.memory import allocate
from fhelium.ckks.resources import CkksDeviceResources
from fhelium.compile.budget import Budget
from fhelium.compile.compilation import Compilation
from fhelium.compile.material_passes import ResolveTensorPlaceholdersPass
from fhelium.compile.ports import Interface
from fhelium.compile.program import Program
from fhelium.compile.provision import Resources, prepare_material_bindings
from fhelium.compile.report import Report
from fhelium.compile.samples import Samples
from fhelium.errors import FheliumError
from fhelium.files import VERSION, FilePath, read_file, write_file
from fhelium.frontend import derivation_json
from fhelium.frontend.source import TensorType
from fhelium.mlir import ir
from fhelium.mlir.dialects import fhe

_KIND = "compilation"


@dataclass(frozen=True)
class CompilationInfo:
    """What a file holds. `included` and `omitted` are the symbols that need a binding."""

    version: int
    level: str
    included: tuple[str, ...]
    omitted: tuple[str, ...]
    has_examples: bool
    material_descriptions: dict[str, ir.Attribute]
    report: Report | None

    def __str__(self) -> str:
        rows = {
            "compilation": f"format {self.version}, at the {self.level} level",
            "included": ", ".join(self.included) or "no materials",
            "omitted": ", ".join(self.omitted) or "no materials",
            "examples": "included" if self.has_examples else "omitted",
        }
        return "\n".join(
            [
                *(f"{name:<16}{value}" for name, value in rows.items()),
                *([str(self.report)] if self.report else []),
            ]
        )


def _to_bytecode(module: ir.Operation) -> torch.Tensor:
    with native.diagnosed():
        module.verify()
    stream = io.BytesIO()
    module.write_bytecode(stream)
    return torch.frombuffer(bytearray(stream.getvalue()), dtype=torch.uint8)


def save_compilation(
    compilation: Compilation,
    path: FilePath,
    *,
    materials: bool | Iterable[str] = False,
    examples: bool = False,
) -> None:
    """Writes the program, at whichever level it is.

    Args:
        materials: The symbols whose Tensors go along, or True for all that are bound.
        examples: Whether the examples and the calibration go along, in the clear. Without them, a loaded
            compilation takes only the very weights that it was built for.
    """
    if not isinstance(compilation, Compilation):
        raise FheliumError(
            f"save_compilation takes a Compilation and a path, not a {type(compilation).__name__}"
        )
    bindings, program, interface = compilation.material_bindings, compilation.program, compilation.interface
    if isinstance(materials, str) or not isinstance(materials, bool | Iterable | None):
        raise FheliumError(f"materials must be True, False or a list of symbols, not {materials!r}")
    symbols = list(bindings if materials is True else materials or ())
    if not all(isinstance(symbol, str) for symbol in symbols):
        raise FheliumError("materials lists symbols, which are the keys of material_bindings")
    if absent := [f"@{s}" for s in symbols if not is_dense(bindings.get(s)) or bindings[s].is_meta]:
        raise FheliumError(f"no dense Tensor is bound to the material(s) {', '.join(absent)}")
    samples = compilation.budget.samples if examples else None
    if examples and samples is None:
        raise FheliumError("this compilation was loaded without its examples")

    if not examples and compilation.budget.digests is None and "fhe.statistics" in program.module.attributes:
        raise FheliumError(
            "this program was not measured on its weights, so linking must check it on the examples; "
            "save it with examples=True, or build it with every weight bound"
        )

    modules = {**program.earlier, "current": program.module}
    tensors = {f"program/{level}": _to_bytecode(module) for level, module in modules.items()}
    tensors |= {f"material/{symbol}": bindings[symbol] for symbol in symbols}
    tensors |= {f"example/{index}": batch for index, batch in enumerate(samples.given if samples else ())}
    header = {
        "inputs": [[position, kind.shape, str(kind.dtype)] for position, kind in interface.inputs.items()],
        "results": [[kind.shape, str(kind.dtype)] for kind in interface.results],
        "returns_tuple": interface.returns_tuple,
        "derivation": derivation_json.to_json(compilation.derivation),
        "digests": compilation.budget.digests,
        "samples": samples and {"ranges": samples.ranges, "typical": samples.typical},
        "fingerprint": program.fingerprint,
        "remarks": compilation.remarks,
        "source_name": program.module.context.source_name,
    }
    write_file(path, _KIND, header, tensors, is_private=bool(symbols or examples))


def _restore(header: dict[str, Any], tensors: dict[str, torch.Tensor]) -> Compilation:
    def gather(folder: str) -> dict[str, torch.Tensor]:
        return {name.removeprefix(folder): t for name, t in tensors.items() if name.startswith(folder)}

    def get_type(shape: list[int], dtype: str) -> TensorType:
        return TensorType(tuple(shape), derivation_json.parse_constant(dtype))

    context = native.create_context(header["source_name"])
    context.allow_unregistered_dialects = True
    with native.diagnosed():
        modules = {
            level: ir.Module.parse(code.numpy().tobytes(), context).operation
            for level, code in gather("program/").items()
        }
    interface = Interface(
        {position: get_type(*kind) for position, *kind in header["inputs"]},
        tuple(get_type(*kind) for kind in header["results"]),
        header["returns_tuple"],
    )
    samples = None
    if header["samples"]:
        given = tuple(tensors[f"example/{index}"] for index in range(len(interface.inputs)))
        samples = Samples(
            given, *(tuple(map(tuple, header["samples"][name])) for name in ("ranges", "typical"))
        )
    compilation = Compilation(
        Program(modules.pop("current"), modules),
        gather("material/"),
        interface,
        derivation_json.from_json(header["derivation"]),
        Budget(samples, header["digests"]),
    )
    compilation.remarks, compilation.program.fingerprint = tuple(header["remarks"]), header["fingerprint"]
    return compilation


def _read(path: FilePath) -> Compilation:
    try:
        return _restore(*read_file(path, _KIND))
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise FheliumError(f"{path} is not a compilation that this Fhelium can read ({error!r})") from None


def load_compilation(
    path: FilePath, *, resources: Resources | None = None, implementations: Implementations = ()
) -> Compilation:
    """Reads a file of `save_compilation`. No code in it runs, but its program is trusted.

    `resources`, by default a new `CkksDeviceResources`, supply the tables and the rounding state that the
    file lacks. Omitted weights and keys are for the caller to bind.
    """
    compilation = _read(path)
    compilation.registry = ImplementationRegistry(implementations)
    bindings = compilation.material_bindings
    for symbol, description in compilation.program.material_descriptions.items():
        rows = bindings.get(symbol)
        if (
            isinstance(description, fhe.KeyAttr)
            and rows is not None
            and (rows.dim(), rows.dtype) == (2, torch.int64)
        ):
            bindings[symbol] = torch.from_numpy(allocate(*rows.shape)).copy_(rows)
    prepare_material_bindings(
        compilation, resources=CkksDeviceResources() if resources is None else resources
    )
    ResolveTensorPlaceholdersPass().run(compilation)
    return compilation


def inspect_compilation(path: FilePath) -> CompilationInfo:
    """Describes a file of `save_compilation`, once its checksum agrees. It builds no table."""
    compilation = _read(path)
    program = compilation.program
    return CompilationInfo(
        VERSION,
        program.level,
        tuple(compilation.material_bindings),
        compilation.find_unbound(),
        compilation.budget.samples is not None,
        program.material_descriptions,
        compilation.report if "fhe.statistics" in program.module.attributes else None,
    )
