from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import lark
from more_itertools import partition

from semisup_parsing.errors import GrammarError
from semisup_parsing.grammar import Child, GrammarTables, Tree, parse_asdl
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.languages.lark.keywords import (
    Keywords,
    is_keyword_observation,
    keyword_observations,
)
from semisup_parsing.languages.lark.layout import Layout, Lexeme, separator
from semisup_parsing.languages.lark.reader import Reader
from semisup_parsing.languages.lark.rules import CompiledRules, Symbols
from semisup_parsing.languages.lark.terminals import Value
from semisup_parsing.languages.tokens import Token, is_name, token_of, tokenize_with_compounds
from semisup_parsing.nn.output import MAX_PRIMITIVE_TYPES


class _Parsed(NamedTuple):
    child: Child
    tokens: list[lark.Token]


@Language.register("lark")
class LarkLanguage(Language):
    """`grammar` is the text of a Lark grammar, and `start` is the rule that a program matches."""

    def __init__(self, grammar: str, start: str = "start", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        reader = Reader(grammar, start)
        patterns = {terminal.name: terminal.pattern for terminal in reader.lark.terminals}
        expansions = {rule: tuple(s.name for s in rule.expansion) for rule in reader.lark.rules}
        alternatives: dict[str, list[Symbols]] = {}
        for rule, symbols in expansions.items():
            alternatives.setdefault(rule.origin.name, []).append(symbols)

        used = sorted(patterns.keys() & set().union(*expansions.values()))
        self._fixed = {name: patterns[name].value for name in used if patterns[name].type == "str"}
        self._values = {
            name: Value(name, patterns[name].to_regexp())
            for name in used
            if name not in self._fixed
        }
        types = {name: value.type for name, value in self._values.items()}
        self._rules = CompiledRules(alternatives, start, types)
        self.asdl = "\n".join([self._rules.asdl, *(each.asdl for each in self._values.values())])
        self.primitives = {
            k: v for each in self._values.values() for k, v in each.primitives.items()
        }
        self._check_number_of_patterns()
        self._check_that_rules_end([name for name in alternatives if not name.startswith("__")])

        self._space = separator([patterns[name] for name in reader.lark.ignore_tokens])
        self._layout, self._keywords = Layout(self._space), Keywords()
        builders = {
            rule: partial(self._build, rule.origin.name, symbols)
            for rule, symbols in expansions.items()
        }
        self._read: Callable[[str], _Parsed] = lru_cache(1 << 10)(reader.parser(builders))
        # A beam repeats itself from one training step to the next.
        self._check = lru_cache(1 << 16)(reader.parser(dict.fromkeys(builders, len)))

    def _check_number_of_patterns(self) -> None:
        count = len(self.primitives)
        limit = MAX_PRIMITIVE_TYPES - (len(self.grammar.primitives) - count)  # less those built in
        if count > limit:
            raise GrammarError(
                f"the Lark grammar has {count} patterns, where one for strings counts once more "
                f"for each kind of quote; the limit is {limit}. "
                "Join some, or write them as rules of fixed texts"
            )

    def _check_that_rules_end(self, rules: Iterable[str]) -> None:
        try:
            GrammarTables(self.grammar)
        except GrammarError as error:
            endless = " or ".join(r for r in rules if f"'{self._rules.type_of(r)}'" in str(error))
            raise GrammarError(
                f"no finite text matches the Lark rule {endless}: "
                "add an alternative that does not recurse"
            ) from None

    def parse(self, text: str) -> Tree:
        return self._rules.root(self._read(text).child)

    def _build(self, rule: str, symbols: Symbols, results: Sequence[Any]) -> _Parsed:
        children, tokens = [], []
        for symbol, result in zip(symbols, results, strict=True):
            if isinstance(result, _Parsed):
                children.append(result.child)
                tokens += result.tokens
            else:
                children.append(symbol in self._values and self._values[symbol].read(str(result)))
                tokens.append(result)
        if rule not in self._rules.lists:
            return _Parsed(self._rules.tree(rule, symbols, children), tokens)
        earlier = children.pop(0) if symbols[0] == rule else []
        item = self._rules.tree(rule, symbols[bool(earlier) :], children)
        return _Parsed([*earlier, item], tokens)

    def unparse(self, tree: Tree) -> str:
        lexemes: list[Lexeme] = []
        self._write(tree, lexemes)
        text = self._layout.write(lexemes, self._values)
        self._check(text)  # the lexer may read it otherwise, as when a name is a keyword
        return text

    def _write(self, tree: Child, lexemes: list[Lexeme]) -> None:
        tree = self._keywords.general(tree)
        if isinstance(tree, str) or tree.constructor not in self._rules.stretches:
            value = next(value for value in self._values.values() if value.holds(tree))
            lexemes.append((value.name, value.write(tree)))
            return
        children = iter(tree.children)
        for symbol in self._rules.stretches[tree.constructor].symbols:
            if symbol in self._fixed:
                lexemes.append((symbol, self._layout.spelling(symbol, self._fixed[symbol])))
            elif symbol in self._values:
                lexemes.append((symbol, self._values[symbol].write(next(children))))
            elif symbol:
                for item in next(children) if symbol in self._rules.lists else [next(children)]:
                    self._write(item, lexemes)
        for rest in children:
            self._write(rest, lexemes)

    def tokenize_utterance(self, text: str) -> list[Token]:
        return tokenize_with_compounds(text, self._is_value)

    def _is_value(self, text: str) -> bool:
        values = self._values.values()
        if is_name(text) and any(value.is_spelled for value in values):
            return True
        if text[-1] in ".,;:!?":  # which is the sentence's
            return False
        return any(value.matches(text) for value in values if not value.is_free_text)

    def tokenize_program(self, text: str) -> list[Token]:
        return [token_of(self._fixed.get(each.type, str(each))) for each in self._read(text).tokens]

    def join_tokens(self, tokens: Sequence[str]) -> str:
        return self._space.join(tokens)

    def same(self, first: Program, second: Program) -> bool:
        is_close = self._squeezed(first.text) == self._squeezed(second.text)
        return is_close and first.tokens == second.tokens

    def _squeezed(self, text: str) -> str:
        return "".join(text.replace(self._space, "").lower().split())

    def observations(self, utterance: Utterance, program: Program) -> Iterator[str]:
        tokens = self._read(program.written).tokens
        yield from self._layout.observations(tokens, (t for t in tokens if t.type in self._fixed))
        yield from keyword_observations(program.tree, utterance.literals)

    def adapt(self, observations: Iterable[str]) -> None:
        of_layout, of_keywords = partition(is_keyword_observation, observations)
        self._layout, self._keywords = Layout(self._space, of_layout), Keywords(of_keywords)
        self.asdl = "\n".join([self.asdl, *self._keywords.rules(self.grammar)])
        self.grammar = parse_asdl(self.asdl, self.primitives)

    def specialised(self, tree: Tree) -> Tree:
        return tree.mapped(self._keywords.specialised)
