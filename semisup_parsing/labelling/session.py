"""One sitting at the labelling page."""

from collections.abc import Sequence
from typing import Any

from semisup_parsing.errors import InputError
from semisup_parsing.labelling.label_file import LabelFile
from semisup_parsing.languages.language import Language
from semisup_parsing.models.prediction import Prediction

_PROGRAMS_SHOWN = 5
_ROWS_SHOWN = 20


class Session:
    """A call names the `place` of the utterance that the page shows, in case that is stale."""

    def __init__(self, drafts: Sequence[Prediction], language: Language, file: LabelFile) -> None:
        self._drafts, self._language, self._file = drafts, language, file
        self._was_saved: list[bool] = []
        """For each draft so far. The others were skipped."""
        self._earlier = len(file.labels())

    def state(self) -> dict[str, Any]:
        place, saved = len(self._was_saved), sum(self._was_saved)
        state = {"place": place, "total": len(self._drafts), "saved": saved}
        state |= {"labels": self._earlier + saved}
        draft = self._drafts[place] if place < len(self._drafts) else None
        return {**state, "file": self._file.path.name, "draft": draft and _shown(draft)}

    def check(self, text: str) -> dict[str, Any]:
        """Why `text` cannot be a label, or else what it gives."""
        try:
            program = self._language.program(text)
        except InputError as error:
            return {"error": str(error)}
        if not (executor := self._language.executor):
            return {}
        try:
            result = executor.result(program)
        except Exception as error:
            return {"error": f"the program does not run: {error}"}
        rows = result if isinstance(result, list) else [result]
        shown = [row if isinstance(row, list) else [row] for row in rows[:_ROWS_SHOWN]]
        return {"rows": [list(map(str, row)) for row in shown], "count": len(rows)}

    def save(self, place: int, text: str) -> None:
        self._require(place, len(self._drafts) - 1)
        if error := self.check(text).get("error"):
            raise InputError(error)
        self._file.add(self._drafts[place].utterance or "", text.strip())
        self._was_saved.append(True)

    def skip(self, place: int) -> None:
        self._require(place, len(self._drafts) - 1)
        self._was_saved.append(False)

    def undo(self, place: int) -> None:
        self._require(place, len(self._drafts))
        if not self._was_saved:
            raise InputError("there is nothing to undo")
        if self._was_saved[-1]:
            self._file.undo()
        self._was_saved.pop()

    def _require(self, place: int, last: int) -> None:
        if not place == len(self._was_saved) <= last:
            raise InputError("this page is out of date; load it again")


def _shown(draft: Prediction) -> dict[str, Any]:
    text, pieces, place = draft.utterance or "", [], 0
    for _, start, end in draft.values:
        if start >= place:
            pieces += [text[place:start], text[start:end]]
            place = end
    return {
        "pieces": [*pieces, text[place:]],  # every second one is a value
        "confidence": draft.confidence,
        "programs": [each.program for each in draft.hypotheses[:_PROGRAMS_SHOWN]],
    }
