"""The interface of a program language, and the utterances and programs that it reads."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, Optional, Self

from allennlp.common import Registrable

from semisup_parsing.errors import InputError, ProgramError
from semisup_parsing.grammar import Grammar, Primitive, Tree, parse_asdl, tree_to_actions
from semisup_parsing.languages.executor import Executor
from semisup_parsing.languages.tokens import Token, tokenize
from semisup_parsing.linkers.dates import Dates
from semisup_parsing.linkers.durations import Durations
from semisup_parsing.linkers.linker import Label, Linker
from semisup_parsing.linkers.names import Names
from semisup_parsing.linkers.numbers import Numbers
from semisup_parsing.linkers.parts import Parts
from semisup_parsing.linkers.quoted import Quoted
from semisup_parsing.linkers.times import Times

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

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        """Where each token starts and ends in the text."""
        offsets, end = [], 0
        for token in self.tokens:
            start = self.text.find(token.text, end)
            end = end if start < 0 else start + len(token.text)  # a tokenizer may rewrite a token
            offsets.append((end if start < 0 else start, end))
        return offsets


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


type Pair = tuple[Utterance, Program]


class Facts(NamedTuple):
    """All that a language takes from the labels, as JSON values."""

    observations: dict[str, int]
    """With their counts, the commonest first."""
    linkers: dict[str, Any]
    """What each linker has observed, by its name."""


class Language(Registrable):
    """
    A subclass gives `asdl` and `primitives`, and converts between text and trees with `parse` and
    `unparse`. The other methods have defaults. `fit` gives the language that a parser uses.

    `names` is a table of phrases with their values, which an archive keeps; `current_names` takes
    its place. `today` is the day that relative dates count from. `linkers` adds to the usual ones.
    """

    asdl: str
    primitives: Mapping[str, Primitive]
    source_suffix: str | None = None
    """How the names of source files end, if a corpus of programs can be a folder of them."""
    known_tokens: Sequence[str] = ()
    """Tokens that the parser can write even if no labelled program has them."""
    symbol_types: Container[str] = ()
    """The primitive types that name the program's own things, and are not the user's values."""
    unordered: Container[str] = ()
    """The constructors in whose lists the order means nothing."""
    executor: Executor | None = None
    facts: Facts | None = None
    """Only a fitted language has them, and linkers."""
    linkers: Mapping[str, Linker] = {}

    _names = _current_names = _today = None
    _linkers: Sequence[Linker] = ()
    _rebuild: partial[Self]

    def __new__(cls, *arguments: Any, **settings: Any) -> Self:
        # So that a language is copied and pickled by its settings, whatever it has compiled.
        language = super().__new__(cls)
        language._rebuild = partial(cls, *arguments, **settings)
        return language

    def __init__(
        self,
        executor: Optional[Executor] = None,
        names: Optional[str] = None,
        current_names: Optional[str] = None,
        today: Optional[str] = None,
        linkers: Optional[list[Linker]] = None,
    ) -> None:
        self.executor, self._linkers = executor, linkers or ()
        self._names, self._current_names, self._today = names, current_names, today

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

    def adapt(self, observations: Mapping[str, int]) -> None:
        """Completes the new instance that `fitted` makes, before that is frozen."""

    def name_of(self, constructor: str) -> str:
        """What a person would call it."""
        return constructor

    def usual_linkers(self) -> dict[str, Linker]:
        return {
            "quoted": Quoted(),
            "numbers": Numbers(),
            "dates": Dates(self._today),
            "times": Times(),
            "parts": Parts(self._today),
            "durations": Durations(),
            **({"names": Names(self._names)} if self._names else {}),
        }

    def fit(self, pairs: Sequence[Pair], earlier: Facts | None = None, link: bool = True) -> Self:
        """
        The language of these labels. What it has in common with `earlier` keeps its names, so
        that weights can be taken over. Without `link`, it has no linkers.
        """
        counts = Counter(each for pair in pairs for each in self.observations(*pair))
        observations = {**(earlier.observations if earlier else {}), **dict(counts.most_common())}
        labels = [Label(x.text, frozenset(program.tree.leaves())) for x, program in pairs if link]
        linkers = self._all_linkers() if link else {}
        return self.fitted(Facts(observations, {k: v.observe(labels) for k, v in linkers.items()}))

    def fitted(self, facts: Facts) -> Self:
        """A new, immutable instance."""
        language = self._rebuild()
        language.adapt(facts.observations)
        own = language._all_linkers() if facts.linkers else {}
        language.linkers = {k: own[k].knowing(v) for k, v in facts.linkers.items() if k in own}
        if self._current_names:
            names = Names(self._current_names)
            language.linkers = {**language.linkers, "names": names.knowing(names.observe([]))}
        language.facts = facts
        return language

    def _all_linkers(self) -> dict[str, Linker]:
        return {**self.usual_linkers(), **{type(each).__name__: each for each in self._linkers}}

    def __setattr__(self, name: str, value: object) -> None:
        if self.facts:
            raise AttributeError(f"a fitted language is immutable, so `{name}` cannot be set")
        super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self._rebuild, self.facts)

    def __deepcopy__(self, memo: object) -> Self:
        return self if self.facts else self._rebuild()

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


def _rebuilt(rebuild: partial[Language], facts: Facts | None) -> Language:
    return rebuild().fitted(facts) if facts else rebuild()
