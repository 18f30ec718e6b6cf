import os

import pytest
import torch


@pytest.fixture(scope="session", autouse=True)
def kernel_cache(tmp_path_factory):
    os.environ["FHELIUM_CACHE"] = str(tmp_path_factory.mktemp("kernels"))


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)
