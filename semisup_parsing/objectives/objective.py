from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

import torch
from allennlp.common import Params, Registrable
from torch import Tensor

from semisup_parsing.data.examples import Example
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser


class Objective(torch.nn.Module, Registrable):
    """The loss that the joint stage adds to the labelled one. It may have parameters of its own."""

    default_implementation = "structvae"

    trains: tuple[str, ...] = ("parser",)
    """The parts of the model that the joint stage updates. With none, there is no joint stage."""

    consults: tuple[str, ...] = ()
    """The parts that are trained before the joint stage and frozen in it."""

    sources: tuple[str, ...] = ("unlabelled",)
    """The keys of `train_data_path` that it learns from."""

    @classmethod
    def of_config(cls, config: Mapping[str, Any]) -> Objective:
        """The untrained objective of a whole config. Under any other trainer, it is supervised."""
        settings = deepcopy(config["trainer"].get("objective", "supervised"))
        return cls.from_params(
            Params({"type": settings} if isinstance(settings, str) else settings)
        )

    @property
    def needs(self) -> set[str]:
        """The parts that must be pre-trained."""
        return {"parser", *self.trains, *self.consults}

    def check(self, language: Language) -> None:
        """Raises `InputError`, before any training, if this objective cannot serve `language`."""

    def prepare(
        self,
        model: SemiSupervisedParser,
        labelled: Sequence[Example],
        programs: Sequence[Program],
        batches: Iterator[Sequence[Utterance]],
    ) -> None:
        """Called on the pre-trained model, with the corpus, and an epoch's unlabelled `batches`."""

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        raise NotImplementedError

    @staticmethod
    def no_loss(model: SemiSupervisedParser) -> Tensor:
        """For a batch with nothing to learn from."""
        return next(model.parameters()).new_zeros(())


@Objective.register("supervised")
class Supervised(Objective):
    """Learns from the labelled data alone."""

    trains = ()

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        return self.no_loss(model)
