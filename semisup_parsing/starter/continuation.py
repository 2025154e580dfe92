"""What `init --from` takes from a trained parser."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from semisup_parsing.data.examples import Example
from semisup_parsing.data.start import Start, fingerprint
from semisup_parsing.errors import InputError
from semisup_parsing.models.transition_parser import TransitionParser
from semisup_parsing.predictors.archive import open_archive
from semisup_parsing.predictors.parts import with_type

_FEWEST_NEW_LABELS = 2
"""One is learnt first, and one is held out."""


@dataclass
class Continuation:
    archive: str
    start: Start
    parser: dict[str, Any]
    language: dict[str, Any]
    """These two are settings, as a config has them."""
    columns: dict[str, str]

    @classmethod
    def of(cls, path: str) -> Self:
        archive = open_archive(path)
        parser, model = getattr(archive.model, "parser", archive.model), archive.config["model"]
        if not isinstance(parser, TransitionParser):
            raise InputError(f"{path}: --from needs a transition_parser")
        settings = with_type(model.get("parser", model))
        own = {key: value for key, value in settings.items() if key != "language"}
        language = with_type(model["language"])
        return cls(path, parser.as_start(), own, language, archive.reader.columns)

    def count_new(self, labels: Sequence[Example], has_dev: bool) -> int:
        """Without a dev file, only these can be held out to measure the parser."""
        own = (fingerprint(each.required_utterance.text) for each in labels)
        learnt = set(self.start.learnt)
        new = [each for each in own if each not in learnt]
        if not has_dev and not learnt:
            raise InputError(f"{self.archive} does not say which labels it has learnt; add --dev")
        if not has_dev and len(set(new)) < _FEWEST_NEW_LABELS:
            raise InputError(
                f"{self.archive} has learnt these labels already, which leaves none to measure it "
                "on; add new ones, or --dev"
            )
        return len(new)
