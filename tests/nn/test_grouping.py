import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from more_itertools import set_partitions

from semisup_parsing.nn.dropout import dropout_mask
from semisup_parsing.nn.grouping import length_groups, padded_length
from semisup_parsing.nn.language_model import LstmLanguageModel
from semisup_parsing.nn.products import Precision
from semisup_parsing.nn.scorer import score_derivations
from tests.nn.toy import RECURSIVE, all_derivations, make_decoder, make_source


@given(st.lists(st.integers(1, 90), min_size=1, max_size=6), st.integers(0, 100))
def test_groups_cost_no_more_than_any_other_partition(lengths, overhead):
    def cost(groups):
        return sum(overhead + len(g) * padded_length(max(lengths[i] for i in g)) for g in groups)

    groups = length_groups(lengths, overhead)
    assert sorted(sum(groups, [])) == list(range(len(lengths)))
    assert cost(groups) == min(map(cost, set_partitions(range(len(lengths)))))


def test_scores_keep_their_order_when_a_batch_is_split():
    decoder = make_decoder(RECURSIVE)
    sources = [make_source(seed, 400 if seed == 2 else None) for seed in range(7)]
    beams = [all_derivations(decoder.tables, s, 2)[: 1 + i % 3] for i, s in enumerate(sources)]
    alone = [score_derivations(decoder, [s], [b]) for s, b in zip(sources, beams, strict=True)]
    torch.testing.assert_close(score_derivations(decoder, sources, beams), torch.cat(alone))


def test_the_language_model_equals_the_chain_rule():
    model = LstmLanguageModel(5, 4, 6, dropout=0.5, precision=Precision("fp32")).eval()
    sequences = [[1, 2], [3] * 200, [], [0, 4, 4, 1], [2]]
    for sequence, score in zip(sequences, model(sequences), strict=True):
        hidden = model.lstm(model.embedding.weight[[5, *sequence]])[0]
        steps = model.output(hidden).log_softmax(1)[range(len(hidden)), [*sequence, 5]]
        torch.testing.assert_close(score, steps.sum(), rtol=1e-5, atol=1e-5)


def test_the_language_model_reads_the_bracket_that_a_token_is_in():
    model = LstmLanguageModel(5, 4, 6, 0.0, Precision("fp32"), opening={0}, closing={1})
    read = []
    model.embedding.register_forward_pre_hook(lambda _, rows: read.extend((rows[0] % 13).tolist()))
    model([[0, 3, 0, 4, 1, 2, 1, 1]])  # ( a ( b ) c ) )
    assert read == [
        *([5, 5, 5, 0], [0, 0, 0, 0], [3, 0, 3, 1], [0, 0, 0, 0], [4, 0, 4, 1]),
        *([1, 0, 3, 2], [2, 0, 3, 3], [1, 5, 0, 1], [1, 5, 0, 2]),
    ]


@pytest.mark.parametrize("rate", [0.1, 0.3, 0.8])
def test_dropout_has_its_rate_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    mask = dropout_mask((50_001, 4), rate, torch.device("cpu"))
    assert (mask == 0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.01)
    assert mask.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
