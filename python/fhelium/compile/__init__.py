"""From a tensor program to an executable: programs, passes, materials and linking."""

from fhelium.backend import NttBackendPolicy, NttContext, RnsContext
from fhelium.ckks.resources import CkksDeviceResources
from fhelium.compile.compilation import Compilation
from fhelium.compile.driver import build, capture, default_pipeline
from fhelium.compile.executable import Executable
from fhelium.compile.material_passes import (
    PrepareOperationOperandsPass,
    ResolveTensorPlaceholdersPass,
    SelectNttImplementationsPass,
)
from fhelium.compile.passes import MeasureFactsPass, NativePass, Pass, PythonPass
from fhelium.compile.persistence import (
    CompilationInfo,
    inspect_compilation,
    load_compilation,
    save_compilation,
)
from fhelium.compile.pipeline import Pipeline, Timings
from fhelium.compile.program import Program
from fhelium.compile.provision import prepare_material_bindings
from fhelium.compile.report import Report
from fhelium.mlir.dialects.material import MaterialRefOp, ResourceRefOp

__all__ = [
    "CkksDeviceResources",
    "Compilation",
    "CompilationInfo",
    "Executable",
    "MaterialRefOp",
    "MeasureFactsPass",
    "NativePass",
    "NttBackendPolicy",
    "NttContext",
    "Pass",
    "Pipeline",
    "PrepareOperationOperandsPass",
    "Program",
    "PythonPass",
    "Report",
    "ResolveTensorPlaceholdersPass",
    "ResourceRefOp",
    "RnsContext",
    "SelectNttImplementationsPass",
    "Timings",
    "build",
    "capture",
    "default_pipeline",
    "inspect_compilation",
    "load_compilation",
    "prepare_material_bindings",
    "save_compilation",
]
