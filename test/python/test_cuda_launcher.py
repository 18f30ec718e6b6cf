"""The launcher, against a stand-in for the driver that keeps the API's rules and runs graphs on the emulator.

The structures and the enumerations are those of cuda-bindings. Only its functions are replaced.
"""

import ctypes
import gc
import graphlib
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from cuda.bindings import driver
from support import Deployment, assert_within, uniform

import fhelium
from fhelium import CkksConfig, FheliumError, native
from fhelium.backend import CudaGpu
from fhelium.backend.gpu import cuda
from fhelium.backend.plan import cache_folder

OK, Attribute = driver.CUresult.CUDA_SUCCESS, driver.CUdevice_attribute
X = torch.linspace(-1, 1, 128, dtype=torch.float64)


def function(x):
    return x * x.roll(1)


def read(address, *shape):
    return np.ctypeslib.as_array(ctypes.cast(address, ctypes.POINTER(ctypes.c_int64)), shape)


class Stream:
    def __init__(self, handle):
        self.cuda_stream, self.waited_for = handle, []

    def wait_stream(self, other):
        self.waited_for.append(other)


class FakeDriver:
    def __init__(self):
        self.version, self.chip, self.ratio, self.failing = 13000, (9, 0), 2, {}
        self.calls, self.contexts, self.objects, self.kernels, self.streams = [], [], {}, {}, []
        self.stream, self.recorded = Stream(0), []

    def call(self, name, *arguments):
        self.calls.append(name)
        if name in self.failing:
            return self.failing[name], None
        if name.startswith(("cuModule", "cuGraphAdd", "cuGraphInstantiate", "cuGraphLaunch")):
            assert self.contexts == [77]
        result = getattr(self, name)(*arguments)
        return (OK,) if result is None else (OK, result)

    def keep(self, kind, value):
        handle = len(self.calls)
        self.objects[handle] = value
        return kind(handle)

    def cuInit(self, flags):
        assert flags == 0

    def cuDriverGetVersion(self):
        return self.version

    def cuDeviceGet(self, ordinal):
        return driver.CUdevice(ordinal)

    def cuDeviceGetAttribute(self, attribute, device):
        return {
            Attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: self.chip[0],
            Attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: self.chip[1],
            Attribute.CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO: self.ratio,
        }[attribute]

    def cuDevicePrimaryCtxRetain(self, device):
        return driver.CUcontext(77)

    def cuCtxPushCurrent(self, context):
        self.contexts.append(int(context))

    def cuCtxPopCurrent(self):
        return driver.CUcontext(self.contexts.pop())

    def cuModuleLoadData(self, image):
        assert image.endswith(b"\0")
        return self.keep(driver.CUmodule, image[:-1].decode())

    def cuModuleGetFunction(self, module, name):
        ptx = self.objects[int(module)]
        assert f".entry {name.decode()}(" in ptx
        return self.keep(driver.CUfunction, ptx)

    def cuGraphCreate(self, flags):
        return self.keep(driver.CUgraph, {})

    def cuGraphAddKernelNode(self, graph, dependencies, count, node):
        assert count == len(set(map(int, dependencies)))
        ptx = self.objects[int(node.func)]
        assert f".maxntid {node.blockDimX}, {node.blockDimY}, {node.blockDimZ}" in ptx
        assert (node.gridDimZ, node.sharedMemBytes, node.gridDimY < 65536) == (1, 0, True)
        arguments = [
            read(int(place), 1)[0].item() for place in read(node.kernelParams, ptx.count(".param .u64"))
        ]
        handle = self.keep(driver.CUgraphNode, (self.kernels[ptx], node.gridDimX, node.gridDimY, *arguments))
        self.objects[int(graph)][int(handle)] = list(map(int, dependencies))
        return handle

    def cuGraphInstantiate(self, graph, flags):
        return self.keep(driver.CUgraphExec, dict(self.objects[int(graph)]))

    def cuGraphDestroy(self, graph):
        del self.objects[int(graph)]

    cuGraphExecDestroy = cuGraphDestroy

    def cuGraphLaunch(self, executable, stream):
        """Of the nodes that may run, the last goes first."""
        self.streams.append(stream)
        order, ready = graphlib.TopologicalSorter(self.objects[int(executable)]), []
        order.prepare()
        while order.is_active():
            ready = sorted([*ready, *order.get_ready()])
            kernel, blocks, calls, limbs, words, limb_stride, word_stride = self.objects[node := ready.pop()]
            unbounded = np.full((calls, limb_stride), 1 << 30)
            assert not kernel.run(
                blocks, 0, read(limbs, calls, limb_stride), read(words, calls, word_stride), unbounded, None
            )
            order.done(node)


