"""Reorders a beam by how well each program explains its utterance, and how usual it is."""

import math
from collections.abc import Sequence

import torch
from allennlp.common import FromParams
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from semisup_parsing.models.prediction import Candidate, shared_out

_USUAL_WEIGHTS = (1.0, 0.5, 0.1, 0.0)
_PARSER_ALONE = (1.0, 0.0, 0.0, 0.0)


class Reranker(nn.Module, FromParams):
    """
    A linear model over a program's *features*: log q(z|x), log p(x|z), log p(z) and its number of
    tokens. Until it is fitted, it follows the parser. `caution` holds the weights near usual ones,
    which matters with a small dev set.
    """

    weights: Tensor

    def __init__(self, caution: float = 10.0) -> None:
        super().__init__()
        self._caution = caution
        self.register_buffer("weights", torch.tensor(_PARSER_ALONE))

    def forward(self, beam: Sequence[Candidate], features: Tensor) -> list[Candidate]:
        """Shares out the beam's probability anew. `features` is (candidates, 4)."""
        return shared_out(beam, (features @ self.weights).tolist())

    @torch.enable_grad()
    def fit(self, beams: Sequence[tuple[Tensor, Tensor]]) -> None:
        """Each beam is its features, and whether each of its programs is right."""
        self.weights.copy_(torch.tensor(_PARSER_ALONE))
        if not (telling := [(rows, right) for rows, right in beams if right.any()]):
            return
        # shapes: (beams, candidates, 4) and (beams, candidates)
        features = pad_sequence([rows.double() for rows, _ in telling], batch_first=True)
        right = pad_sequence([right for _, right in telling], batch_first=True)
        present = pad_sequence([torch.ones_like(right) for _, right in telling], batch_first=True)

        def scores(weights: Tensor) -> Tensor:
            return (features @ weights).masked_fill(~present, -math.inf)

        def hits(weights: Tensor) -> Tensor:
            return right.gather(1, scores(weights).argmax(1, keepdim=True)).int()

        usual = features.new_tensor(_USUAL_WEIGHTS)
        fitted = usual.clone().requires_grad_()
        optimizer = torch.optim.LBFGS([fitted], max_iter=100, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimizer.zero_grad()
            log_p = scores(fitted).log_softmax(1).masked_fill(~right, -math.inf).logsumexp(1)
            total = self._caution * (fitted - usual).square().sum() - log_p.sum()
            total.backward()
            return total

        optimizer.step(loss)
        # A sign test. The parser's epoch was chosen on these beams, which gives it a small lead.
        changes = hits(fitted) - hits(features.new_tensor(_PARSER_ALONE))
        if changes.sum() >= -2 * changes.abs().sum().sqrt():
            self.weights.copy_(fitted.detach())
