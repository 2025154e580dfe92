"""The interface of a program language, and the utterances and programs that it reads."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Optional

from allennlp.common import Registrable

from semisup_parsing.errors import InputError, ProgramError
from semisup_parsing.grammar import Grammar, Primitive, Tree, parse_asdl, tree_to_actions
from semisup_parsing.languages.executor import Executor
from semisup_parsing.languages.tokens import Token, tokenize

MAX_UTTERANCE_CHARACTERS = 10_000
MAX_UTTERANCE_TOKENS = 1_000
MAX_PROGRAM_CHARACTERS = 10_000
MAX_PROGRAM_DEPTH = 200


@dataclass
class Utterance:
    text: str
    tokens: list[Token]

    @property
    def literals(self) -> list[str]:
        return [token.literal for token in self.tokens]

    @property
    def words(self) -> list[str]:
        return [token.word for token in self.tokens]


@dataclass
class Program:
    text: str
    """As the language prints it."""
    language: Language
    written: str = ""
    """As a data file has it, if one does."""

    @cached_property
    def tree(self) -> Tree:
        return self.language.parse(self.text)

    @cached_property
    def tokens(self) -> list[Token]:
        return self.language.tokenize_program(self.text)


class Language(Registrable):
    """
    A subclass gives `asdl` and `primitives`, and converts between text and trees with `parse` and
    `unparse`. The other methods have defaults.
    """

    asdl: str
    primitives: Mapping[str, Primitive]
    source_suffix: str | None = None
    """How the names of source files end, if a corpus of programs can be a folder of them."""
    known_tokens: Sequence[str] = ()
    """Tokens that the parser can write even if no labelled program has them."""
    executor: Executor | None = None

    def __init__(self, executor: Optional[Executor] = None) -> None:
        self.executor = executor

    def parse(self, text: str) -> Tree:
        """Raises `ProgramError` if `text` is not in the language."""
        raise NotImplementedError

    def unparse(self, tree: Tree) -> str:
        """Raises `ProgramError` for a tree that the grammar allows but that has no text."""
        raise NotImplementedError

    def tokenize_utterance(self, text: str) -> list[Token]:
        return tokenize(text)

    def tokenize_program(self, text: str) -> list[Token]:
        """The sequence that the prior and the reconstructor read."""
        return tokenize(text)

    def join_tokens(self, tokens: Sequence[str]) -> str:
        """The inverse of `tokenize_program`, for the texts of tokens that a model has written."""
        return " ".join(tokens)

    def is_correct(self, predicted: Program, gold: Program) -> bool:
        """The measure behind `accuracy`."""
        return (self.executor.agree if self.executor else self.same)(predicted, gold)

    def same(self, first: Program, second: Program) -> bool:
        """The measure behind `exact_match`."""
        return first.text == second.text

    def runs(self, program: Program) -> bool:
        return not self.executor or self.executor.outcome(program).runs

    def observations(self, utterance: Utterance, program: Program) -> Iterable[str]:
        """What `adapt` needs to know of a labelled pair."""
        return ()

    def adapt(self, observations: Iterable[str]) -> None:
        """Called before use with those of the labelled programs, the commonest first."""

    def specialised(self, tree: Tree) -> Tree:
        """A tree from `parse`, with any constructors that `adapt` has made for its parts."""
        return tree

    def link(self, tokens: Sequence[Token]) -> Sequence[Token]:
        """An utterance's tokens as the parser is to read and copy them."""
        return tokens

    def programs_in(self, source: str) -> Iterable[str]:
        """Cuts a source file into programs like those of the labelled data."""
        return [source]

    @cached_property
    def grammar(self) -> Grammar:
        return parse_asdl(self.asdl, self.primitives)

    def grammar_for(self, tree: Tree) -> Grammar:
        """A language whose grammar is induced gives one with the rules that `tree` needs."""
        return self.grammar

    def utterance(self, text: str) -> Utterance:
        """Raises `InputError` if `text` is empty or too long."""
        if len(text) > MAX_UTTERANCE_CHARACTERS:
            raise InputError(
                f"the utterance has {len(text):,} characters; "
                f"the limit is {MAX_UTTERANCE_CHARACTERS:,}"
            )
        tokens = self.tokenize_utterance(text)
        if not tokens:
            raise InputError("the utterance is empty")
        if len(tokens) > MAX_UTTERANCE_TOKENS:
            raise InputError(
                f"the utterance has {len(tokens):,} tokens; the limit is {MAX_UTTERANCE_TOKENS:,}"
            )
        return Utterance(text, tokens)

    def program(self, text: str) -> Program:
        """Raises `ProgramError` if `text` is not in the language."""
        if not text.strip():
            raise ProgramError("the program is empty")
        if len(text) > MAX_PROGRAM_CHARACTERS:
            raise ProgramError(
                f"the program has {len(text):,} characters; the limit is {MAX_PROGRAM_CHARACTERS:,}"
            )
        try:
            tree = self.parse(text)
            if tree.depth() > MAX_PROGRAM_DEPTH:
                raise RecursionError
            tree_to_actions(self.grammar_for(tree), tree)  # refuses what is outside the grammar
            return Program(self.unparse(tree), self, written=text)
        except RecursionError:
            raise ProgramError(
                f"the program is nested too deeply; the limit is {MAX_PROGRAM_DEPTH} tree levels"
            ) from None
