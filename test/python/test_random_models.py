"""Seeded random networks meet their tolerance: all are simulated, and a sample is decrypted."""

import pytest
from approximated import check_approximated
from random_models import draw_model


@pytest.mark.parametrize("seed", range(24))
def test_random_model(seed):
    model, example, options = draw_model(seed)
    check_approximated(model, example, encrypted=seed % 3 == 0, **options)
