import math

import numpy
import pytest
import torch

from semisup_parsing.objectives.samples import Samples
from semisup_parsing.objectives.structvae import StructVae
from tests.models.build import untrained


@pytest.mark.parametrize(
    ("temperature", "ceiling", "least"),
    [(None, None, 0.0), (2.0, -2.8, 0.0), (2.0, -2.8, 0.2), (2.0, -2.8, 1.0)],
)
def test_the_gradient_matches_a_plain_computation(temperature, ceiling, least):
    model, examples = untrained()
    utterances = [example.utterance for example in examples[:4]]
    objective = StructVae(0.3, 0.2, 3, -3.0, ceiling, temperature, least_weight=least)
    slope, intercept = objective.baseline.slope, objective.baseline.intercept
    objective.prepare(model, [], [], iter([utterances]))
    intercept.data += 2.9  # puts some signals on each side of the limits
    parameters = [*model.parser.parameters(), *model.reconstructor.parameters(), slope, intercept]

    def gradient(value):
        parts = torch.autograd.grad(value, parameters, materialize_grads=True)
        return torch.cat([part.flatten() for part in parts])

    # Equations 4 to 6 of the paper, one sample at a time.
    expected, signals, left_out = 0, [], 0
    for utterance in utterances:
        language_model, terms, weights = model.utterance_model.score([utterance]).item(), [], []
        for program, _, derivation, *_ in model.parser.parse([utterance], beam_size=3)[0]:
            log_q = model.parser.score([utterance], [[derivation]])[0]
            log_p_x = model.reconstructor.score([(utterance, program)])[0]
            log_p_z = model.prior.score([program]).item()
            baseline = slope * language_model + intercept
            signal = log_p_x.item() - 0.2 * (log_q.item() - log_p_z) - baseline.item()
            clipped = min(max(signal, -3.0), ceiling or math.inf)
            signals.append(signal)
            terms.append(-clipped * gradient(log_q) - gradient(log_p_x))
            weights.append(math.exp(log_q.item() + signal / temperature) if temperature else 1)
            expected += -2 * signal * gradient(baseline) / 3
        for term, weight in zip(terms, weights, strict=True):
            if weight / sum(weights) >= least or weight == max(weights):
                expected += term * weight / sum(weights)
            else:
                left_out += 1
    assert bool(left_out) == bool(least)
    assert min(signals) < -3.0 and max(signals) > -2.8

    model.parser.train(), model.reconstructor.train()
    actual = gradient(objective(model, utterances))
    torch.testing.assert_close(actual, 0.3 * expected / 4, atol=1e-4, rtol=1e-3)

    objective(model, utterances).backward()
    frozen = [*model.prior.parameters(), *model.utterance_model.parameters()]
    assert all(parameter.grad is None for parameter in frozen)


def test_a_signal_that_is_not_a_number_reaches_the_parser_gradient_so_the_step_is_skipped():
    model, examples = untrained()
    objective = StructVae()
    objective.baseline.intercept.data.fill_(math.nan)
    objective(model, [example.utterance for example in examples[:2]]).backward()
    assert model.parser.search.decoder.encoder.words.weight.grad.isnan().any()


def test_the_baseline_starts_at_the_least_squares_fit():
    model, examples = untrained()
    utterances = [example.utterance for example in examples]
    objective = StructVae()
    objective.prepare(model, [], [], iter([utterances[:5], utterances[5:]]))
    with torch.no_grad():
        samples = Samples.search(model, utterances, 5)
        scores = model.utterance_model.score(utterances)[samples.owners]
        expected = numpy.polyfit(scores, objective.raw_signals(samples), 1)
    fitted = [objective.baseline.slope.item(), objective.baseline.intercept.item()]
    assert fitted == pytest.approx(expected, abs=1e-3)
