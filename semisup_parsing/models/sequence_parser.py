"""The parser of STRUCTVAE-SEQ: section 4.3 of the StructVAE paper."""

from collections.abc import Sequence
from typing import Any

from allennlp.data import Vocabulary
from allennlp.models import Model

from semisup_parsing.data import lexicon
from semisup_parsing.grammar import Child, Grammar, Primitive, Tree, parse_asdl
from semisup_parsing.languages.language import Language, Pair, Program, Utterance
from semisup_parsing.languages.sexpressions import Expression, nest
from semisup_parsing.models.manifest import Manifest
from semisup_parsing.models.neural_parser import NeuralParser
from semisup_parsing.values.offer import Offer, Stretch

# Its three kinds of action are: open a bracket, write a token, and close a bracket.
_BRACKETS = """
program = Tokens(item+ items)
item = token | Bracket(item* items)
"""


@Model.register("sequence_parser")
class SequenceParser(NeuralParser):
    """
    A plain attentional sequence model over the tokens of a program (Cheng et al., 2017). It knows
    only that brackets balance, so what it writes may not parse: such hypotheses are dropped.
    """

    def __init__(
        self, vocab: Vocabulary, language: Language, parent_feeding: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(vocab, language, parent_feeding=parent_feeding, **kwargs)

    def fit(
        self,
        vocab: Vocabulary,
        language: Language,
        pairs: Sequence[Pair],
        earlier: Manifest | None = None,
    ) -> Manifest:
        facts = language.fit(pairs, earlier.facts if earlier else None, link=False).facts
        assert facts
        tokens = lexicon.tokens_in(vocab, lexicon.PROGRAM_TOKENS)
        keywords = {
            token.text: None
            for utterance, program in pairs
            for token in program.tokens
            if token.literal not in utterance.literals
        }
        longest = max((len(program.tokens) for _, program in pairs), default=0)
        return Manifest(
            facts, "", tokens, list(keywords), longest, earlier.encoder if earlier else []
        )

    def _grammar(self) -> Grammar:
        return parse_asdl(
            _BRACKETS, {"token": Primitive("", lambda token: token not in ("(", ")"))}
        )

    def _tree_of(self, program: Program) -> Tree:
        return Tree("Tokens", (_items(nest([token.text for token in program.tokens])),))

    def _text_of(self, tree: Tree) -> str:
        return self.language.program(self.language.join_tokens(_tokens(tree.children[0]))).text

    def _offer(self, utterance: Utterance) -> Offer:
        tokens = enumerate(utterance.tokens)
        return Offer(utterance, [Stretch(token.text, place, place) for place, token in tokens])


def _items(expressions: list[Expression]) -> list[Child]:
    return [
        each if isinstance(each, str) else Tree("Bracket", (_items(each),)) for each in expressions
    ]


def _tokens(items: list[Child]) -> list[str]:
    tokens = []
    for item in items:
        tokens += [item] if isinstance(item, str) else ["(", *_tokens(item.children[0]), ")"]
    return tokens
