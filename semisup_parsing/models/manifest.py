"""
All that a parser's weights depend on, besides its config and its words.

It is one JSON document in the vocabulary, which AllenNLP puts in every archive.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from allennlp.data import Vocabulary

from semisup_parsing.data import lexicon, provenance
from semisup_parsing.errors import InputError
from semisup_parsing.languages.language import Facts
from semisup_parsing.values.routes import Routes

FORMAT_VERSION = 2
"""Raise it when stored weights or manifests come to mean something else, and migrate those."""

FIRST_MANIFEST = "first_manifest.json"
_FORMAT_1_NAMESPACES = ("observations", "grammar", "uncopied", "lengths", "encoder")


@dataclass(frozen=True)
class Manifest:
    facts: Facts
    """Those of the fitted language."""
    asdl: str
    tokens: list[str]
    """Those that the parser can write without copying them."""
    keywords: list[str]
    """Those of them that are written whether they are said or not."""
    longest: int
    """Of the labelled programs, in actions or in tokens."""
    encoder: list[str] = field(default_factory=list)
    """The settings and the tokenizer of a pretrained encoder."""
    routes: Routes | None = None
    """With these, values are copied as spans, and else word by word."""
    roles: list[str] = field(default_factory=list)
    """The fields that spans are copied into."""
    token_types: list[list[str]] = field(default_factory=list)
    """With spans, those as which each of `tokens` can be generated."""
    repeats: bool = True
    """Whether some label copies a value more often than it is said."""

    @classmethod
    def stored_in(cls, vocab: Vocabulary) -> Self | None:
        """`None` for a vocabulary that no parser has used yet."""
        version = int((lexicon.tokens_in(vocab, lexicon.FORMAT) or ["1"])[0])
        if version > FORMAT_VERSION:
            raise InputError(
                f"the archive has format {version}, and this release reads up to {FORMAT_VERSION}; "
                "upgrade semisup_parsing"
            )
        if stored := lexicon.tokens_in(vocab, lexicon.MANIFEST):
            return cls.from_json(stored[0])
        return cls._from_format_1(vocab) if "lengths" in vocab.get_namespaces() else None

    @classmethod
    def first_of(cls, run: Path) -> Self | None:
        """That of a run's stages before the final one, if it has saved any."""
        if not provenance.has_stages(run):
            return None
        if (run / FIRST_MANIFEST).exists():
            return cls.from_json((run / FIRST_MANIFEST).read_text("utf-8"))
        return cls.stored_in(provenance.vocabulary_of(run))

    @classmethod
    def _from_format_1(cls, vocab: Vocabulary) -> Self:
        """It has each part in a namespace of its own, and no counts."""
        observations, grammar, uncopied, lengths, encoder = (
            lexicon.tokens_in(vocab, namespace) for namespace in _FORMAT_1_NAMESPACES
        )
        # The sequence parser stored no grammar, and writes the tokens of printed programs.
        tokens = lexicon.tokens_in(vocab, lexicon.PRIMITIVES if grammar else lexicon.PROGRAM_TOKENS)
        facts = Facts(dict.fromkeys(observations, 1), linkers={})
        return cls(facts, "\n".join(grammar), tokens, uncopied, max(map(int, lengths)), encoder)

    @classmethod
    def from_json(cls, text: str) -> Self:
        parts = json.loads(text)
        routes = parts["routes"] and Routes(**parts["routes"])
        return cls(**{**parts, "facts": Facts(*parts["facts"]), "routes": routes})

    @property
    def symbols(self) -> tuple[object, ...]:
        """What the rows of the weights stand for."""
        return self.asdl, self.tokens, self.roles, self.routes

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    def store_in(self, vocab: Vocabulary) -> None:
        lexicon.remove(vocab, lexicon.MANIFEST, lexicon.FORMAT, *_FORMAT_1_NAMESPACES)
        lexicon.add(vocab, lexicon.FORMAT, [str(FORMAT_VERSION)])
        lexicon.add(vocab, lexicon.MANIFEST, [self.to_json()])
