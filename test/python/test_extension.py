"""Execution handles, state with effects, and Python implementations."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from support import Deployment, assert_within, uniform

import fhelium
from fhelium import CkksConfig, FheliumError
from fhelium import compile as fc
from fhelium.backend import (
    BackendWorkspace,
    BoundResource,
    Implementation,
    ImplementationRegistry,
    ResourceRequirement,
    TensorRequirement,
    TensorRequirements,
)
from fhelium.ckks import encoding, sampling
from fhelium.mlir import ir
from fhelium.mlir.dialects import fhe, material, rns

CONFIG = CkksConfig(8, [50, 40, 40], p_bits=[50], insecure=True)
X = torch.linspace(-1, 1, 128, dtype=torch.float64)


def function(x):
    return (x.roll(-1) + x) * x


def moduli(invocation):
    return torch.tensor(invocation.primes).repeat(invocation.shape[0] // len(invocation.primes))[:, None]


class Add(Implementation):
    """A sum that counts its calls in a mutable Tensor, and logs them through a handle."""

    name, op_name = "add", "fhe.add"

    def tensor_requirements(self, operation, config):
        return TensorRequirements(
            {"calls": TensorRequirement([None], label="counter")}, {"mark": ir.UnitAttr.get()}
        )

    def resource_requirements(self, operation, config):
        return [ResourceRequirement("log", "list")]

    def execute(self, invocation):
        invocation.tensors["calls"].add_(1)
        invocation.resources["log"].append(invocation)
        return invocation.inputs[0].add_(invocation.inputs[1]) % moduli(invocation)


def build_with(implementation):
    compilation = fhelium.build(function, X, config=CONFIG, implementations=[implementation])
    fc.prepare_material_bindings(compilation, keys={"counter": torch.zeros(2, dtype=torch.int64)})
    return compilation


def lists():
    return BackendWorkspace(materializer=lambda requirement: [])


# Implementations


def test_an_implementation_takes_over_with_its_tensors_and_handles():
    compilation, log = build_with(Add()), []
    (handle,) = compilation.program.find("material.resource")
    assert isinstance(handle, fc.ResourceRefOp)
    assert (handle.symbol.value, handle.result.type.kind) == ("log", "list")
    run = Deployment(compilation, workspace=BackendWorkspace([BoundResource("log", "list", log)]), threads=2)
    with ThreadPoolExecutor(3) as pool:
        for y in pool.map(run, [X] * 6):
            assert_within(y, function(X))
    assert len(log) == 6
    assert log[0].tensors["calls"] is compilation.material_bindings["add.calls"]
    assert (log[0].op_name, "mark" in log[0].attributes) == ("fhe.add", True)
    assert isinstance(log[0].signature.results[0], fhe.CiphertextType)
    assert_within(compilation.simulate(X), function(X), 1e-12)


class Scalar(Implementation):
    """Any `rns` op that gives a polynomial can be taken over, here with Python's integers."""

    name = "scalar"

    def __init__(self, op_name, compute):
        self.op_name, self.compute, self.calls = op_name, compute, 0

    def execute(self, invocation):
        self.calls += 1
        rows = self.compute([x.numpy().astype(object) for x in invocation.inputs])
        return torch.from_numpy((rows % moduli(invocation).numpy()).astype(np.int64))


