"""Chosen and fixed parameters, and the report."""

import numpy as np
import pytest
import torch
from support import Deployment, assert_within, check, uniform

import fhelium
from fhelium import CkksConfig, FheliumError

SECURE_BITS = {12: 106, 13: 214, 14: 430, 15: 868, 16: 1747, 17: 3523}


@pytest.mark.parametrize("power", [1, 2, 4, 8, 32, 256])
@pytest.mark.parametrize("tolerance", [1e-2, 1e-7])
def test_chosen_parameters_are_secure(power, tolerance):
    x = fhelium.Secret(uniform(64, low=0.9), range=(-1, 1))
    report = fhelium.build(lambda x: x.roll(1) ** power, x, tolerance=tolerance).report
    assert sum(report.q_bits) + sum(report.p_bits) <= SECURE_BITS[report.log_n]
    assert max(report.q_bits + report.p_bits) <= 50
    assert report.depth == power.bit_length() - 1


def test_builds_are_reproducible():
    matrix, x = uniform(9, 30), uniform(30)
    first, second = (fhelium.build(lambda x: (matrix @ x) ** 2, x) for _ in range(2))
    assert first.signature == second.signature
    assert str(first.program) == str(second.program)


def test_config_fixes_the_chain_and_results_keep_their_levels():
    compilation = check(lambda x: x * x, uniform(4096), config=CkksConfig(13, [47, 40, 40, 40]))
    assert (compilation.report.log_n, compilation.report.q_bits) == (13, [47, 40, 40, 40])
    assert [port.level for port in compilation.signature.inputs + compilation.signature.outputs] == [3, 2]


def test_config_with_groups_and_special_primes():
    config = CkksConfig(8, [70, 60, 60], p_bits=[50, 50], insecure=True)
    report = check(lambda x: x.roll(1) ** 4, uniform(128), config=config, tolerance=1e-9).report
    assert (report.q_bits, report.p_bits) == ([35, 35, 30, 30, 30, 30], [50, 50])
    assert "INSECURE" in str(report)


def test_report_counts():
    weight = uniform(16)
    report = fhelium.build(lambda x, y: (x * y + y * y + x * weight).roll(1), uniform(16), uniform(16)).report
    assert (report.ct_ct_multiplies, report.relinearizations, report.ct_pt_multiplies) == (2, 1, 1)
    assert (report.input_ciphertexts, report.output_ciphertexts, report.bootstraps) == (2, 1, 0)
    assert report.estimated_seconds > 0
    assert f"log_n = {report.log_n}" in str(report)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (CkksConfig(12, [50, 40, 40]), "128-bit security allows 106"),
        (CkksConfig(10, [30, 20, 20]), "log_n must be from 12"),
        (CkksConfig(13, [20, 20, 20]), "noise|overflow|too small"),
    ],
)
def test_config_that_cannot_work(config, message):
    with pytest.raises(FheliumError, match=message):
        fhelium.build(lambda x: (x * x) * (x * x), uniform(8), config=config)


@pytest.mark.parametrize("arguments", [(3, [40]), (13, []), (13, [40.5]), (13, [40], [0]), ("13", [40])])
def test_malformed_config(arguments):
    with pytest.raises(FheliumError, match="must"):
        CkksConfig(*arguments)


def test_every_instruction_set_gives_the_same_bits(monkeypatch):
    matrix, x = uniform(10, 40), uniform(40)
    config = CkksConfig(9, [50, 40, 40, 48], insecure=True)
    deployment = Deployment(fhelium.build(lambda x: (matrix @ x + 1) ** 2, x, config=config))
    request = deployment.client.encrypt(x)
    expected = deployment.executable(request)
    assert_within(deployment.client.decrypt(expected), (matrix @ x + 1) ** 2)
    for threads, isa in enumerate(["avx512-ifma", "avx512", "avx2", "neon", "scalar"], 1):
        monkeypatch.setenv("FHELIUM_ISA", isa)
        response = deployment.compilation.link(keys=deployment.keys, threads=threads)(request)
        assert np.array_equal(response.tensors[0], expected.tensors[0])


def test_noise_estimate_covers_the_noise(monkeypatch):
    monkeypatch.setattr("fhelium.ckks.client.rounding_step", lambda port: port.noise / 1e6)
    first, second, x = uniform(64, 64), uniform(64, 64), uniform(64)
    for function in (lambda x: x, lambda x: x.roll(1) * x, lambda x: second @ (first @ x) ** 2):
        compilation = fhelium.build(function, x)
        error = (Deployment(compilation)(x) - function(x)).abs().max()
        assert 0 < error < compilation.report.estimated_errors[0]


def test_float32_cannot_hold_a_tight_tolerance():
    with pytest.raises(FheliumError, match=r"float32, which cannot hold a tolerance of 1e-08"):
        fhelium.build(lambda x: x * x, torch.rand(4), tolerance=1e-8)


def test_small_difference_is_not_taken_for_zero():
    a = torch.tensor([1.7e9, 1.7e9 + 1], dtype=torch.float64)
    with pytest.raises(FheliumError, match="more than double precision"):
        fhelium.build(torch.sub, a + 5e-5, a)


def test_constant_example_stands_for_inputs_of_its_size():
    x = uniform(8)
    run = Deployment(fhelium.build(lambda x: (x * x).sum() ** 2, torch.ones(8, dtype=torch.float64)))
    assert_within(run(x), (x * x).sum() ** 2, 3e-3)
