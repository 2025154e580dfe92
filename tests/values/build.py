import numpy
import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model

from semisup_parsing.data.examples import Example
from semisup_parsing.data.records import Record
from semisup_parsing.languages.language import Language
from semisup_parsing.nn.reading import Reading
from semisup_parsing.nn.trail import Found


def span_parser(pairs, language, **settings):
    """An untrained parser whose language is fitted to `pairs`, and those as examples."""
    torch.manual_seed(0)
    reader = Language.from_params(Params(dict(language)))
    examples = [Example.of(Record("test", *pair), reader) for pair in pairs]
    assert not any(each.error for each in examples)
    config = {"type": "transition_parser", "language": dict(language), "spans": True}
    config |= {"coverage": True, "hidden_size": 32, "embedding_size": 16, "precision": "fp32"}
    vocab = Vocabulary.from_instances(each.to_instance() for each in examples)
    return Model.from_params(Params(config | settings), vocab=vocab).eval(), examples


def written_for(parser, utterance, program):
    """The program that the derivation of a pair spells, and the values that it takes."""
    utterance, program = parser.language.utterance(utterance), parser.language.program(program)
    derivation = parser.derive(utterance, program)
    if parser._tables.first_token + parser._tokens.unknown in derivation:
        return None, []
    assert parser.score([utterance], [[derivation]]) > -80  # so no action is illegal
    found = Found(0.0, derivation, Reading(*numpy.zeros((3, 0))))
    (candidate,) = parser._distinct_programs(parser._offer(utterance), [found], 1)
    return candidate.program.text, candidate.ground().values
