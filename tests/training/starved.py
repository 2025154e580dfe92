"""A plugin whose second process finds no program for any unlabelled utterance."""

from semisup_parsing.objectives.objective import Objective
from semisup_parsing.objectives.structvae import StructVae
from semisup_parsing.training import processes


@Objective.register("starved")
class Starved(StructVae):
    def forward(self, model, utterances):
        with open(f"seen{processes.rank()}.txt", "a") as file:
            weights = sum(
                float(each.detach().sum()) for each in (*model.parameters(), *self.parameters())
            )
            print(weights, "|".join(each.text for each in utterances), sep="\t", file=file)
        return super().forward(model, [] if processes.rank() else utterances)
