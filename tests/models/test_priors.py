import math
from collections import Counter

import pytest
import torch
from nltk.lm import KneserNeyInterpolated
from nltk.util import everygrams

from semisup_parsing.models.kneser_ney import KneserNeyPrior
from tests.models.build import untrained


@pytest.fixture(scope="module")
def counted():
    model, examples = untrained()
    prior = KneserNeyPrior(model.vocab)
    prior.fit(examples[:9])
    return prior, [example.program for example in examples]


def test_kneser_ney_equals_nltk(counted):
    prior, programs = counted

    def padded(program):
        return ["|", "|", *(token.text for token in program.tokens), "|"]

    # NLTK's lower orders count the n-grams that end at a token, as the padding is never predicted.
    texts = [padded(program) for program in programs[:9]]
    oracle = KneserNeyInterpolated(3, discount=0.75)
    ngrams = [[g for g in everygrams(text, 2, 3) if g != ("|", "|")] for text in texts]
    oracle.fit(ngrams, {token for text in texts for token in text})
    for program, text in zip(programs[:9], texts, strict=True):
        expected = sum(
            math.log(oracle.score(text[i], text[i - 2 : i])) for i in range(2, len(text))
        )
        assert prior.score([program]).item() == pytest.approx(expected, abs=1e-3)


def test_kneser_ney_gives_unseen_programs_a_finite_score_and_survives_saving(counted):
    prior, programs = counted
    loaded = KneserNeyPrior(prior.vocab)
    loaded.load_state_dict(prior.state_dict())
    assert torch.equal(loaded.score(programs), prior.score(programs))
    assert prior.score(programs).isfinite().all()


@pytest.mark.parametrize("kind", ["kneser_ney", "lstm"])
def test_samples_come_as_often_as_their_scores_say(counted, kind):
    prior = counted[0] if kind == "kneser_ney" else untrained()[0].prior
    if kind == "lstm":
        prior.network.output.bias.data[-2:] = 5  # short sequences, so that they repeat
    torch.manual_seed(0)
    counts = Counter(map(tuple, prior.sample_ids(4_000, max_length=50)))
    sequences, seen = zip(*counts.most_common(3), strict=True)
    expected = prior.score_ids(sequences).exp().tolist()
    assert [count / 4_000 for count in seen] == pytest.approx(expected, abs=0.025)
