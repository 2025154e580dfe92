import random
from typing import Any

import torch
from more_itertools import chunked, unique_everseen
from torch import Tensor, nn

from semisup_parsing.data.batching import draw, wording
from semisup_parsing.data.examples import Example
from semisup_parsing.data.loader import SemiSupervisedLoader, wording_of
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.objectives.distillation import Distillation
from semisup_parsing.training import processes
from semisup_parsing.training.labelled_batches import LabelledBatches
from semisup_parsing.training.stage import Stage

_UTTERANCES_AT_ONCE = 1_024
_MOST_IN_A_TRIAL = 1_500


class Teaching(Stage):
    """
    Trains the teacher, if there is one. Only the votes on the unlabelled utterances are kept.
    Where it follows up a `trial`, the voters know the held-out labels too, or their guesses would
    contradict those.
    """

    name = "teacher"
    can_be_taken_over = False

    def __init__(
        self,
        model: SemiSupervisedParser,
        objective: Distillation,
        data: SemiSupervisedLoader,
        trial: Stage | None = None,
    ) -> None:
        self._model, self._objective, self._data = model, objective, data
        self.follows_up, self.is_after_validation = trial, bool(trial)
        self._labels = data.all_labels if trial else data.labelled
        self._teacher, self._most_utterances = objective.teacher, objective.most_utterances

    def enter(self) -> None:
        self.judged, self.trained = None, nn.ModuleDict()
        self._pairs = LabelledBatches(self._model.parser, self._labels, self._data)

    def begin(self, rng: random.Random) -> None:
        if self._teacher:
            self.judged = self.trained["teacher"] = self._model.sibling(self._teacher)

    def batches(self, rng: random.Random, recombine: float = 0.0) -> list[list[Example]]:
        return self._pairs(rng, recombine)

    def loss(self, batch: list[Example]) -> Tensor:
        return self.judged(batch)["loss"]

    @torch.no_grad()
    def outcome(self) -> dict[str, Any]:
        parser, votes = self._model.parser, list[Any]()
        voters: list[Any] = [parser, *self.trained.eval().values()]
        labels = parser.experience_of(self._labels)
        for texts in chunked(processes.own_part(self._texts()), _UTTERANCES_AT_ONCE):
            utterances = list(map(parser.language.utterance, texts))
            votes += self._objective.votes(voters, utterances, labels)
        self.trained.clear()
        self.judged = None
        return {"votes": [vote for share in processes.gathered(votes) for vote in share]}

    def resume(self, outcome: dict[str, Any]) -> None:
        self.judged = None  # its figures are not the parser's
        self._objective.choose(self._model.parser, outcome["votes"])

    def _texts(self) -> list[str]:
        """Each wording once, and none that has a label."""
        data = self._data
        labelled = set(map(wording_of, [*data.labelled, *data.held_out]))
        distinct = unique_everseen(data.unlabelled, wording)
        texts = [text for text in distinct if wording(text) not in labelled]
        count = min(len(texts), self._most_utterances)
        return draw(texts, count, random.Random(f"{data.seed} {self.name}"))


class Guessing(Teaching):
    """The parser alone votes on a part of the pool. The teacher waits for the held-out labels."""

    name = "guesses"

    def enter(self) -> None:
        super().enter()
        self._teacher, self._most_utterances = None, min(self._most_utterances, _MOST_IN_A_TRIAL)
