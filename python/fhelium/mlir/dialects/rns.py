"""Ops, attributes and types of the `rns` dialect."""

from ._classes import Attribute, Keyword, Type, name_materials
from ._rns_ops_gen import *  # noqa: F403
from ._rns_ops_gen import _Dialect  # noqa: F401

name_materials(globals())


class PolyType(Type, name="rns.poly", is_positional=True):
    degree: int
    domain: Keyword
    primes: tuple[int, ...]


class ScheduleAttr(Attribute, name="rns.schedule"):
    family: Keyword
    width: int | None = None


class TimingAttr(Attribute, name="rns.timing"):
    family: Keyword
    width: int
    log_n: int
    time: float


class ParametersAttr(Attribute, name="rns.parameters"):
    log_n: int
    primes: tuple[int, ...]


class NttTableAttr(Attribute, name="rns.ntt_table"):
    family: Keyword
    field: str
    log_n: int
    primes: tuple[int, ...]
    radix: int | None = None


class ConversionAttr(Attribute, name="rns.conversion"):
    sources: tuple[int, ...]
    targets: tuple[int, ...]
    factors: tuple[int, ...]


class PermutationAttr(Attribute, name="rns.permutation"):
    log_n: int
    galois: int
