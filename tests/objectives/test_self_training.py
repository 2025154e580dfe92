import torch

from semisup_parsing.objectives.self_training import SelfTraining
from tests.models.build import untrained


def test_the_labels_stay_those_of_the_supervised_parser_and_skip_the_labelled_set():
    model, examples = untrained()
    utterances = [example.utterance for example in examples]
    labels = [[beam[0].derivation] for beam in model.parser.parse(utterances[4:], 5)]
    objective = SelfTraining(weight=0.5)
    objective.prepare(model, examples[:4], [], iter([]))
    assert not list(objective.parameters())

    model.load_state_dict(untrained(seed=1)[0].state_dict())
    model.parser.search.decoder.action_bias.data.normal_(std=3)
    assert [[beam[0].derivation] for beam in model.parser.parse(utterances[4:], 5)] != labels
    expected = -0.5 * model.parser.score(utterances[4:], labels).mean()
    torch.testing.assert_close(objective(model, utterances), expected)
    assert objective(model, utterances[:4]) == 0
