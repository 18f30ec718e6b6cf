"""What the compiler chose, and what it will cost."""

from dataclasses import dataclass

from fhelium import native
from fhelium.ckks.signature import Signature
from fhelium.mlir import ir


@dataclass(frozen=True)
class Report:
    """Prints as a table. Counts are of executed operations; a hoisted rotation counts as one.

    `q_bits` and `p_bits` have one entry per prime. `allowed_errors` is the tolerance of each result as
    an absolute figure, and `estimated_errors` the 6σ estimate of its noise. `estimated_seconds` is
    for one thread or, with `for_gpu`, for a GPU.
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
        return "\n".join(f"{name:<16}{value}" for name, value in rows.items())


def make_report(module: ir.Operation, signature: Signature) -> Report:
    """`module` is at the `fhe` level."""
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
        output_ciphertexts=sum(port.count for port in signature.outputs),
        keys=len(signature.keys),
        key_bytes=signature.key_bytes,
        request_bytes=signature.request_bytes,
        allowed_errors=[port.allowed for port in signature.outputs],
        estimated_errors=[port.noise for port in signature.outputs],
        for_gpu="fhe.profile" in module.attributes and module.attributes["fhe.profile"].launch > 0,
        **module.attributes["fhe.statistics"].parameters,
    )
