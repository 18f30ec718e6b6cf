"""Ops, attributes and types of the `material` dialect."""

from fhelium.mlir import ir

from ._classes import Attribute, Type, name_materials
from ._material_ops_gen import *  # noqa: F403
from ._material_ops_gen import _Dialect  # noqa: F401

name_materials(globals())
for _kind in "Material_TensorTypeAttr", "Material_FunctionTypeAttr":
    ir.register_attribute_builder(_kind)(ir.AttrBuilder.get("TypeAttr"))


class HandleType(Type, name="material.handle", is_positional=True):
    kind: str


class RangeAttr(Attribute, name="material.range", is_positional=True):
    low: float
    high: float


class MagnitudeAttr(Attribute, name="material.magnitude", is_positional=True):
    value: float


class GainAttr(Attribute, name="material.gain"):
    rows: float
    spectral: float


class StorageAttr(Attribute, name="material.storage"):
    dtype: str
    strides: tuple[int, ...]
    device: str


class NeedAttr(Attribute, name="material.need"):
    name: str
    symbol: str
    operand_type: ir.Type
    description: ir.Attribute | None = None
    label: str | None = None
