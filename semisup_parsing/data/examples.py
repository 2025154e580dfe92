"""Examples, and the field that carries them through AllenNLP's loaders."""

import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from allennlp.data import Field, Instance, Vocabulary

from semisup_parsing.data import lexicon
from semisup_parsing.data.records import Record
from semisup_parsing.errors import GrammarError, InputError
from semisup_parsing.languages.language import Language, Pair, Program, Utterance
from semisup_parsing.languages.tokens import split_value

logger = logging.getLogger(__name__)

_PROBLEMS_SHOWN = 20


@dataclass
class Example:
    record: Record
    utterance: Utterance | None = None
    program: Program | None = None
    error: str | None = None
    """Why the record, or its utterance or program, could not be read."""

    @classmethod
    def of(cls, record: Record, language: Language) -> Example:
        utterance, program, error = None, None, record.error
        try:
            if record.utterance is not None:
                utterance = language.utterance(record.utterance)
            if record.program is not None and not error:
                program = language.program(record.program)
        except GrammarError:
            raise  # no fault of this record
        except InputError as problem:
            error = error or str(problem)
        return cls(record, utterance, program, error)

    @property
    def problem(self) -> str:
        return f"{self.record.location}: {self.error}"

    @property
    def required_utterance(self) -> Utterance:
        if self.utterance is None:
            raise InputError(f"{self.record.location}: this model needs an utterance")
        return self.utterance

    @property
    def required_program(self) -> Program:
        if self.program is None:
            raise InputError(f"{self.record.location}: this model needs a program")
        return self.program

    @property
    def pair(self) -> tuple[Utterance, Program]:
        return self.required_utterance, self.required_program

    @property
    def size(self) -> int:
        """In tokens."""
        return sum(len(part.tokens) for part in (self.utterance, self.program) if part)

    def to_instance(self) -> Instance:
        return Instance({"examples": ExampleField(self)})

    def to_json(self) -> dict[str, Any]:
        return {"utterance": self.record.utterance, "program": self.record.program}


def usable(examples: Iterable[Example], skip_bad: bool, remedy: str) -> Iterator[Example]:
    """The others are logged, with `skip_bad`, or else all refused in one error."""
    problems = []
    for example in examples:
        if not example.error:
            yield example
        elif skip_bad:
            logger.warning("%s; skipped", example.problem)
        else:
            problems.append(example.problem)
    if problems:
        summary = (
            f"{len(problems):,} training record(s) cannot be read. Correct them or the language; "
            f"or, to train without them, {remedy}."
        )
        more = ["... `check` lists them all"] * (len(problems) > _PROBLEMS_SHOWN)
        raise InputError("\n".join([summary, *problems[:_PROBLEMS_SHOWN], *more]))


def labels_in(vocab: Vocabulary, language: Language) -> list[Pair]:
    """A model is built from its vocabulary alone, so that is how the labels reach it."""
    return [
        (language.utterance(utterance), Program(text, language, written))
        for _, utterance, text, written in map(json.loads, lexicon.tokens_in(vocab, lexicon.LABELS))
    ]


class ExampleField(Field):
    """
    A batch of these is a plain list of examples. The models make the tensors, because they must
    also do so for programs that the search has only just found.
    """

    __slots__ = ["example"]

    def __init__(self, example: Example) -> None:
        self.example = example

    def count_vocab_items(self, counter: lexicon.Counter) -> None:
        utterance, program = self.example.utterance, self.example.program
        if utterance:
            lexicon.count(counter, lexicon.WORDS, utterance.words)
        if program:
            lexicon.count(counter, lexicon.PROGRAM_TOKENS, (token.text for token in program.tokens))
        if utterance and program:
            for value in filter(None, program.tree.leaves()):
                pieces = split_value(value, utterance.literals)
                lexicon.count(counter, lexicon.PRIMITIVES, dict.fromkeys([value, *pieces]))
            # Numbered, so that copies of a pair stay apart.
            label = [len(counter[lexicon.LABELS]), utterance.text, program.text, program.written]
            lexicon.count(counter, lexicon.LABELS, [json.dumps(label)])

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> Any:
        return self.example

    def batch_tensors(self, tensor_list: list[Any]) -> Any:
        return tensor_list

    def human_readable_repr(self) -> dict[str, Any]:
        return self.example.to_json()

    def __len__(self) -> int:
        return self.example.size

    def __str__(self) -> str:
        return str(self.example.to_json())
