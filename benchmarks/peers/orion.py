"""Orion v2, at the fastest 128-bit settings that we know for each model."""

import json
import sys
from contextlib import redirect_stdout

import orion_compiler
import orion_evaluator
import torch
from lattigo import ckks, rlwe
from orion_compiler import nn

from benchmarks.timing import measure
from benchmarks.workloads import MODELS

LOG_N = 13
BSGS_RATIO = 8
CHAINS = {"mlp": ([36, *[32] * 3], [41] * 2)} | dict.fromkeys(("mlp3", "lola"), ([29, *[26] * 5], [27] * 2))
"""The bits of Q and of P."""


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__()
        for depth, (kind, *arguments) in enumerate(MODELS[name].layers):
            options = {"bsgs_ratio": BSGS_RATIO} if kind in ("Linear", "Conv2d") else {}
            layer = nn.Quad if kind == "Square" else getattr(nn, kind)
            self.add_module(f"{kind}{depth}", layer(*arguments, **options))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for step in self.children():
            x = step(x)
        return x


def compile_model(name: str, model: Network, example: torch.Tensor) -> orion_evaluator.Model:
    q_bits, p_bits = CHAINS[name]
    uniform_ternary_weight = 2**LOG_N * 2 // 3
    settings = orion_compiler.CKKSParams(
        logn=LOG_N,
        logq=q_bits,
        logp=p_bits,
        log_default_scale=q_bits[1],
        h=uniform_ternary_weight,
        ring_type="standard",
    )
    compiler = orion_compiler.Compiler(model, settings)
    compiler.fit(example)
    return orion_evaluator.Model.load(compiler.compile().to_bytes())


def run(name: str) -> dict[str, float]:
    torch.manual_seed(0)
    model, x = Network(name), torch.rand(MODELS[name].shape)
    model.eval()
    clear = model(x).detach()[0]
    compiled = compile_model(name, model, x)

    description, needs, level = compiled.client_params()
    scheme = ckks.Parameters.from_dict(description)
    slots, keygen, codec = scheme.max_slots(), rlwe.KeyGenerator(scheme), ckks.Encoder(scheme)
    secret = keygen.gen_secret_key()
    keys = rlwe.MemEvaluationKeySet(
        keygen.gen_relin_key(secret), [keygen.gen_galois_key(secret, g) for g in needs["galois_elements"]]
    )
    server = orion_evaluator.Evaluator(description, keys.marshal_binary())
    padded = torch.nn.functional.pad(x.flatten(), (0, slots - x.numel())).tolist()
    encryptor = rlwe.Encryptor(scheme, keygen.gen_public_key(secret))
    request = [encryptor.encrypt_new(codec.encode(padded, level, scheme.default_scale())).marshal_binary()]

    seconds = measure(lambda: server.forward(compiled, request))
    response = rlwe.Ciphertext.unmarshal_binary(server.forward(compiled, request)[0])
    decoded = torch.tensor(codec.decode(rlwe.Decryptor(scheme, secret).decrypt_new(response), slots))
    return {
        "evaluate": seconds,
        "error": ((decoded[: len(clear)] - clear).abs().max() / clear.abs().max()).item(),
    }


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        figures = run(sys.argv[1])
    print(json.dumps(figures))
