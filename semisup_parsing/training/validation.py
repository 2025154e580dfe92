from collections.abc import Iterable
from functools import partial
from typing import Any

import torch
from allennlp.models import Model

from semisup_parsing.models.parser import Parser
from semisup_parsing.training import processes


@torch.no_grad()
def validate(
    model: Model, loader: Iterable[dict[str, Any]], beam_size: int | None = None
) -> dict[str, float]:
    """The model's loss and metrics, as means over the examples of all processes."""
    model.eval()
    is_parser = isinstance(model, Parser)
    search = {"parse": partial(model.parse, beam_size=beam_size)} if is_parser else {}
    loss, examples = 0.0, 0
    for batch in loader:
        loss += float(model(**batch, **search)["loss"]) * len(batch["examples"])
        examples += len(batch["examples"])
    own = {**model.get_metrics(reset=True), "loss": loss / max(examples, 1), "examples": examples}

    shares = [share for share in processes.gathered(own) if share["examples"]]
    total = sum(share["examples"] for share in shares)
    # Rounded, so that equal accuracies compare as equal however the examples were shared out.
    means = {
        name: round(sum(share[name] * share["examples"] for share in shares) / total, 10)
        for name in shares[0]
    }
    return {**means, "examples": total}
