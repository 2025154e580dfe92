"""The built-in sets `overnight/DOMAIN`."""

from collections.abc import Iterator
from pathlib import Path

from semisup_parsing.data.built_in import BuiltInSet
from semisup_parsing.data.records import Record, numbered_lines
from semisup_parsing.downloads import RemoteFile
from semisup_parsing.languages.overnight.domains import DOMAINS

_FOLDER = (
    "https://raw.githubusercontent.com/berlino/tensor2struct-public/"
    "e7492d41af342263d7d0ffe55720abb6b7a4d683/data"
)
_FILES = {
    "train": "jonathan-full/{0}_train.tsv",
    "test": "jonathan-full/{0}_test.tsv",
    "labelled": "semi_sup_split/split-0/{0}/{0}_train_30.tsv",
    "unlabelled": "semi_sup_split/split-0/{0}/{0}_train_unlabelled_30.tsv",
}


class OvernightDomain(BuiltInSet):
    """By Wang, Berant and Liang (2015), with the 30% split of Wang, Lapata and Titov (2021)."""

    splits = tuple(_FILES)
    domain: str

    def records(self, split: str) -> Iterator[Record]:
        name = _FILES[split].format(self.domain)
        listing = Path(__file__).with_suffix(".sha256").read_text(encoding="utf-8").splitlines()
        sha256 = next(line.split()[0] for line in listing if line.endswith(f" {name}"))
        path = RemoteFile(f"overnight/{name}", f"{_FOLDER}/overnight/{name}", sha256).path()
        for number, line in numbered_lines(path):
            # A third column, if there is one, repeats the domain.
            utterance, program, *_ = *line.strip().split("\t"), ""
            if utterance:
                yield Record(
                    f"{path}:{number}", utterance, None if split == "unlabelled" else program
                )


for _domain in DOMAINS:
    BuiltInSet.register(f"overnight/{_domain}")(
        type(_domain, (OvernightDomain,), {"domain": _domain})
    )
