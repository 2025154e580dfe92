import pytest
import torch

from semisup_parsing.nn.products import PackedLinear


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.1)])
@pytest.mark.parametrize(("outputs", "size"), [(24, 16), (1024, 512)])
def test_a_product_is_right_whether_or_not_its_weight_is_packed(dtype, tolerance, outputs, size):
    torch.manual_seed(0)
    weight, bias = torch.randn(outputs, size) / size**0.5, torch.randn(outputs)
    layer = PackedLinear(weight, dtype, bias)
    for rows in (1, 9, 37):
        inputs = torch.randn(rows, size)
        expected = inputs.double() @ weight.double().T + bias
        assert (layer(inputs) - expected).abs().max() < tolerance
