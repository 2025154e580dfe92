import sys
from collections.abc import Mapping

from allennlp.common import Tqdm

from semisup_parsing.training import processes


class StageBar:
    """Counts in epochs. A stage that stops early does not fill it."""

    def __init__(self, name: str, done: int, most_epochs: int, may_stop_early: bool) -> None:
        left = "at most {remaining}" if may_stop_early else "{remaining}"
        self._bar = Tqdm.tqdm(
            desc=f"{name:<15}",
            total=most_epochs,
            initial=done,
            bar_format="{desc} {percentage:3.0f}%|{bar:20}| {elapsed}, " + left + " left{postfix}",
            mininterval=0.2 if sys.stderr.isatty() else 30,
            maxinterval=60,
            smoothing=0,
            disable=processes.rank() > 0,
        )

    def move_to(self, epochs: float) -> None:
        self._bar.update(epochs - self._bar.n)

    def show(self, metrics: Mapping[str, float]) -> None:
        is_parser = "accuracy" in metrics
        text = f"accuracy {metrics['accuracy']:.1%}" if is_parser else f"loss {metrics['loss']:.3g}"
        self._bar.set_postfix_str(f"dev {text}", refresh=False)

    def close(self) -> None:
        self._bar.bar_format = "{desc} {percentage:3.0f}%|{bar:20}| {elapsed}{postfix}"
        self._bar.close()
