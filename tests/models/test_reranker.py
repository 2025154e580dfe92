import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from semisup_parsing.models.prediction import Candidate
from semisup_parsing.models.reranker import Reranker
from tests.models.build import untrained


def beams_judged_by(weights, count, seed=0):
    """The right program of each beam is drawn from the softmax under `weights`."""
    generator = torch.Generator().manual_seed(seed)
    for number in range(count):
        features = -3 * torch.rand((2 + number % 5, 4), generator=generator)
        right = torch.multinomial((features @ weights).softmax(0), 1, generator=generator)
        yield features, torch.arange(len(features)) == right


def test_fitting_finds_the_weights_that_made_the_data():
    weights, reranker = torch.tensor([0.5, 1.5, -0.5, 0.3]), Reranker()
    reranker.fit(list(beams_judged_by(weights, 4000)))
    assert reranker.weights.tolist() == pytest.approx(weights.tolist(), abs=0.1)


def test_it_follows_the_parser_if_dev_is_empty():
    reranker = Reranker()
    reranker.fit([])
    assert reranker.weights.tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("lost", "won", "follows"), [(0, 0, True), (5, 0, True), (20, 8, True), (5, 2, False)]
)
def test_it_follows_the_parser_if_dev_tells_nothing_or_clearly_prefers_that(lost, won, follows):
    features = torch.tensor([[-1.0, -9.0, 0.0, 0.0], [-1.1, -1.0, 0.0, 0.0]])
    answers = [[False, False]] + [[True, False]] * lost + [[False, True]] * won
    reranker = Reranker(caution=1000)
    reranker.fit([(features, torch.tensor(right)) for right in answers])
    assert (reranker.weights.tolist() == [1, 0, 0, 0]) == follows


@given(st.lists(st.tuples(*[st.floats(-50, -3)] * 4), max_size=8))
def test_a_reranked_beam_is_sorted_and_keeps_its_programs_and_its_probability(rows):
    reranker, features = Reranker(), torch.tensor(rows).view(-1, 4)
    reranker.weights.copy_(torch.tensor([0.7, 0.5, 0.2, 0.4]))
    beam = [Candidate(index, row[0], [], None, None) for index, row in enumerate(rows)]
    reranked = reranker(beam, features)
    scores = [each.score for each in reranked]
    assert scores == sorted(scores, reverse=True)
    assert sorted(each.program for each in reranked) == list(range(len(rows)))
    total = features[:, 0].logsumexp(0).item()
    assert torch.tensor(scores).logsumexp(0).item() == pytest.approx(total, abs=1e-3)


def test_the_features_are_the_scores_of_each_part_whatever_the_batch():
    model, examples = untrained()
    utterances = [examples[0].utterance, None, examples[1].utterance]
    beams = model.parser.parse(utterances, 3)
    for utterance, beam, rows in zip(
        utterances, beams, model.features(utterances, beams), strict=True
    ):
        for candidate, row in zip(beam, rows.tolist(), strict=True):
            program = candidate.program
            alone = [
                model.reconstructor.score([(utterance, program)]),
                model.prior.score([program]),
            ]
            expected = [candidate.score, *(each.item() for each in alone), len(program.tokens)]
            assert row == pytest.approx(expected, abs=1e-3)


def test_long_utterances_are_scored_a_few_at_a_time_and_as_they_are_alone(monkeypatch):
    model, _ = untrained()
    utterances = [model.parser.language.utterance("show " * count) for count in (1000, 3, 999)]
    beams = model.parser.parse(utterances, 10)
    alone = torch.cat(
        [model.features([x], [beam[:1]])[0] for x, beam in zip(utterances, beams, strict=True)]
    )
    sizes, score = [], model.reconstructor.score

    def counted(pairs):
        sizes.append(sum(len(x.tokens) + len(z.tokens) for x, z in pairs))
        return score(pairs)

    monkeypatch.setattr(model.reconstructor, "score", counted)
    together = torch.stack([rows[0] for rows in model.features(utterances, beams)])
    torch.testing.assert_close(together, alone, atol=1e-2, rtol=1e-4)
    assert max(sizes) <= 16_000 < sum(sizes)
