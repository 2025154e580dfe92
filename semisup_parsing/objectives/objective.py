from collections.abc import Iterator, Sequence

import torch
from allennlp.common import Registrable
from torch import Tensor

from semisup_parsing.languages.language import Utterance
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser


class Objective(torch.nn.Module, Registrable):
    """The loss that the joint stage adds to the labelled one. It may have parameters of its own."""

    default_implementation = "structvae"

    trains: tuple[str, ...] = ("parser",)
    """The parts of the model that the joint stage updates. With none, there is no joint stage."""

    consults: tuple[str, ...] = ()
    """The parts that are trained before the joint stage and frozen in it."""

    def prepare(self, model: SemiSupervisedParser, batches: Iterator[Sequence[Utterance]]) -> None:
        """Called once, on the pre-trained model, with one epoch's unlabelled batches."""

    def forward(self, model: SemiSupervisedParser, utterances: Sequence[Utterance]) -> Tensor:
        raise NotImplementedError


@Objective.register("supervised")
class Supervised(Objective):
    """Learns from the labelled data alone."""

    trains = ()