@pytest.mark.parametrize(
    ("op_name", "compute"),
    [
        ("rns.sub", lambda x: x[0] - x[1]),
        ("rns.dot", lambda x: sum(a * b for a, b in zip(x, x[len(x) // 2 :], strict=False))),
    ],
)
def test_lowered_ops_are_taken_over_bit_for_bit(op_name, compute):
    native, implementation = Deployment(fhelium.build(function, X, config=CONFIG)), Scalar(op_name, compute)
    executable = fhelium.build(function, X, config=CONFIG, implementations=[implementation]).link(
        keys=native.keys
    )
    request = native.client.encrypt(X)
    assert np.array_equal(executable(request).tensors[0], native.executable(request).tensors[0])
    assert implementation.calls > 1


def test_public_slots_reach_an_implementation_live():
    class Constant(Implementation):
        name, op_name = "constant", "fhe.add_plain"

        def execute(self, invocation):
            rows, slots = invocation.inputs
            rows[: len(invocation.primes)] += round(
                slots[0, 0].item() * invocation.signature.results[0].scale
            )
            return rows % moduli(invocation)

    bias = torch.full((128,), 0.5, dtype=torch.float64)
    run = Deployment(fhelium.build(lambda x: x + bias, X, config=CONFIG, implementations=[Constant()]))
    assert_within(run(X), X + 0.5)
    bias.fill_(-0.5)
    assert_within(run(X), X - 0.5)


def test_a_whole_key_switch_asks_for_its_key():
    class Checked(Implementation):
        name, op_name = "checked", "fhe.relinearize"

        def tensor_requirements(self, operation, config):
            level = operation.result.type.level
            rows = 2 * len(config.digits_at(level)) * len(config.primes_at(level) + config.p) + 1
            return TensorRequirements(
                {"key": TensorRequirement([rows, config.degree], description=fhe.KeyAttr.get(level))}
            )

        def execute(self, invocation):
            raise KeyboardInterrupt(invocation.tensors["key"])

    run = Deployment(fhelium.build(function, X, config=CONFIG, implementations=[Checked()]))
    with pytest.raises(KeyboardInterrupt) as stop:
        run(X)
    assert stop.value.args[0] is run.keys["checked.key"].rows


def test_deferral_keeps_the_assignment_and_asks_again():
    class Patient(Add):
        def tensor_requirements(self, operation, config):
            return config and super().tensor_requirements(operation, config)

    class Rival(Add):
        name = "rival"

    compilation = fc.capture(function, X, implementations=[Patient()])
    head, tail = fc.default_pipeline(config=CONFIG).split_after("fhe-place-levels")
    head.append(fc.PrepareOperationOperandsPass())
    head.run(compilation)
    assert compilation.program.find("fhe.add")[0].attributes["material.implementation"].value == "add"
    compilation.registry = ImplementationRegistry([Rival(), Patient()])
    tail.run(compilation)
    assert [op.implementation.value for op in compilation.program.find("material.invoke")] == ["add"]


def test_unsupported_ops_stay_native():
    class Picky(Add):
        def supports(self, operation):
            return False

    assert_within(Deployment(build_with(Picky()))(X), function(X))


def test_deferring_for_ever_is_an_error():
    class Never(Add):
        def tensor_requirements(self, operation, config):
            return None

    with pytest.raises(FheliumError, match=r"\"add\" has not taken over 'fhe\.add'"):
        build_with(Never())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows[1:], "must give an int64 Tensor of shape"),
        (lambda rows: rows.double(), "must give an int64 Tensor of shape"),
        (lambda rows: None, "must give an int64 Tensor of shape"),
        (lambda rows: -rows, "gave residues outside"),
        (lambda rows: rows * 4, "gave residues outside"),
    ],
)
def test_a_wrong_result_is_refused(spoil, message):
    class Wrong(Add):
        def execute(self, invocation):
            return spoil(super().execute(invocation))

    with pytest.raises(FheliumError, match=f"the implementation 'add' of 'fhe.add' {message}"):
        Deployment(build_with(Wrong()), workspace=lists())(X)


def test_registry_mistakes():
    with pytest.raises(FheliumError, match="already registered as 'add'"):
        ImplementationRegistry([Add(), Add()])
    with pytest.raises(FheliumError, match="an instance of Implementation"):
        ImplementationRegistry([Add])
    with pytest.raises(FheliumError, match=r"can take over .* but not 'rns\.stack'"):
        build_with(Scalar("rns.stack", None))
    for name in "func.return", "fhe.rotat":
        with pytest.raises(FheliumError, match="is not an op of the fhe or the rns dialect"):
            build_with(Scalar(name, None))
    compilation = build_with(Add())
    compilation.registry = ImplementationRegistry()
    with pytest.raises(FheliumError, match=r"'add' of 'fhe\.add' is not registered"):
        Deployment(compilation, workspace=lists())


def test_a_saved_compilation_finds_its_implementation_by_name(tmp_path):
    fc.save_compilation(build_with(Add()), tmp_path / "file", materials=["add.calls"])
    loaded = fc.load_compilation(tmp_path / "file", implementations=[Add()])
    assert_within(Deployment(loaded, workspace=lists())(X), function(X))
    assert loaded.material_bindings["add.calls"].tolist() == [1, 1]


# Handles


def test_missing_handles_and_materials_are_listed_together():
    with pytest.raises(FheliumError, match=r"@key\.rotate\.1.*@add\.calls.*handle\(s\) @log"):
        fhelium.build(function, X, config=CONFIG, implementations=[Add()]).link()


def test_the_materializer_makes_only_what_is_missing_and_only_once():
    asked = []
    compilation, workspace = (
        build_with(Add()),
        BackendWorkspace(materializer=lambda need: asked.append(need) or []),
    )
    for _ in range(2):
        Deployment(compilation, workspace=workspace)(X)
    assert asked == [ResourceRequirement("log", "list")]
    assert len(workspace.named_resources["log"].value) == 2


def test_wrong_handles():
    compilation = build_with(Add())
    with pytest.raises(FheliumError, match="@log must be a BoundResource of kind 'list'"):
        Deployment(compilation, workspace=BackendWorkspace([BoundResource("log", "sampler", [])]))
    with pytest.raises(FheliumError, match=r"handle\(s\) @log are missing"):
        Deployment(compilation, workspace=BackendWorkspace(materializer=lambda need: None))
    with pytest.raises(FheliumError, match="is a Tensor, and so a material"):
        BoundResource("log", "list", torch.zeros(1))


# Effects


class CountingSampler(fhelium.Sampler):
    draws = 0

    def draw(self, distribution, out):
        self.draws += 1
        return super().draw(distribution, out)


def test_no_pass_merges_drops_or_freezes_a_draw():
    def add_noise(compilation):
        (stack,) = compilation.program.find("rns.stack")
        first = stack.operands[0]
        rows = ir.RankedTensorType.get([1, first.type.degree], ir.IntegerType.get_signless(64))
        with ir.InsertionPoint(stack):
            sampler = material.resource(material.HandleType.get("sampler"), "noise")
            draws = [rns.sample(rows, sampler, "error") for _ in range(3)]
            kind = rns.PolyType.get(first.type.degree, "coeff", first.type.primes)
            difference = rns.sub(*(rns.from_integers(kind, each, 0) for each in draws[:2]))
            stack.operands[0] = rns.add(first, rns.ntt(first.type, difference))

    compilation, pipeline = fc.capture(function, X), fc.default_pipeline(config=CONFIG)
    pipeline.insert_after("convert-fhe-to-rns", add_noise, "cse,canonicalize,sccp,remove-dead-values")
    pipeline.run(compilation)
    sampler = CountingSampler()
    run = Deployment(compilation, workspace=BackendWorkspace([BoundResource("noise", "sampler", sampler)]))
    assert sampler.draws == 0
    request = run.client.encrypt(X)
    first, second = run.executable(request), run.executable(request)
    assert sampler.draws == 6
    assert not np.array_equal(first.tensors[0], second.tensors[0])
    assert_within(run.client.decrypt(second), function(X))


def test_encryption_draws_from_its_sampler_each_time(monkeypatch):
    client, drawn, draw = (
        fhelium.Client(fhelium.build(function, X, config=CONFIG).signature),
        [],
        fhelium.Sampler.draw,
    )
    monkeypatch.setattr(
        fhelium.Sampler, "draw", lambda *arguments: drawn.append(arguments[1]) or draw(*arguments)
    )
    assert client.encrypt(X).seeds != client.encrypt(X).seeds
    assert drawn == ["error", "uniform"] * 2


def test_rounding_state_is_a_live_tensor_that_every_call_advances():
    weight = uniform(128)
    compilation, pipeline = fc.capture(lambda x: x * weight + weight, X), fc.default_pipeline(config=CONFIG)
    pipeline.replace("convert-fhe-to-rns", fc.NativePass("convert-fhe-to-rns", stochastic_rounding=True))
    pipeline.append("cse,canonicalize")
    pipeline.run(compilation)
    assert isinstance(compilation.program.material_descriptions["state.rounding"], fhe.RoundingAttr)
    state = compilation.material_bindings["state.rounding"]
    start, run = state.clone(), Deployment(compilation)
    assert torch.equal(state, start)

    request = run.client.encrypt(X)
    first, second = run.executable(request), run.executable(request)
    assert state[4] == 4
    assert not np.array_equal(first.tensors[0], second.tensors[0])
    assert_within(run.client.decrypt(second), X * weight + weight)
    state.copy_(start)
    assert np.array_equal(run.executable(request).tensors[0], first.tensors[0])


def test_stochastic_rounding_has_no_bias():
    state = sampling.make_rounding_state()
    (digits,) = encoding.to_digits(np.full(1 << 16, -2.75), 1, 1 << 16, state)
    assert set(digits) == {-3, -2}
    assert digits.mean() == pytest.approx(-2.75, abs=0.015)
    assert not np.array_equal(state[:4], sampling.make_rounding_state()[:4])


def test_a_forked_child_rounds_differently():
    state, (read, write) = sampling.make_rounding_state(), os.pipe()
    if os.fork() == 0:
        os.write(write, sampling.draw_fractions(state, 8).tobytes())
        os._exit(0)
    os.wait()
    assert os.read(read, 64) != sampling.draw_fractions(state, 8).tobytes()
