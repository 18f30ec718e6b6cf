"""The emulator notices what it is there to notice, and the kernels use memory as a GPU likes it."""

import numpy as np
import pytest
import torch
from benchmarks.ptxas import assemble
from exact import LARGEST
from support import Deployment, Square, assert_within, uniform
from torch import nn

import fhelium
from fhelium import CkksConfig, FheliumError, native
from fhelium.backend import EmulatedGpu, NttBackendPolicy
from fhelium.backend.plan import cache_folder
from fhelium.backend.rns.builder import compile_for_gpu, compile_program
from fhelium.cli import main
from fhelium.mlir import ir

DEGREE = 4096
ROWS = np.random.default_rng(0).integers(0, LARGEST, (2, DEGREE))


def forward(x):
    return [x.load(0, [LARGEST], "coeff").ntt()]


class Tampering(EmulatedGpu):
    def __init__(self, change, **options):
        super().__init__(**options)
        self.change = change

    def load(self, kernel):
        with kernel.context:
            self.change(kernel)
        return super().load(kernel)


@pytest.mark.parametrize(("family", "barrier"), [("prepared", 0), ("prepared", -1), ("indexed", 3)])
@pytest.mark.parametrize("order", [0, 1, 2])
def test_a_missing_barrier_shows(family, barrier, order):
    def remove(kernel):
        if barriers := native.find(kernel, "gpu.barrier"):
            barriers[barrier].erase()

    (expected,) = compile_program(DEGREE, [2], forward).run([ROWS])
    plan = compile_for_gpu(
        Tampering(remove, order=order), DEGREE, [2], forward, policy=NttBackendPolicy(family)
    )
    assert not np.array_equal(plan.run([ROWS])[0], expected)


def test_an_access_past_its_own_row_is_a_fault():
    """The next row lies in the same Tensor, so only a check by operand sees this."""

    def lengthen_stride(kernel):
        for op in native.find(kernel, "arith.constant"):
            if str(op.attributes["value"]) == "128 : i64":
                op.attributes["value"] = ir.Attribute.parse("4000 : i64")

    plan = compile_for_gpu(
        Tampering(lengthen_stride), DEGREE, [2], lambda x: [x.load(0, [LARGEST]).offset(1)]
    )
    with pytest.raises(FheliumError, match=r"kernel sum_.* out of bounds .* offset 32768 of \[0, 32768\)"):
        plan.run([ROWS])


def test_a_block_with_too_many_threads_is_a_fault():
    def widen(kernel):
        threads = kernel.attributes["known_block_size"][0]
        kernel.attributes["known_block_size"] = ir.DenseI32ArrayAttr.get([2 * threads, 1, 1])

    with pytest.raises(FheliumError, match="out of bounds"):
        compile_for_gpu(Tampering(widen), DEGREE, [2], forward).run([ROWS])


def test_bank_conflicts_are_counted():
    def remove_swizzle(kernel):
        for op in native.find(kernel, "arith.constant"):
            if str(op.attributes["value"]) == "15 : i64":
                op.attributes["value"] = ir.Attribute.parse("0 : i64")

    gpu = Tampering(remove_swizzle, measures=True)
    compile_for_gpu(gpu, DEGREE, [2], forward).run([ROWS])
    assert sum(each.bank_conflicts for each in gpu.traffic) > 0


def test_scattered_accesses_are_counted():
    gpu = EmulatedGpu(measures=True)
    compile_for_gpu(gpu, DEGREE, [2], forward, policy=NttBackendPolicy("indexed")).run([ROWS])
    assert gpu.traffic[0].sector_bytes > gpu.traffic[0].data_bytes


@pytest.mark.parametrize("width", [4, 8, 16])
@pytest.mark.parametrize("log_n", range(12, 18))
def test_transforms_are_two_coalesced_passes_without_conflicts(log_n, width):
    def body(x):
        return [*forward(x), x.load(0, [LARGEST]).intt()]

    gpu = EmulatedGpu(measures=True)
    plan = compile_for_gpu(gpu, 1 << log_n, [1], body, policy=NttBackendPolicy("prepared", width))
    plan.run([np.zeros((1, 1 << log_n), np.int64)])
    assert [each.launch for each in gpu.traffic] == [0, 0, 1, 1]
    for each in gpu.traffic:
        assert each.data_bytes == each.sector_bytes == 2 * 8 << log_n
        assert each.bank_conflicts == 0


def measure(compilation, *inputs):
    gpu = EmulatedGpu(measures=True)
    Deployment(compilation, device=gpu)(*inputs)
    return gpu.traffic


def test_limbs_digits_and_ciphertexts_share_their_launches():
    config, traffic = CkksConfig(12, [45] * 6, p_bits=[45] * 3, insecure=True), {}
    for count in 1, 3:
        x = uniform(count, 2048)
        traffic[count] = measure(fhelium.build(lambda x: x.roll(1, 1), x, config=config), x)
    assert len(traffic[1]) == len(traffic[3]) == 10
    assert [3 * each.calls for each in traffic[1]] == [each.calls for each in traffic[3]]
    assert all(each.data_bytes == each.sector_bytes for each in traffic[3])
    # Base conversions are inside transforms, and the rest is two sums.
    assert sum(each.kernel.startswith("sum") for each in traffic[1]) == 2


def test_the_gpu_profile_shortens_the_chain_of_launches():
    model, x = nn.Sequential(nn.Linear(784, 128), Square(), nn.Linear(128, 10)), torch.rand(784)
    launches = {}
    for target in "cpu", "cuda":
        compilation = fhelium.build(model, x, target=target)
        assert_within(Deployment(compilation)(x), model(x))
        module = compilation.program.clone().module
        native.run_pipeline(module, "rns-plan-launches", isa="cuda")
        launches[target] = len(native.find(module, "rns.launch"))
    assert launches["cuda"] < 0.7 * launches["cpu"]


def test_ptxas_reports_a_spill():
    sources = []
    compile_for_gpu(
        Tampering(lambda op: sources.append(native.library.ptx(op, cache_folder()))), DEGREE, [2], forward
    )
    assert all(registers <= 128 for registers in assemble(sources, "sm_90").values())
    with pytest.raises(RuntimeError, match="spills on sm_90"):
        assemble([each.replace(".maxntid", ".maxnreg 24 //") for each in sources], "sm_90")


def test_the_command_takes_a_device(tmp_path, capsys):
    np.save(tmp_path / "x.npy", np.linspace(0, 1, 4))
    (tmp_path / "f.mlir").write_text("""
        func.func @f(%x: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
          %y = arith.mulf %x, %x : tensor<4xf64>
          return %y : tensor<4xf64>
        }""")
    arguments = ["run", str(tmp_path / "f.mlir"), str(tmp_path / "x.npy"), "--device"]
    assert main([*arguments, "emulated-cuda"]) == 0
    assert main([*arguments, "cuda:x"]) == 1
    assert "device 'cuda:x' is not supported" in capsys.readouterr().err
