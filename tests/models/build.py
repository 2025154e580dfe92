import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model

from semisup_parsing.data.readers import PairReader
from semisup_parsing.languages.language import Language
from tests.helpers import PAIRS

SIZES = {"hidden_size": 16, "embedding_size": 8, "dropout": 0.0}


def untrained(seed=0, language="python", path=PAIRS, vocab=None, **parser):
    """A whole model, and the examples that its vocabulary is made of."""
    torch.manual_seed(seed)
    instances = list(PairReader(Language.by_name(language)()).read(path))
    settings = {
        "type": "semi_supervised_parser",
        "language": language,
        "precision": "fp32",
        "parser": {"type": "transition_parser", "max_steps": 25, **SIZES, **parser},
        "reconstructor": {"type": "reconstructor", **SIZES},
        "prior": {"type": "lstm_prior", **SIZES},
        "utterance_model": {"type": "lstm_utterance_model", **SIZES},
    }
    model = Model.from_params(Params(settings), vocab=vocab or Vocabulary.from_instances(instances))
    return model.eval(), [instance["examples"].example for instance in instances]
