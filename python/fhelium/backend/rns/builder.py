"""Writes small `rns` programs from Python, so that the client runs on the compiler's kernels too."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fhelium import native
from fhelium.backend.cpu import BoundCpuProgram, CpuProgram
from fhelium.backend.gpu.device import Gpu
from fhelium.backend.gpu.program import BoundGpuProgram, GpuProgram
from fhelium.backend.ntt.policy import NttBackendPolicy
from fhelium.backend.plan import LaunchPlan
from fhelium.backend.private_tables import get_private_table
from fhelium.mlir import ir
from fhelium.mlir.dialects import func, material, rns

INTEGER_BITS = 50
"""`rns.from_integers` reads this many bits of a word."""


SAMPLER = "sampler"
"""The symbol, and the kind, of the handle that `sample` draws from."""


def _rows_type(rows: int, words: int) -> ir.Type:
    return ir.RankedTensorType.get([rows, words], ir.IntegerType.get_signless(64))


@dataclass(frozen=True)
class Poly:
    """A polynomial in the program that is being written. Each method emits the op of its name."""

    value: ir.Value
    degree: int
    domain: str
    primes: tuple[int, ...]

    def _derive(
        self, op: Callable[..., ir.OpView], *operands: object, domain: str = "", primes: Sequence[int] = ()
    ) -> "Poly":
        shape = self.degree, domain or self.domain, tuple(primes) or self.primes
        return Poly(op(rns.PolyType.get(*shape), *operands).result, *shape)

    def _alike(self, op: ir.OpView) -> "Poly":
        return Poly(op.result, self.degree, self.domain, self.primes)

    def __add__(self, other: "Poly") -> "Poly":
        return self._alike(rns.AddOp(self.value, other.value))

    def __sub__(self, other: "Poly") -> "Poly":
        return self._alike(rns.SubOp(self.value, other.value))

    def __mul__(self, other: "Poly") -> "Poly":
        return self.dot([self], [other])

    def dot(self, lhs: Sequence["Poly"], rhs: Sequence["Poly"]) -> "Poly":
        values = [poly.value for poly in (*lhs, *rhs)]
        return self._alike(ir.Operation.create("rns.dot", [self.value.type], values))

    def scale(self, factor: int | Callable[[int], int]) -> "Poly":
        """Times an integer, or times one that depends on the prime."""
        residues = [(factor(prime) if callable(factor) else factor) % prime for prime in self.primes]
        return self._alike(rns.ScaleOp(self.value, residues))

    def offset(self, addend: int) -> "Poly":
        return self._alike(rns.OffsetOp(self.value, [addend % prime for prime in self.primes]))

    def permute(self, galois: int) -> "Poly":
        return self._alike(rns.PermuteOp(self.value, galois))

    def select(self, primes: Sequence[int], *others: "Poly") -> "Poly":
        return self._derive(rns.SelectOp, [poly.value for poly in (self, *others)], primes=primes)

    def convert(self, primes: Sequence[int]) -> "Poly":
        return self._derive(rns.ConvertOp, self.value, primes=primes)

    def ntt(self) -> "Poly":
        return self._derive(rns.NttOp, self.value, domain="eval")

    def intt(self) -> "Poly":
        return self._derive(rns.InverseNttOp, self.value, domain="coeff")


@dataclass(frozen=True)
class Argument:
    """Rows that the program receives or draws."""

    value: ir.Value
    degree: int

    def _read(self, op: Callable[..., ir.OpView], row: int, domain: str, primes: Sequence[int]) -> Poly:
        shape = self.degree, domain, tuple(primes)
        return Poly(op(rns.PolyType.get(*shape), self.value, row).result, *shape)

    def load(self, row: int, primes: Sequence[int], domain: str = "eval") -> Poly:
        return self._read(rns.LoadOp, row, domain, primes)

    def integers(self, row: int, primes: Sequence[int], words: int = 1, domain: str = "coeff") -> Poly:
        """Σ rows[row + k] · 2^(WORD_BITS · k) over `words` rows."""
        total = self._read(rns.FromIntegersOp, row, domain, primes)
        for k in range(1, words):
            total += self._read(rns.FromIntegersOp, row + k, domain, primes).scale(1 << (WORD_BITS * k))
        return total


WORD_BITS = INTEGER_BITS - 1
"""The radix of long integers. A balanced digit leaves a spare bit, as it may round to either end."""


def sample(distribution: str, rows: int, degree: int) -> Argument:
    sampler = material.resource(material.HandleType.get(SAMPLER), SAMPLER)
    return Argument(rns.sample(_rows_type(rows, degree), sampler, distribution), degree)


def write_program(
    degree: int,
    shapes: Sequence[int | tuple[int, int]],
    body: Callable[..., Sequence[Poly]],
    *,
    primes: Sequence[int] = (),
    policy: NttBackendPolicy | None = None,
) -> ir.Operation:
    """The prepared program of `body`, which maps one `Argument` per shape to the polynomials of one result.

    A shape is a number of full rows, or (rows, words). Programs with the same `primes`, of which each
    may use only some, share their tables.
    """
    with native.create_context(), ir.Location.unknown():
        module = ir.Module.create()
        if primes:
            module.operation.attributes["rns.primes"] = ir.DenseI64ArrayAttr.get(list(primes))
        kinds = [
            _rows_type(shape, degree) if isinstance(shape, int) else _rows_type(*shape) for shape in shapes
        ]
        with ir.InsertionPoint(module.body):

            @func.FuncOp.from_py_func(*kinds)  # type: ignore[untyped-decorator]
            def main(*values: ir.Value) -> ir.Value:
                polys = body(*(Argument(value, degree) for value in values))
                limbs = sum(len(poly.primes) for poly in polys)
                return rns.stack(_rows_type(limbs, degree), [poly.value for poly in polys])

    native.run_pipeline(
        module.operation,
        "fhelium-to-rns",
        ntt_family=policy and policy.family,
        ntt_width=policy and policy.width,
    )
    return module.operation


def _get_tables(plan: LaunchPlan) -> dict[str, object]:
    return {symbol: get_private_table(each.description) for symbol, each in plan.materials.items()}


def compile_program(*arguments: Any, **options: Any) -> BoundCpuProgram:
    """What `write_program` gives, ready to run."""
    program = CpuProgram(write_program(*arguments, **options), {})
    return program.bind(_get_tables(program.plan), {})


def compile_for_gpu(gpu: Gpu, *arguments: Any, **options: Any) -> BoundGpuProgram:
    program = GpuProgram(write_program(*arguments, **options), {}, gpu)
    return program.bind(_get_tables(program.plan), {})
