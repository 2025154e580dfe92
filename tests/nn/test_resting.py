import copy

import pytest
import torch
from torch import nn

from semisup_parsing.nn.resting import RestingLinear


@pytest.mark.parametrize("is_frozen", [False, True])
def test_a_resting_layer_follows_every_change_of_its_weights(is_frozen):
    torch.manual_seed(0)
    plain, inputs = nn.Linear(96, 80), torch.randn(7, 9, 96)
    layer = RestingLinear.of(copy.deepcopy(plain)).requires_grad_(not is_frozen)

    def check():
        with torch.inference_mode():
            assert torch.allclose(layer.eval()(inputs), plain(inputs), atol=1e-5)
            with torch.autocast("cpu", torch.bfloat16):
                assert torch.allclose(layer(inputs).float(), plain(inputs).float(), atol=0.05)
            assert torch.allclose(layer(inputs), plain(inputs), atol=1e-5)

    check()
    plain.reset_parameters()
    layer.load_state_dict(plain.state_dict())
    check()
    layer = copy.deepcopy(layer)
    check()
    for each in () if is_frozen else (plain, layer):
        each.train()(inputs).square().sum().backward()
        torch.optim.Adam(each.parameters(), lr=0.1, fused=True).step()
    check()


def test_a_frozen_layer_passes_gradients_on():
    layer = RestingLinear.of(nn.Linear(4, 3)).requires_grad_(False)
    inputs = torch.zeros(2, 4, requires_grad=True)
    layer(inputs).sum().backward()
    assert torch.allclose(inputs.grad, layer.weight.sum(0).expand(2, 4))
