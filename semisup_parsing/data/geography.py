"""The built-in set `geography`."""

import json
import re
from collections.abc import Iterator

from semisup_parsing.data.built_in import BuiltInSet
from semisup_parsing.data.records import Record
from semisup_parsing.downloads import RemoteFile
from semisup_parsing.languages.sql.executor import GEOGRAPHY_FOLDER

_QUESTIONS = RemoteFile(
    "geography/geography.json",
    f"{GEOGRAPHY_FOLDER}/geography.json",
    "b20ad8ed357029c9efa49aa64434729f624591850f66b1137cabcc0e45273c1b",
)


@BuiltInSet.register("geography")
class Geography(BuiltInSet):
    """
    Questions on US geography (Zelle and Mooney, 1996), with the SQL of Iyer et al. (2017) as
    revised by Finegan-Dollak et al. (2018), split by question.
    """

    def records(self, split: str) -> Iterator[Record]:
        path = _QUESTIONS.path()
        for number, entry in enumerate(json.loads(path.read_text("utf-8-sig")), start=1):
            for sentence in entry["sentences"]:
                if sentence["question-split"] == split:
                    # The file has its strings in double quotes, which in SQL are for names.
                    texts = (sentence["text"], entry["sql"][0].replace('"', "'"))
                    filled = (_filled(text, sentence["variables"]) for text in texts)
                    yield Record(f"{path}: query {number}", *filled)


def _filled(text: str, variables: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: variables.get(word[0], word[0]), text)
