"""What the compiler chose, and what it will cost."""

from collections import defaultdict
from dataclasses import dataclass

from fhelium import native
from fhelium.ckks.signature import Signature
from fhelium.compile.ports import get_scaled
from fhelium.compile.program import Program
from fhelium.mlir import ir


@dataclass(frozen=True)
class Approximation:
    """The polynomial for the `function` at `where`. The other fields are those of `#rotom.fit`."""

    where: str
    function: str
    low: float
    high: float
    guarded: bool
    method: str
    degree: int
    depth: int
    error: float
    share: float
    slack: float

    def __str__(self) -> str:
        proof = "guarded" if self.guarded else "proven"
        return (
            f"{self.function} on [{self.low:.3g}, {self.high:.3g}], {proof}: "
            f"{self.method} of degree {self.degree:.6g} in {self.depth} levels, error {self.error:.2g}"
        )


@dataclass(frozen=True)
class Report:
    """Prints as a table. Counts are of executed operations; a hoisted rotation counts as one.

    `q_bits` and `p_bits` have one entry per prime. `allowed_errors` is the tolerance of each result as
    an absolute figure, and `estimated_errors` the 6σ estimate of its noise. `estimated_seconds` is
    for one thread or, with `for_gpu`, for a GPU.

    `error_budget` has, for each layer or line of the source, the estimated shares of the tolerance that
    its polynomials and its noise take.
    """

    log_n: int
    slots: int
    q_bits: list[int]
    p_bits: list[int]
    insecure: bool
    depth: int
    rotations: int
    relinearizations: int
    ct_ct_multiplies: int
    ct_pt_multiplies: int
    bootstraps: int
    input_ciphertexts: int
    output_ciphertexts: int
    keys: int
    key_bytes: int
    request_bytes: int
    tolerance: float
    allowed_errors: list[float]
    estimated_errors: list[float]
    estimated_seconds: float
    for_gpu: bool
    approximations: list[Approximation]
    error_budget: dict[str, tuple[float, float]]

    def __str__(self) -> str:
        security = "INSECURE" if self.insecure else "128-bit security"
        machine = "a GPU" if self.for_gpu else "one thread"
        rows = {
            "ring": f"log_n = {self.log_n}, {self.slots} slots, {security}",
            "primes": f"q_bits = {self.q_bits}, p_bits = {self.p_bits}",
            "depth": f"{self.depth}, with {self.bootstraps} bootstraps",
            "key switches": f"{self.rotations} rotations, {self.relinearizations} relinearizations",
            "multiplies": f"{self.ct_ct_multiplies} by a ciphertext, {self.ct_pt_multiplies} by a plaintext",
            "ciphertexts": f"{self.input_ciphertexts} in, {self.output_ciphertexts} out",
            "keys": f"{self.keys}, {self.key_bytes / 1e6:.2f} MB",
            "request": f"{self.request_bytes / 1e3:.0f} kB",
            "tolerance": f"{self.tolerance:g}",
            **{
                f"result {index}": f"error at most {allowed:.2g}, noise about {noise:.2g}"
                for index, (allowed, noise) in enumerate(
                    zip(self.allowed_errors, self.estimated_errors, strict=True)
                )
            },
            "estimated time": f"{self.estimated_seconds * 1e3:.3g} ms on {machine}",
        }
        lines = [f"{name:<16}{value}" for name, value in rows.items()]
        if self.approximations:
            lines.append("\nshare of the tolerance\npolynomials  noise")
            for where, (polynomials, noise) in self.error_budget.items():
                lines.append(f"{f'{polynomials:.1%}' if polynomials else '':>11} {noise:6.1%}  {where}")
                lines += (f"{'':22}{each}" for each in self.approximations if each.where == where)
        return "\n".join(lines)


def _locate(op: ir.Operation) -> str:
    return native.describe(op.location) or "elsewhere"


def _describe_approximation(op: ir.Operation) -> Approximation:
    names = (inner.name.partition(".")[2] for inner in native.operations(op)[:-1])
    plain = "constant", "addf", "subf", "mulf", "uitofp"
    function = ", ".join(
        dict.fromkeys(
            name.removesuffix("f") if name != "erf" else name for name in names if name not in plain
        )
    )
    return Approximation(_locate(op), function, **op.attributes["fit"].parameters)


def _apportion(
    module: ir.Operation, signature: Signature, approximations: list[Approximation]
) -> dict[str, tuple[float, float]]:
    total = max(port.noise / port.allowed for port in signature.outputs)
    noise, polynomials = defaultdict[str, float](float), defaultdict[str, float](float)
    for op in native.find(module, "fhe.noise"):
        noise[_locate(op)] += total * op.attributes["fhe.noise"].value
    for each in approximations:
        polynomials[each.where] += each.share
    inputs = {"encryption": (0.0, max(0.0, total - sum(noise.values())))} if noise else {}
    return inputs | {where: (polynomials[where], noise[where]) for where in (*noise, *polynomials)}


def make_report(program: Program, signature: Signature) -> Report:
    module = get_scaled(program)
    functions = native.find(program.earlier["rotom"], "rotom.function") if "rotom" in program.earlier else []
    approximations = [_describe_approximation(op) for op in functions if "fit" in op.attributes]
    parameters = signature.parameters
    first_result = native.entry_of(module).attributes["function_type"].value.results[0]
    return Report(
        log_n=parameters.log_n,
        slots=first_result.slots,
        q_bits=[prime.bit_length() for prime in parameters.q],
        p_bits=[prime.bit_length() for prime in parameters.p],
        insecure=parameters.insecure,
        bootstraps=0,  # The fhe dialect has no such op.
        input_ciphertexts=sum(port.count for port in signature.inputs),
        output_ciphertexts=sum(port.count for port in signature.outputs + signature.guards),
        keys=len(signature.keys),
        key_bytes=signature.key_bytes,
        request_bytes=signature.request_bytes,
        allowed_errors=[port.allowed for port in signature.outputs],
        estimated_errors=[port.noise for port in signature.outputs],
        for_gpu="fhe.profile" in module.attributes and module.attributes["fhe.profile"].launch > 0,
        approximations=approximations,
        error_budget=_apportion(module, signature, approximations),
        **module.attributes["fhe.statistics"].parameters,
    )
