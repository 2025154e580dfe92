from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor, nn

from semisup_parsing.data import lexicon
from semisup_parsing.data.examples import Example
from semisup_parsing.errors import InputError


class LikelihoodModel(Model):
    """A model that is trained to make examples likely."""

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        lexicon.remove(vocab, lexicon.LABELS)  # or an archive would hold them

    def log_likelihoods(self, examples: Sequence[Example]) -> Tensor:
        """Shape: (examples,). None of them has an error."""
        raise NotImplementedError

    def forward(self, examples: Sequence[Example]) -> dict[str, Any]:
        if self.training and (problems := [each.problem for each in examples if each.error]):
            raise InputError("\n".join(problems))
        if usable := [example for example in examples if not example.error]:
            return {"loss": -self.log_likelihoods(usable).mean()}
        return {"loss": torch.zeros(())}


@contextmanager
def without_dropout(module: nn.Module) -> Iterator[None]:
    was_training = module.training
    if was_training:
        module.eval()
    try:
        yield
    finally:
        if was_training:
            module.train()
