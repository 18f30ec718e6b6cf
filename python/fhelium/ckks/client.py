"""The party that holds the secret key."""

import math

import numpy as np
import torch

from fhelium.backend.memory import RowPool, Rows
from fhelium.backend.rns.builder import SAMPLER
from fhelium.ckks import encoding, programs
from fhelium.ckks.encrypted import Encrypted, check_encrypted
from fhelium.ckks.keys import EvaluationKeySet, SecretKey
from fhelium.ckks.sampling import Sampler
from fhelium.ckks.signature import Input, Output, Results, Signature, check_range
from fhelium.errors import FheliumError
from fhelium.rotom import Packing


def rounding_step(port: Output) -> float:
    """Results are multiples of this power of two: well above the noise, and within the tolerance."""
    left = port.allowed - port.approximation
    return 2.0 ** math.floor(math.log2(min(left, max(16 * port.noise, left * 2**-40))))


class _Encryptor:
    def __init__(self, port: Input, secret: SecretKey) -> None:
        parameters = secret.parameters
        self._port, self._secret = port, secret
        self._table = Packing(port.layout, port.packed_shape).table
        self._words = encoding.count_words(1.001 * max(-port.low, port.high) * port.scale)
        self._program = programs.encrypt(parameters, port.level, self._words)
        limbs = len(parameters.primes_at(port.level))
        self._results = RowPool(port.count * 2 * limbs, parameters.degree)

    def __call__(self, name: str, tensor: torch.Tensor, sampler: Sampler) -> Rows:
        check_range(name, tensor, self._port.low, self._port.high)
        result = self._results.take()
        degree, size = result.shape[1], len(result) // self._port.count
        slots = np.append(tensor.numpy(), 0).take(self._table)
        for index, coefficients in enumerate(encoding.to_coefficients(slots, self._port.scale)):
            digits = encoding.to_digits(coefficients, self._words, degree)
            self._program.run(
                [self._secret.rows, digits],
                handles={SAMPLER: sampler},
                out=[result[index * size : (index + 1) * size]],
            )
        return result


class _Decryptor:
    def __init__(self, port: Output, secret: SecretKey) -> None:
        self._port, self._secret = port, secret
        self._packing = Packing(port.layout, port.packed_shape)
        self._program = programs.decrypt(secret.parameters, port.level, port.limbs)
        self._size = 2 * len(secret.parameters.primes_at(port.level))
        self._step = rounding_step(port)

    def read_slots(self, rows: Rows) -> encoding.Reals:
        """One period of each ciphertext, or NaNs if one has overflowed."""
        port, parameters = self._port, self._secret.parameters
        coefficients = np.zeros((port.count, parameters.degree))
        for index, total in enumerate(coefficients):
            (digits,) = self._program.run([self._secret.rows, rows[index * self._size :][: self._size]])
            for digit, prime in reversed(list(zip(digits, parameters.q, strict=False))):
                total *= prime
                total += digit - prime * (digit > prime // 2)
        # Leaving out the other coefficients averages the copies of each slot.
        spacing = parameters.degree // (2 * self._packing.table.shape[1])
        slots = encoding.to_slots(coefficients[:, ::spacing], port.scale)
        # No coefficient exceeds the largest slot, and a damaged ciphertext has many that are huge.
        largest = max(np.abs(slots).max(), np.abs(coefficients).max() / port.scale)
        return slots if largest <= port.limit else np.full_like(slots, np.nan)

    def __call__(self, name: str, rows: Rows) -> torch.Tensor:
        port, slots = self._port, self.read_slots(rows)
        largest = np.abs(slots).max()
        if math.isnan(largest):
            raise FheliumError(
                f"{name} overflowed what its ciphertext can hold ({port.limit:.3g}), or the response is "
                "damaged; if such inputs are expected, include them in `calibration` and build again"
            )
        if largest > torch.finfo(port.dtype).max:
            raise FheliumError(f"{name} is too large for {port.dtype}; build with a wider dtype")
        values = np.rint(slots.take(self._packing.homes) / self._step) * self._step + 0.0
        return torch.from_numpy(values)


class Client:
    """Makes and keeps a secret key for the programs of one signature. It needs no weights."""

    def __init__(self, signature: Signature) -> None:
        if not isinstance(signature, Signature):
            raise FheliumError(f"a Client needs compilation.signature, not a {type(signature).__name__}")
        self.signature = signature
        self._secret = SecretKey(signature.parameters)
        self._encryptors = [_Encryptor(port, self._secret) for port in signature.inputs]
        self._decryptors = [_Decryptor(port, self._secret) for port in signature.outputs]
        self._guards = [(guard, _Decryptor(guard, self._secret)) for guard in signature.guards]

    @property
    def key_id(self) -> str:
        """The name that this client's keys and ciphertexts carry."""
        return self._secret.key_id

    def __repr__(self) -> str:
        return f"Client({self.key_id})"

    def evaluation_keys(self) -> EvaluationKeySet:
        """Generates the public keys that the server needs, and no others."""
        return self._secret.generate(self.signature.keys)

    def encrypt(self, *secret_inputs: object) -> Encrypted:
        """One request. An input outside its range is refused."""
        signature = self.signature
        seeds: list[bytes] = []
        tensors = tuple(
            self._encryptors[index](f"input {index}", tensor, Sampler(seeds))
            for index, tensor in enumerate(signature.check_inputs(secret_inputs))
        )
        return Encrypted(
            signature.parameters, self.key_id, signature.request_format, False, tensors, (*seeds,)
        )

    def decrypt(self, response: Encrypted) -> Results:
        """The results, with the source's shapes and dtypes. Keep them from whoever holds `response`."""
        check_encrypted(response, is_response=True, format=self.signature.response_format, key_id=self.key_id)
        tensors = [np.asarray(rows) for rows in response.to("cpu").tensors]
        for (guard, decryptor), rows in zip(self._guards, tensors[len(self._decryptors) :], strict=True):
            slots = decryptor.read_slots(rows)
            guard.check(slots.min(), slots.max())
        return self.signature.restore_results(
            [decrypt(f"result {i}", tensors[i]) for i, decrypt in enumerate(self._decryptors)]
        )
