"""Transforms and whole programs on a GPU, bit for bit. `make test-gpu` runs these on a real one."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from exact import LARGEST, LAST_NARROW, MIDDLE, Residues, check
from gpus import in_each_order
from support import Deployment, Square, assert_within, uniform
from test_extension import Add, build_with, lists
from torch import nn

import fhelium
from fhelium import CkksConfig, FheliumError
from fhelium import compile as fc
from fhelium.backend import CudaGpu, NttBackendPolicy
from fhelium.backend.rns.builder import compile_for_gpu, compile_program

SMALL = CkksConfig(8, [50, 40, 40], insecure=True)
POLICIES = NttBackendPolicy.all()


def assert_same_bits(run, executable, gpu, *inputs):
    request = run.client.encrypt(*inputs)
    expected = run.executable(request)
    for _ in in_each_order(gpu):
        response = executable(request)
        for ours, theirs in zip(response.tensors, expected.tensors, strict=True):
            np.testing.assert_array_equal(ours, theirs)
    return run.client.decrypt(response)


def compare(function, gpu, *inputs, tolerance=1e-3, **options):
    run = Deployment(fhelium.build(function, *inputs, tolerance=tolerance, **options))
    result = assert_same_bits(run, run.compilation.link(keys=run.keys, device=gpu), gpu, *inputs)
    assert_within(result, function(*inputs), tolerance)
    return run


# Transforms


def fused(x, primes=(LAST_NARROW, LARGEST)):
    """Transforms alone, after a sum, and before one."""
    a, b = x.load(0, primes), x.load(0, primes, "coeff")
    raised = x.load(2, [MIDDLE]).intt().convert(primes).ntt()
    return [a.intt(), b.ntt(), (a * a).intt(), a.scale(3) - b.offset(1).ntt(), raised]


@pytest.mark.parametrize("policy", POLICIES, ids=str)
def test_every_family_against_big_integers(policy, gpu):
    for degree in 256 if policy.radix == 16 else 64, 4096:
        arguments = [Residues((LAST_NARROW, LARGEST, MIDDLE))]
        check(degree, arguments, fused, ["random", "mixed extremes"], gpu, policy=policy)


@pytest.mark.parametrize("log_n", range(7, 18))
def test_every_ring_against_the_cpu(log_n, gpu):
    """The tiles differ with the ring and the width."""

    def body(x):
        return [x.load(0, [LARGEST], "coeff").ntt(), x.load(0, [LARGEST]).intt()]

    rows = np.random.default_rng(0).integers(0, LARGEST, (1, 1 << log_n))
    (expected,) = compile_program(1 << log_n, [1], body).run([rows])
    for policy in POLICIES:
        if policy.fits(log_n) and (policy.family == "prepared" or policy.radix == 16):
            (result,) = compile_for_gpu(gpu, 1 << log_n, [1], body, policy=policy).run([rows])
            np.testing.assert_array_equal(result, expected, str(policy))


# Programs


@pytest.mark.parametrize("target", ["cpu", "cuda"])
def test_perceptron(target, gpu):
    model = nn.Sequential(nn.Linear(40, 12), Square(), nn.Linear(12, 3)).double()
    compare(model, gpu, uniform(40), target=target, config=CkksConfig(9, [50, 40, 40, 40], insecure=True))


def test_secure_ring_with_default_options(gpu):
    weight = uniform(5, 30)
    compare(lambda x: (weight @ x) ** 2, gpu, uniform(30), target="cuda")


def test_several_inputs_results_and_ciphertexts(gpu):
    compare(
        lambda a, b: (a @ b, a.sum(0) + 1), gpu, uniform(16, 16), uniform(16, 16), config=SMALL, target="cuda"
    )


def test_levels_of_several_primes_and_long_digits(gpu):
    config = CkksConfig(12, [70, 60, 60], p_bits=[50] * 4, insecure=True)
    compare(lambda x: x.roll(1) ** 4, gpu, uniform(2048), config=config, tolerance=1e-9)


@pytest.mark.parametrize("family", ["compact", "radix", "indexed"])
def test_pinned_families(family, gpu):
    compare(lambda x: x * x.roll(1), gpu, uniform(128), config=SMALL, ntt=NttBackendPolicy(family))


def test_a_program_that_computes_nothing(gpu):
    compare(lambda x: (x, x - x), gpu, uniform(128), config=SMALL)


def test_host_ops_run_between_graphs(gpu):
    run = Deployment(build_with(Add()), workspace=lists())
    executable = run.compilation.link(keys=run.keys, device=gpu, workspace=lists())
    assert_same_bits(run, executable, gpu, uniform(128))


# Materials


def rotated(x):
    return x * x.roll(1)


def test_weights_are_live(gpu):
    weight, x = uniform(128), uniform(128)
    run = Deployment(fhelium.build(lambda x: x * weight, x, config=SMALL), device=gpu)
    assert_within(run(x), x * weight)
    weight.numpy()[:] *= -1
    assert_within(run(x), x * weight)


def test_clients_take_turns_on_one_graph(gpu):
    x = uniform(128)
    first = Deployment(fhelium.build(rotated, x, config=SMALL), device=gpu)
    other = fhelium.Client(first.compilation.signature)
    second = first.executable.with_keys(other.evaluation_keys())
    calls = [lambda: first(x), lambda: other.decrypt(second(other.encrypt(x)))] * 4
    with ThreadPoolExecutor(3) as pool:
        for result in pool.map(lambda call: call(), calls):
            assert_within(result, rotated(x))


@pytest.mark.parametrize("view", [lambda rows: rows, torch.Tensor.numpy], ids=["torch", "numpy"])
def test_writes_to_keys_reach_the_gpu(view, gpu):
    x = uniform(128)
    run = Deployment(fhelium.build(rotated, x, config=SMALL), device=gpu)
    run(x)
    run.client = fhelium.Client(run.compilation.signature)
    for symbol, key in run.client.evaluation_keys().items():
        view(run.keys[symbol].rows)[:] = view(key.rows)
    assert_within(run(x), rotated(x))


def test_a_write_to_a_table_reaches_the_gpu(gpu):
    x = uniform(128)
    run = Deployment(fhelium.build(rotated, x, config=SMALL), device=gpu)
    run.compilation.material_bindings["table.mod_down"].zero_()
    with pytest.raises(FheliumError, match="damaged"):
        run(x)


def test_linking_in_inference_mode(gpu):
    x = uniform(128)
    with torch.inference_mode():
        run = Deployment(fhelium.build(rotated, x, config=SMALL), device=gpu)
    assert_within(run(x), rotated(x))


@pytest.fixture
def real_gpu(gpu):
    if not isinstance(gpu, CudaGpu):
        pytest.skip("needs --gpu")
    return gpu


def test_cuda_tensors_are_bound_without_a_copy(real_gpu):
    x, resources = uniform(128), fc.CkksDeviceResources(device=real_gpu.device)
    compilation = fhelium.build(rotated, x, config=SMALL, resources=resources)
    client = fhelium.Client(compilation.signature)
    keys = client.evaluation_keys().to(real_gpu.device)
    executable = compilation.link(keys=keys, device=real_gpu)
    assert_within(client.decrypt(executable(client.encrypt(x))), rotated(x))
    keys["key.relinearize"].rows.data[:-1].zero_()
    with pytest.raises(FheliumError, match="damaged"):
        client.decrypt(executable(client.encrypt(x)))


def test_the_current_stream_orders_the_call(real_gpu):
    x = uniform(128)
    run = Deployment(fhelium.build(rotated, x, config=SMALL), device=real_gpu)
    source = run.client.encrypt(x).to(real_gpu.device)
    request = run.client.encrypt(torch.zeros(128)).to(real_gpu.device)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(50_000_000)
        request.tensors[0].copy_(source.tensors[0])
        response = run.executable(request)
        assert response.tensors[0].is_cuda
        assert_within(run.client.decrypt(response), rotated(x))


def test_calls_on_two_streams_take_turns(real_gpu, monkeypatch):
    record = real_gpu.record

    def record_slowly(launches):
        """A call's input then waits in the working memory, where the other call could overwrite it."""
        replay = record(launches)
        return lambda: (torch.cuda._sleep(50_000_000), replay())

    monkeypatch.setattr(real_gpu, "record", record_slowly)
    inputs = uniform(128), uniform(128)
    run = Deployment(fhelium.build(rotated, inputs[0], config=SMALL), device=real_gpu)
    first, second = (run.client.encrypt(x).to(real_gpu.device) for x in inputs)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        early = run.executable(first)
    late = run.executable(second)
    torch.cuda.synchronize()
    for response, x in zip((early, late), inputs, strict=True):
        assert_within(run.client.decrypt(response), rotated(x))


def test_too_little_memory_on_a_real_gpu(real_gpu):
    compilation = fhelium.build(rotated, uniform(32768), config=CkksConfig(16, [50] * 8))
    keys = fhelium.Client(compilation.signature).evaluation_keys()
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1e-5)
    try:
        with pytest.raises(FheliumError, match="too little free memory"):
            compilation.link(keys=keys, device=real_gpu)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
