from collections.abc import Iterable, Sequence
from typing import Any, Optional

from semisup_parsing.errors import InputError
from semisup_parsing.grammar import Tree
from semisup_parsing.languages.language import Language, Program, Utterance
from semisup_parsing.languages.linking import Linker
from semisup_parsing.languages.overnight import syntax
from semisup_parsing.languages.overnight.domains import DOMAINS, Domain
from semisup_parsing.languages.overnight.executor import OvernightExecutor, read_program
from semisup_parsing.languages.sexpressions import SExpressionLanguage, write_expression
from semisup_parsing.languages.tokens import Link, Token


def _names(domain: Domain) -> dict[str, Link]:
    """The properties, the types and the entities that have a name."""
    rows = [row for rows in domain.facts.values() for row in rows]
    return {
        **{name: Link.PROPERTY for names, _, _ in rows for name in names.split()},
        **dict.fromkeys(domain.entities, Link.TYPE),
        **{
            f"{kind}.{name}": Link.ENTITY
            for kind, (_, names) in domain.entities.items()
            for name in names.split()
        },
    }


@Language.register("overnight")
class Overnight(SExpressionLanguage):
    """
    Without a `domain`, it takes the one that has the most of the labelled programs' names. If it is
    `typed`, the grammar tells values, numerals and lists apart, which else only the executor does.
    """

    def __init__(self, domain: Optional[str] = None, typed: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.domain = domain
        self.asdl = syntax.TYPED_ASDL if typed else syntax.ASDL
        self.primitives = syntax.TYPED_PRIMITIVES if typed else syntax.PRIMITIVES

    def parse(self, text: str) -> Tree:
        return syntax.to_tree(read_program(text))

    def unparse(self, tree: Tree) -> str:
        return write_expression(syntax.to_program(tree)).replace("!", "! ")

    def tokenize_program(self, text: str) -> list[Token]:
        """Without the word `call`, which says nothing."""
        tokens = super().tokenize_program(text.replace("! ", "!"))
        return [token for token in tokens if token.text != "call"]

    def join_tokens(self, tokens: Sequence[str]) -> str:
        return " ".join(
            f"call {each}" if each.startswith(("SW.", ".")) else each for each in tokens
        )

    def observations(self, utterance: Utterance, program: Program) -> Iterable[str]:
        return program.tree.leaves()

    def adapt(self, observations: Iterable[str]) -> None:
        seen = set(observations)
        known = {name: len(seen & _names(domain).keys()) for name, domain in DOMAINS.items()}
        if not (self.domain or any(known.values())):
            raise InputError("the programs name nothing of any Overnight domain; set its `domain`")
        domain = self.domain or max(known, key=known.__getitem__)
        self.executor = self.executor or OvernightExecutor(domain)
        names = _names(DOMAINS[domain])
        self.known_tokens = [*names, "=", "!=", "<", "<=", ">", ">=", "max", "min", "sum", "avg"]
        self._linker = Linker(names)

    def link(self, tokens: Sequence[Token]) -> Sequence[Token]:
        return self._linker(tokens)
