import copy

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from semisup_parsing.nn.int8 import BoundedInt8Linear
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


needs_avx2 = pytest.mark.skipif(not torch.cpu._is_avx2_supported(), reason="int8 needs AVX2")


@needs_avx2
@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(1, 40), st.sampled_from([4, 12, 64, 100]), st.integers(1, 40), st.booleans())
def test_int8_is_within_its_rounding_whatever_else_is_in_the_batch(rows, size, outputs, has_bias):
    torch.manual_seed(0)
    plain = nn.Linear(size, outputs, has_bias).requires_grad_(False)
    layer = RestingLinear.of(plain, allows_int8=True)
    inputs = torch.randn(rows, size) * torch.logspace(-2, 2, rows)[:, None]
    largest = inputs.abs().amax(1, keepdim=True) * plain.weight.abs().amax(1)
    error = (layer(inputs) - plain(inputs)).abs()
    assert (error <= size * largest * (1 / 128 + 1 / 255) + 1e-6).all() and error.any()
    assert torch.allclose(layer(inputs)[:1], layer(inputs[:1]), rtol=1e-5, atol=1e-7)


@needs_avx2
def test_the_largest_products_do_not_overflow_in_int8():
    plain = nn.Linear(64, 16).requires_grad_(False)
    plain.weight[:8], plain.weight[8:] = 1.0, -1.0
    inputs = torch.ones(3, 64).index_fill(1, torch.tensor(0), -1.0)
    assert torch.allclose(RestingLinear.of(plain, allows_int8=True)(inputs), plain(inputs))


@needs_avx2
@pytest.mark.parametrize("rows", [1, 9, 33])
def test_bounded_inputs_are_rounded_to_the_nearest_byte_at_their_ends_too(rows):
    torch.manual_seed(0)
    inputs = (3 * torch.randn(rows, 48)).clamp(-1, 1)
    error = BoundedInt8Linear(torch.eye(48))(inputs) - inputs
    assert error.abs().max() <= 1 / 255 + 1e-5 and error[inputs.abs() == 1].abs().max() < 1e-5
