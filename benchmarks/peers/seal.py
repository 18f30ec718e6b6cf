"""Plain SEAL, through TenSEAL's bindings of its API."""

import json
import sys

import numpy as np
from tenseal import sealapi

from benchmarks.timing import measure
from benchmarks.workloads import PARAMETER_SETS, ParameterSet


class Party:
    """Client and server in one. Results go into objects that are reused, which is SEAL's fastest way."""

    def __init__(self, chosen: ParameterSet) -> None:
        degree = 2**chosen.log_n
        description = sealapi.EncryptionParameters(sealapi.SCHEME_TYPE.CKKS)
        description.set_poly_modulus_degree(degree)
        # SEAL has one special prime, which must be as large as any other.
        description.set_coeff_modulus(
            sealapi.CoeffModulus.Create(degree, [*chosen.q_bits, max(chosen.q_bits)])
        )
        context = sealapi.SEALContext(description, True, sealapi.SEC_LEVEL_TYPE.NONE)
        keys = sealapi.KeyGenerator(context)
        self.scale = float(2 ** chosen.q_bits[-1])
        self.encoder, self.evaluator = sealapi.CKKSEncoder(context), sealapi.Evaluator(context)
        self.encryptor = sealapi.Encryptor(context, keys.secret_key())
        self.decryptor = sealapi.Decryptor(context, keys.secret_key())
        self.square_key, self.rotation_key = sealapi.RelinKeys(), sealapi.GaloisKeys()
        keys.create_relin_keys(self.square_key)
        keys.create_galois_keys([3], self.rotation_key)  # SEAL numbers slots by powers of 3.
        self.plain, self.input, self.output = sealapi.Plaintext(), sealapi.Ciphertext(), sealapi.Ciphertext()

    def encrypt(self, values: list[float]) -> None:
        self.encoder.encode(values, self.scale, self.plain)
        self.encryptor.encrypt_symmetric(self.plain, self.input)

    def rotate(self) -> None:
        self.evaluator.rotate_vector(self.input, 1, self.rotation_key, self.output)

    def multiply(self) -> None:
        self.evaluator.square(self.input, self.output)
        self.evaluator.relinearize_inplace(self.output, self.square_key)
        self.evaluator.rescale_to_next_inplace(self.output)

    def decrypt(self) -> list[float]:
        self.decryptor.decrypt(self.output, self.plain)
        return self.encoder.decode_double(self.plain)


def run(chosen: ParameterSet) -> dict[str, float]:
    party = Party(chosen)
    x = np.random.default_rng(0).uniform(-1, 1, 2 ** (chosen.log_n - 1))
    values = x.tolist()
    figures = {"encrypt": measure(lambda: party.encrypt(values)), "rotate": measure(party.rotate)}
    error = np.abs(party.decrypt() - np.roll(x, -1)).max()
    figures |= {"multiply": measure(party.multiply), "decrypt": measure(party.decrypt)}
    return figures | {"error": max(error, np.abs(party.decrypt() - x * x).max())}


if __name__ == "__main__":
    print(json.dumps(run(PARAMETER_SETS[sys.argv[1]])))