@pytest.fixture
def fake(monkeypatch):
    fake, make_ptx = FakeDriver(), native.library.ptx

    def remember(kernel, folder):
        ptx = make_ptx(kernel, folder)
        fake.kernels[ptx] = native.library.EmulatedKernel(kernel, cache_folder())
        return ptx

    for name in filter(lambda name: name.startswith("cu"), vars(FakeDriver)):
        monkeypatch.setattr(driver, name, lambda *arguments, name=name: fake.call(name, *arguments))
    monkeypatch.setattr(native.library, "ptx", remember)
    monkeypatch.setattr(cuda, "_functions", {})
    streams = {
        "is_available": lambda: True,
        "current_device": lambda: 0,
        "current_stream": lambda device: fake.stream,
    }
    monkeypatch.setattr(cuda, "torch", SimpleNamespace(cuda=SimpleNamespace(**streams), device=torch.device))
    monkeypatch.setattr(
        torch.Tensor, "record_stream", lambda tensor, stream: fake.recorded.append((tensor, stream))
    )
    yield fake
    gc.collect()


def deploy(resident=lambda tensor: False):
    """The stand-in's memory is the CPU's."""
    gpu = CudaGpu()
    gpu.device, gpu.holds = torch.device("cpu"), resident
    return Deployment(fhelium.build(function, X, config=CkksConfig(8, [50, 40], insecure=True)), device=gpu)


@pytest.mark.parametrize(("ratio", "isa"), [(2, "cuda"), (64, "cuda-integer")])
def test_a_call_is_one_graph_launch(ratio, isa, fake):
    fake.ratio = ratio
    assert CudaGpu().isa == isa
    run = deploy()
    request = run.client.encrypt(X)
    fake.calls.clear()
    response = run.executable(request)
    assert fake.calls == ["cuCtxPushCurrent", "cuGraphLaunch", "cuCtxPopCurrent"]
    assert np.array_equal(response.tensors[0], run.compilation.link(keys=run.keys)(request).tensors[0])
    del run
    gc.collect()
    assert fake.calls[-1] == "cuGraphExecDestroy"


def test_resident_tensors_are_read_in_place(fake):
    run = deploy(resident=lambda tensor: True)
    assert_within(run(X), function(X))
    run.keys["key.relinearize"].rows.numpy()[:-1] = 0
    with pytest.raises(FheliumError, match="damaged"):
        run(X)


def test_a_new_stream_waits_for_the_last(fake):
    run = deploy(resident=lambda tensor: True)
    run(X)
    first, fake.stream = fake.stream, Stream(5)
    assert_within(run(X), function(X))
    run(X)
    assert (fake.streams, fake.stream.waited_for) == ([0, 5, 5], [first])
    assert any(
        tensor is run.keys["key.relinearize"].rows and stream is fake.stream
        for tensor, stream in fake.recorded
    )


def test_grids_that_are_too_tall_are_cut(fake, monkeypatch):
    monkeypatch.setattr("fhelium.backend.gpu.tables._MOST_CALLS", 1)
    assert_within(deploy()(X), function(X))


@pytest.mark.parametrize(
    "name",
    sorted(name for name in vars(FakeDriver) if name.startswith("cu") and name != "cuGraphExecDestroy"),
)
def test_every_driver_call_is_checked(name, fake):
    fake.failing[name] = driver.CUresult.CUDA_ERROR_UNKNOWN
    with pytest.raises(FheliumError, match=f"{name} failed with CUDA_ERROR_UNKNOWN"):
        deploy()(X)
    assert not fake.contexts or name == "cuCtxPopCurrent"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"failing": {"cuInit": driver.CUresult.CUDA_ERROR_NO_DEVICE}}, "there is no GPU here"),
        (
            {"failing": {"cuGraphInstantiate": driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY}},
            "too little free memory",
        ),
        ({"version": 11040}, r"driver is for CUDA 11\.4, but Fhelium needs 12\.0"),
        ({"chip": (6, 1)}, r"compute capability 6\.1"),
    ],
)
def test_unfit_machines(change, message, fake):
    vars(fake).update(change)
    with pytest.raises(FheliumError, match=message):
        deploy()


def test_too_little_memory_for_torch(fake, monkeypatch):
    def refuse(*arguments):
        raise torch.OutOfMemoryError

    monkeypatch.setattr("fhelium.backend.gpu.uploads.Upload.__init__", refuse)
    with pytest.raises(FheliumError, match=r"too little free memory: the program needs [\d.]+ MB"):
        deploy()


def test_a_torch_without_cuda(fake):
    cuda.torch.cuda.is_available, cuda.torch.__version__ = lambda: False, "2.13.0+cpu"
    with pytest.raises(FheliumError, match="install a CUDA build"):
        CudaGpu()


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "cuda.bindings.driver", None)
    with pytest.raises(FheliumError, match=r"extra \[cuda\]"):
        fhelium.build(function, uniform(4)).link(device="cuda")


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_without_a_gpu():
    with pytest.raises(FheliumError, match=r"no NVIDIA driver|no GPU here|cannot use the GPU"):
        fhelium.build(function, uniform(4)).link(device="cuda")
