from collections.abc import Iterable
from typing import Any

from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor
from more_itertools import chunked

from semisup_parsing.data.examples import Example
from semisup_parsing.data.json_files import record_from_json, record_from_json_text
from semisup_parsing.data.readers import PairReader, UtteranceReader
from semisup_parsing.data.records import Record
from semisup_parsing.memory import collector_paused
from semisup_parsing.models.prediction import Prediction
from semisup_parsing.models.transition_parser import TransitionParser

type JsonDict = dict[str, Any]

_UNREADABLE = "unreadable line"
_UTTERANCES_AT_ONCE = 4_096
"""Enough to sort into groups of like length, while memory stays flat."""


@Predictor.register("semantic_parser")
class ParserPredictor(Predictor):
    """An input that cannot be parsed gets an `error`, and the others are unaffected."""

    def __init__(
        self,
        model: Model,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        beam_size: int | None = None,
    ) -> None:
        if isinstance(dataset_reader, PairReader):  # a file to parse needs no programs
            dataset_reader = UtteranceReader(dataset_reader.language, dataset_reader.columns)
        super().__init__(model, dataset_reader, frozen)
        self._parser: TransitionParser = getattr(model, "parser", model)
        self._beam_size = beam_size
        names = getattr(dataset_reader, "columns", {})
        self._columns = {"utterance": names.get("utterance", "utterance")}

    def parse(self, utterances: Iterable[str], beam_size: int | None = None) -> list[Prediction]:
        """One prediction for each utterance, in order. `beam_size` defaults to the model's."""
        if isinstance(utterances, str):
            raise TypeError("`parse` takes a list of utterances: write parse([text])")
        records = (
            Record("input", text)
            if isinstance(text, str)
            else Record("input", error="not a string")
            for text in utterances
        )
        return self._predict(records, beam_size)

    def _predict(self, records: Iterable[Record], beam_size: int | None = None) -> list[Prediction]:
        beam_size = self._beam_size if beam_size is None else beam_size
        predictions: list[Prediction] = []
        for chunk in chunked(records, _UTTERANCES_AT_ONCE):
            with collector_paused():
                predictions += self._predict_chunk(chunk, beam_size)
        return predictions

    def _predict_chunk(self, records: list[Record], beam_size: int | None) -> list[Prediction]:
        examples = [Example.of(record, self._parser.language) for record in records]
        beams = self._model.parse([example.utterance for example in examples], beam_size)
        return list(map(Prediction.of, examples, beams, strict=False))

    def load_line(self, line: str) -> JsonDict:
        """A line is a JSON object with an `utterance`, or else the utterance itself."""
        line, name = line.removeprefix("\ufeff").strip(), self._columns["utterance"]
        if not line.startswith(("{", "[")):
            return (
                {_UNREADABLE: "a table needs --use-dataset-reader"}
                if "\t" in line
                else {name: line}
            )
        record = record_from_json_text(line, self._columns, "input")
        if line.startswith("["):
            record.error = "expected a JSON object; an array needs --use-dataset-reader"
        return {_UNREADABLE: record.error} if record.error else {name: record.utterance}

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        records = (
            Record("input", error=each[_UNREADABLE])
            if _UNREADABLE in each
            else record_from_json(each, self._columns, "input")
            for each in inputs
        )
        return [prediction.to_json() for prediction in self._predict(records)]

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        records = (instance["examples"].example.record for instance in instances)
        return [prediction.to_json() for prediction in self._predict(records)]
