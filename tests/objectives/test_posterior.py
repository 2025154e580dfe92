from types import SimpleNamespace

import pytest
import torch

from semisup_parsing.data.examples import Example
from semisup_parsing.data.records import Record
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


PAIRS = [("rain in New York", '(weather "New York")'), ("sun in Lima", '(weather "sun" "Lima")')]


def model_that_likes(parser, liking):
    """Its reconstructor scores a grounding by `liking`, and keeps what it learns in `learnt`."""
    learnt = []

    def features(utterances, beams):
        rows = ([[c.score, 100.0 * liking(c.ground()), 0, 0] for c in beam] for beam in beams)
        return list(map(torch.tensor, rows))

    def score(pairs):
        learnt.extend(pairs)
        return torch.zeros(len(pairs))

    reconstructor = SimpleNamespace(score=score)
    return SimpleNamespace(
        parser=parser, features=features, reconstructor=reconstructor, learnt=learnt
    )


def taught(parser, examples):
    optimizer = torch.optim.Adam(parser.train().parameters(), 0.01)
    for _ in range(15):
        optimizer.zero_grad()
        parser(examples)["loss"].backward()
        optimizer.step()
    return parser.eval()


@pytest.mark.parametrize("counted", ["used", "values"])
def test_values_are_neither_added_nor_split_for_being_easy_to_reconstruct(counted):
    parser, examples = span_parser(PAIRS, {"type": "sexpression"})
    model = model_that_likes(taught(parser, examples), lambda own: len(getattr(own, counted)))
    utterance = examples[0].utterance
    best, *others = (each.ground() for each in parser.parse([utterance], 100)[0])
    assert any(len(each.used) > len(best.used) for each in others)
    assert any(each.used == best.used and len(each.values) > 1 for each in others)
    Posterior(samples=100)(model, [utterance])
    assert [program.text for _, program in model.learnt] == [PAIRS[0][1]]


def test_open_values_do_not_follow_the_learner():
    parser, examples = span_parser(PAIRS, {"type": "sexpression"})
    model, objective = model_that_likes(taught(parser, examples), lambda _: 0), Posterior()
    objective.prepare(model, examples, [], iter([]))
    slip = '(weather "in New York")'
    taught(parser, [Example.of(Record("test", PAIRS[0][0], slip), parser.language)])
    assert parser.parse([examples[0].utterance])[0][0].program.text == slip
    objective(model, [examples[0].utterance])
    assert [program.text for _, program in model.learnt] == [PAIRS[0][1]]
    assert not list(objective.parameters())
