"""The built-in sets `topv2/weather` and `topv2/reminder`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from semisup_parsing.data.built_in import BuiltInSet
from semisup_parsing.data.records import Record, numbered_lines
from semisup_parsing.downloads import RemoteFile
from semisup_parsing.languages.quoting import Quoting
from semisup_parsing.languages.sexpressions import Expression, write_expression

_FOLDER = (
    "https://raw.githubusercontent.com/quocdat32461997/prompt-semantic-parsing/"
    "63d6463e4ec505e52ef8f4c1e55b54228080f4f0/datasets/TOPv2_Dataset"
)
_FILES = {
    "labelled": "low_resource_splits/{}_train_25spis.tsv",
    "dev": "low_resource_splits/{}_valid_25spis.tsv",
    "unlabelled": "{}_train.tsv",
    "test": "{}_test.tsv",
}


class TopV2(BuiltInSet):
    """
    Requests to an assistant (Chen, Ghoshal, Mehdad, Zettlemoyer and Gupta, 2020; CC BY-SA 4.0),
    with the published draws of 25 samples for each intent and slot.
    """

    splits = tuple(_FILES)
    domain: str
    sha256: dict[str, str]

    def file(self, split: str) -> Path:
        name = _FILES[split].format(self.domain)
        return RemoteFile(f"topv2/{name}", f"{_FOLDER}/{name}", self.sha256[split]).path()

    def records(self, split: str) -> Iterator[Record]:
        for each in self.pairs(split):
            yield replace(each, program=None) if split == "unlabelled" else each

    def pairs(self, split: str) -> Iterator[Record]:
        path = self.file(split)
        for number, line in numbered_lines(path):
            if number > 1 and line.strip():
                _, utterance, parse = line.rstrip("\n").split("\t")
                yield Record(f"{path}:{number}", utterance, program_of(utterance, parse))


def program_of(utterance: str, parse: str) -> str:
    """Its intents and slots, with the words of each slot that has no intent, as they are typed."""
    stack: list[list[Expression]] = [[]]
    start = end = 0
    for token in parse.split():
        if opening := re.fullmatch(r"\[(IN|SL):(\w+)", token):
            stack.append([opening[2] if opening[1] == "IN" else opening[2].lower()])
            start = end
        elif token == "]":
            closed = stack.pop()
            if len(closed) == 1 and closed[0].islower():
                closed.append(Quoting('"').write(utterance[start:end].strip()))
            stack[-1].append(closed)
        elif found := re.compile(re.escape(token), re.IGNORECASE).search(utterance, end):
            end = found.end()
    return write_expression(stack[0][0], spaced=False)


@BuiltInSet.register("topv2/weather")
class Weather(TopV2):
    domain = "weather"
    sha256 = {
        "labelled": "c576229f00283731087c71a62f9ee20f69ecf98e77167c64cb260b055fa14b08",
        "dev": "e465e0b47dd839ab9f0123cacd339215802433cb492ade323cd4ff6af3c90520",
        "unlabelled": "fd683b775602ec88d3fc7ca442c060ff33aacb710eaed3e517c8691835ae1018",
        "test": "e4aa02ae0d3bad627c499d58365f34f37939153c832d30ee90725b745d74e9df",
    }


@BuiltInSet.register("topv2/reminder")
class Reminder(TopV2):
    domain = "reminder"
    sha256 = {
        "labelled": "0cac0a260b2ee8209df73a9541449334651d193deac589c9cf96c877bd86b794",
        "dev": "fc133b8ba0eaa2077c9f9df9d21ce54f0bd06867847119f80d1487f3301a150b",
        "unlabelled": "689f0934456b9b85d8d0d256425b86362f2bd349756d531a71958edd1b6e6ac1",
        "test": "e6bc68ac371e7755753f455dcef5e42d4bf960c08f72beb094e4bc0940b7f925",
    }
