import pytest
import torch

from semisup_parsing.training.averaging import WeightAverage


@pytest.mark.parametrize(("horizon", "lag"), [(0, 0), (50, 45)])
def test_the_average_trails_a_steady_drift_by_its_horizon(horizon, lag):
    weight = torch.nn.Parameter(torch.zeros(()))
    average = WeightAverage([weight], horizon)
    for step in range(1, 1_001):
        weight.data.fill_(step)
        average.update(step, is_last_of_epoch=False)
    with average.applied():
        assert weight.item() == pytest.approx(1_000 - lag, abs=0.01)
    assert weight.item() == 1_000
