import json
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor
from more_itertools import chunked

from semisup_parsing.data.examples import Example
from semisup_parsing.data.json_files import record_from_json, record_from_line
from semisup_parsing.data.readers import UtteranceReader
from semisup_parsing.data.records import Record
from semisup_parsing.errors import InputError
from semisup_parsing.memory import collector_paused
from semisup_parsing.models.prediction import Prediction
from semisup_parsing.models.transition_parser import TransitionParser

type JsonDict = dict[str, Any]

BATCH_SIZE = 4_096
"""Enough utterances to sort into groups of like length, while memory stays flat."""

_UNREADABLE = "unreadable line"
_NEEDS_READER = "needs --use-dataset-reader, or `semisup-parsing predict`"
_OUR_KEYS = frozenset(
    (
        "line",
        "utterance",
        "program",
        "score",
        "confidence",
        "hypotheses",
        "values",
        "result",
        "error",
        "correct",
    )
)


def row_of(record: Record, prediction: Prediction) -> JsonDict:
    """The prediction, after the input's other keys. One with a name of ours gets a prefix."""
    own, passed = prediction.to_json(), {}
    for key, value in record.others.items():
        name = key
        while name in _OUR_KEYS or name in own or (name != key and name in record.others):
            name = f"input_{name}"
        passed[name] = value
    return {**passed, **own}


@Predictor.register("semantic_parser")
class ParserPredictor(Predictor):
    """
    An input that cannot be parsed gets an `error`, and the others are unaffected. Several threads
    may call one predictor; they take turns.
    """

    def __init__(
        self,
        model: Model,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        beam_size: int | None = None,
        min_confidence: float = 0.0,
    ) -> None:
        self._parser: TransitionParser = getattr(model, "parser", model)
        # A file to parse needs no programs.
        self.reader = UtteranceReader(self._parser.language, getattr(dataset_reader, "columns", {}))
        super().__init__(model, self.reader, frozen)
        self._beam_size, self._min_confidence = beam_size, self._checked(min_confidence)
        self._columns = {"utterance": self.reader.columns.get("utterance", "utterance")}
        self._turn = threading.Lock()

    def parse(
        self, utterances: Iterable[str], beam_size: int | None = None, min_confidence: float = 0.0
    ) -> list[Prediction]:
        """
        One prediction for each utterance, in order. `beam_size` defaults to the model's. One with
        less than `min_confidence` has no program.
        """
        self._checked(min_confidence)
        if isinstance(utterances, str):
            raise TypeError("`parse` takes a list of utterances: write parse([text])")
        records = (
            Record("input", text)
            if isinstance(text, str)
            else Record("input", error="not a string")
            for text in utterances
        )
        return [each.held_to(min_confidence) for each in self._predict(records, beam_size)]

    def _checked(self, min_confidence: float) -> float:
        if not 0 <= min_confidence <= 1:
            raise InputError(f"the least confidence is {min_confidence}; it must be from 0 to 1")
        if min_confidence and not self._parser.calibration:
            raise InputError("this model has no confidence; train it again with this release")
        return min_confidence

    def rows(self, records: Sequence[Record]) -> list[JsonDict]:
        return list(map(row_of, records, self._predict(records), strict=True))

    def _predict(self, records: Iterable[Record], beam_size: int | None = None) -> list[Prediction]:
        beam_size = self._beam_size if beam_size is None else beam_size
        predictions: list[Prediction] = []
        for chunk in chunked(records, BATCH_SIZE):
            with self._turn, collector_paused():
                predictions += self._predict_chunk(chunk, beam_size)
        return [each.held_to(self._min_confidence) for each in predictions]

    def _predict_chunk(self, records: list[Record], beam_size: int | None) -> list[Prediction]:
        examples = [Example.of(record, self._parser.language) for record in records]
        beams = self._model.parse([example.utterance for example in examples], beam_size)
        return self._parser.predictions(examples, beams)

    def load_line(self, line: str) -> JsonDict:
        """For `allennlp predict`, which shows one line at a time, and so never a file's format."""
        text = line.removeprefix("\ufeff").strip()
        with suppress(ValueError, RecursionError):
            match json.loads(text):
                case dict() as value:
                    return value
                case list():
                    return {_UNREADABLE: f"expected a JSON object; an array {_NEEDS_READER}"}
        if "\t" in text:
            return {_UNREADABLE: f"a table {_NEEDS_READER}"}
        record = record_from_line(text, self._columns, "input")
        return {_UNREADABLE: record.error} if record.error else {self._columns["utterance"]: text}

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        records = [
            Record("input", error=each[_UNREADABLE])
            if _UNREADABLE in each
            else record_from_json(each, self._columns, "input")
            for each in inputs
        ]
        return self.rows(records)

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        return self.rows([instance["examples"].example.record for instance in instances])
