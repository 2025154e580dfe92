"""
The prior of STRUCTVAE-SEQ. NLTK's Kneser-Ney model scans all its n-grams for each score, which is
too slow for the inside of a training step.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.models.prior import Prior

_UNIFORM_SHARE = 1e-6
"""Keeps a token that was never seen from having no probability."""

type _Context = tuple[int, ...]


@Model.register("kneser_ney_prior")
class KneserNeyPrior(Prior):
    """An interpolated trigram model. It is counted by `fit`, not trained by gradients."""

    trigrams: Tensor
    """Shape: (trigrams, 4). Three token ids and a count."""

    def __init__(self, vocab: Vocabulary, discount: float = 0.75, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self._discount = discount
        self._boundary = len(self.tokens)
        self.register_buffer("trigrams", torch.zeros((0, 4), dtype=torch.int64))
        self._index()

    def fit(self, examples: Sequence[Example]) -> None:
        sequences = (self.ids_of(example.required_program) for example in examples)
        counts = Counter(trigram for ids in sequences for trigram in self._trigrams_of(ids))
        self.trigrams = self.trigrams.new_tensor([(*key, n) for key, n in sorted(counts.items())])
        self._index()

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *rest: Any) -> None:
        self.trigrams = state[f"{prefix}trigrams"].to(self.trigrams.device, copy=True)
        self._index()
        super()._load_from_state_dict(state, prefix, *rest)

    def _index(self) -> None:
        """Below the highest order, a token counts once for each distinct token before it."""
        self._followers: dict[_Context, Counter[int]] = defaultdict(Counter)
        for first, second, token, count in self.trigrams.tolist():
            self._followers[first, second][token] = count
            self._followers[()][token] += token not in self._followers[(second,)]
            self._followers[(second,)][token] += 1
        self._totals = {context: counts.total() for context, counts in self._followers.items()}

    def _trigrams_of(self, ids: Sequence[int]) -> Iterator[tuple[int, int, int]]:
        padded = [self._boundary, self._boundary, *ids, self._boundary]
        return zip(padded, padded[1:], padded[2:], strict=False)

    def _probability(self, first: int, second: int, token: int) -> float:
        probability = 1 / (self._boundary + 1)
        if total := self._totals.get(()):
            seen = self._followers[()][token] / total
            probability = _UNIFORM_SHARE * probability + (1 - _UNIFORM_SHARE) * seen
        for context in ((second,), (first, second)):
            if total := self._totals.get(context):
                counts = self._followers[context]
                kept = max(counts[token] - self._discount, 0)
                probability = (kept + self._discount * len(counts) * probability) / total
        return probability

    def score_ids(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        scores = [
            sum(math.log(self._probability(*trigram)) for trigram in self._trigrams_of(ids))
            for ids in sequences
        ]
        return torch.tensor(scores, device=self.trigrams.device)

    def sample_ids(self, count: int, max_length: int) -> list[list[int]]:
        rng = random.Random(int(torch.randint(2**62, ())))
        tokens = range(self._boundary + 1)

        @lru_cache(maxsize=4_096)
        def cumulative(first: int, second: int) -> list[float]:
            return list(accumulate(self._probability(first, second, token) for token in tokens))

        sequences = []
        for _ in range(count):
            ids = [self._boundary] * 2
            while len(ids) < max_length + 2:
                (token,) = rng.choices(tokens, cum_weights=cumulative(*ids[-2:]))
                if token == self._boundary:
                    break
                ids.append(token)
            sequences.append(ids[2:])
        return sequences
