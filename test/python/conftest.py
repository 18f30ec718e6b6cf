import os

import pytest
import torch
from gpus import GPU_ISAS, open_test_gpu


def pytest_addoption(parser):
    parser.addoption("--gpu", action="store_true", help="run the tests marked gpu on a real one")


@pytest.fixture(params=[pytest.param(isa, marks=pytest.mark.gpu) for isa in GPU_ISAS])
def gpu(request):
    return open_test_gpu(request.config, request.param)


@pytest.fixture(scope="session", autouse=True)
def kernel_cache(tmp_path_factory):
    os.environ["FHELIUM_CACHE"] = str(tmp_path_factory.mktemp("kernels"))


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)
