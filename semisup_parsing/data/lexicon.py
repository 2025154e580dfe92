"""The vocabulary's namespaces, and safe storage of any text in them."""

import json
from collections.abc import Iterable
from functools import lru_cache

from allennlp.data import Vocabulary

WORDS = "words"
"""The words of utterances, in lower case."""
PROGRAM_TOKENS = "program_tokens"
"""The tokens of printed programs, for the prior and the reconstructor."""
PRIMITIVES = "primitives"
"""The names, numbers and strings that a parser without spans can write without copying them."""
LABELS = "pairs_to_fit"
"""The labelled pairs, until a parser has fitted its language to them."""
MANIFEST = "manifest"
"""What the parser has fitted: see `models.manifest`."""
CALIBRATION = "calibration"
"""What its confidence rests on: see `confidence.calibration`."""
LEARNT = "learnt"
"""The fingerprints of the labels that it has learnt, in one text."""
FORMAT = "format"
"""The version of the format of the archive."""

type Counter = dict[str, dict[str, int]]


@lru_cache(maxsize=1 << 16)
def _stored(token: str) -> str:
    """A vocabulary file would lose an empty token, a carriage return or the text `@@NEWLINE@@`."""
    return json.dumps(token).replace("@@", "@\\u0040")


def count(counter: Counter, namespace: str, tokens: Iterable[str]) -> None:
    counts = counter[namespace]
    for token in tokens:
        counts[_stored(token)] += 1


def add(vocab: Vocabulary, namespace: str, tokens: Iterable[str]) -> None:
    vocab.add_tokens_to_namespace(list(map(_stored, tokens)), namespace)


def remove(vocab: Vocabulary, *namespaces: str) -> None:
    for namespace in namespaces:
        vocab._token_to_index.pop(namespace, None)
        vocab._index_to_token.pop(namespace, None)


def tokens_in(vocab: Vocabulary, namespace: str) -> list[str]:
    """In order, without AllenNLP's padding and unknown tokens."""
    if namespace not in vocab.get_namespaces():
        return []
    stored = sorted(vocab.get_index_to_token_vocabulary(namespace).items())
    return [json.loads(token) for _, token in stored if token.startswith('"')]


def ids_in(vocab: Vocabulary, namespace: str) -> dict[str, int]:
    """Numbers the tokens from 1, which leaves 0 for the unknown ones."""
    return {token: index for index, token in enumerate(tokens_in(vocab, namespace), start=1)}
