"""What the Python classes of our attributes, types and ops have in common."""

import inspect
import numbers
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from fhelium.mlir._mlir_libs._mlir import register_operation, register_type_caster

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.mlir import ir

_CONTEXT = native.create_context()


class Keyword(str):
    """Marks a field that is an enumeration, and so is spelled without quotes."""


def spell(value: object, kind: object = None) -> str:
    if kind is Keyword:
        if not isinstance(value, str) or not value.isidentifier():
            raise FheliumError(f"{value!r} is not a keyword")
        return value
    if isinstance(value, str):
        return str(ir.StringAttr.get(value, _CONTEXT))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, numbers.Integral) and kind is not float:
        return str(int(value))
    if isinstance(value, numbers.Real):
        return f"{float(value):.17e}"
    if isinstance(value, ir.Attribute | ir.Type):
        return str(value)
    if isinstance(value, Sequence):
        return f"[{', '.join(map(spell, value))}]"
    raise FheliumError(f"a {type(value).__name__} cannot be the parameter of an attribute or a type")


def _define_base(base: type, sigil: str) -> type:
    class Parametric(base):
        """Annotated members are the parameters: `get` takes them, and properties give them back.

        MLIR hands out instances of these classes by itself, so `isinstance` tells them apart.
        """

        def __init_subclass__(cls, name: str, is_positional: bool = False) -> None:
            cls._name, cls._is_positional = sigil + name, is_positional
            cls._kinds = inspect.get_annotations(cls)
            cls._signature = inspect.Signature(
                [
                    inspect.Parameter(
                        field,
                        inspect.Parameter.POSITIONAL_OR_KEYWORD,
                        default=vars(cls).get(field, inspect.Parameter.empty),
                    )
                    for field in cls._kinds
                ]
            )
            for field in cls._kinds:
                setattr(cls, field, property(lambda self, field=field: self.parameters.get(field)))
            cls.static_typeid = native.library.type_id(_CONTEXT, name)
            register_type_caster(cls.static_typeid)(cls)

        def __init__(self, subject: ir.Attribute | ir.Type) -> None:
            if subject.typeid != self.static_typeid:
                raise FheliumError(f"{subject} is not a {self._name}")
            super().__init__(subject)

        @cached_property
        def parameters(self) -> dict[str, Any]:
            return native.fields(self)

        @classmethod
        def _parse(cls, body: str, context: ir.Context | None) -> Self:
            with native.diagnosed():
                text = f"{cls._name}<{body}>" if body else cls._name
                return base.parse(text, context or ir.Context.current or native.create_context())

        @classmethod
        def get(cls, *arguments: object, context: ir.Context | None = None, **named: object) -> Self:
            parts = [
                ("" if cls._is_positional else f"{field} = ") + spell(value, cls._kinds[field])
                for field, value in cls._signature.bind(*arguments, **named).arguments.items()
                if value is not None
            ]
            return cls._parse(", ".join(parts), context)

    return Parametric


Attribute, Type = _define_base(ir.Attribute, "#"), _define_base(ir.Type, "!")


def name_materials(namespace: dict[str, Any]) -> None:
    """Lets the builders of a dialect's module take `materials` as an optional mapping from names."""

    def extend(generated: type) -> None:
        def __init__(
            self: ir.OpView, *operands: object, materials: Mapping[str, ir.Value] = {}, **options: object
        ) -> None:
            names = list(materials) or None
            generated.__init__(self, *operands, materials=list(materials.values()), names=names, **options)

        extended = type(
            generated.__name__, (generated,), {"__init__": __init__, "__doc__": generated.__doc__}
        )
        namespace[generated.__name__] = register_operation(namespace["_Dialect"], replace=True)(extended)
        namespace[generated.OPERATION_NAME.partition(".")[2]] = lambda *a, **k: extended(*a, **k).result

    for member in list(namespace.values()):
        if isinstance(member, type) and issubclass(member, ir.OpView) and hasattr(member, "materials"):
            extend(member)
