from types import SimpleNamespace

import pytest
import torch

from semisup_parsing.objectives.posterior import Posterior
from tests.models.build import untrained
from tests.values.build import span_parser


def label_of(model, utterance):
    """The best of the beam and its posterior, from each part's own score of one program."""
    (beam,) = model.parser.parse([utterance], 4)
    scores = torch.cat(
        [
            each.score
            + 2 * model.reconstructor.score([(utterance, each.program)])
            + 0.3 * model.prior.score([each.program])
            for each in beam
        ]
    )
    return beam[scores.argmax()], scores.softmax(0).max().item()


@pytest.mark.parametrize("kept", [12, 5, 0])
def test_the_loss_is_the_likelihood_of_the_labels_that_pass_the_threshold(kept):
    model, examples = untrained()
    utterances = [example.utterance for example in examples]
    labels = sorted(((*label_of(model, x), x) for x in utterances), key=lambda row: -row[1])
    posteriors = [2, *(posterior for _, posterior, _ in labels), 0]
    threshold = (posteriors[kept] + posteriors[kept + 1]) / 2
    expected = sum(
        (label.score + model.reconstructor.score([(utterance, label.program)]).item())
        for label, _, utterance in labels[:kept]
    )
    objective = Posterior(0.5, 4, reconstruction_weight=2, prior_weight=0.3, threshold=threshold)
    assert objective(model, utterances).item() == pytest.approx(-0.5 * expected / 12, abs=1e-3)


def test_a_span_is_not_made_a_value_for_being_easy_to_reconstruct():
    pairs = [("rain in Oslo", '(weather "Oslo")'), ("sun in Lima", '(weather "sun" "Lima")')]
    parser, examples = span_parser(pairs, {"type": "sexpression"})
    utterances, learnt = [each.utterance for each in examples], []

    def features(utterances, beams):
        """Of a reconstructor that likes nothing but copied words."""
        rows = ([[c.score, 100.0 * len(c.ground().used), 0, 0] for c in beam] for beam in beams)
        return list(map(torch.tensor, rows))

    def score(pairs):
        learnt.extend(pairs)
        return torch.zeros(len(pairs))

    model = SimpleNamespace(
        parser=parser, features=features, reconstructor=SimpleNamespace(score=score)
    )
    Posterior(samples=30)(model, utterances)
    for pair, beam in zip(learnt, parser.parse(utterances, 30), strict=True):
        own = beam[0].ground().used
        assert any(len(each.ground().used) > len(own) for each in beam)
        assert parser.grounding(*pair).used == own
