"""Ops, attributes and types of the `fhe` dialect."""

from ._classes import Attribute, Type, name_materials
from ._fhe_ops_gen import *  # noqa: F403
from ._fhe_ops_gen import _Dialect  # noqa: F401

name_materials(globals())


class CiphertextType(Type, name="fhe.ciphertext"):
    count: int
    slots: int
    parts: int = 2
    level: int | None = None
    scale: float = 0


class ParametersAttr(Attribute, name="fhe.parameters"):
    log_n: int
    q: tuple[int, ...]
    p: tuple[int, ...]
    levels: tuple[int, ...]
    digits: tuple[int, ...]
    scales: tuple[float, ...]
    insecure: bool = False


class KeyAttr(Attribute, name="fhe.key"):
    level: int
    step: int | None = None


class CodecAttr(Attribute, name="fhe.codec"):
    field: str
    slots: int


class RoundingAttr(Attribute, name="fhe.rounding"):
    pass


class PrecisionAttr(Attribute, name="fhe.precision"):
    allowed: float
    noise: float
    bound: float
    limit: float
    limbs: int
    approximation: float = 0


class GuardAttr(Attribute, name="fhe.guard"):
    low: float
    high: float
    reach: float
    slack: float


class ProfileAttr(Attribute, name="fhe.profile"):
    ntt: float
    term: float
    sum: float
    stream: float
    launch: float = 0
    transfer: float = 10


class StatisticsAttr(Attribute, name="fhe.statistics"):
    depth: int
    rotations: int
    relinearizations: int
    ct_ct_multiplies: int
    ct_pt_multiplies: int
    estimated_seconds: float
    tolerance: float
