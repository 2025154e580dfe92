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
"""The names, numbers and strings that the parser can write without copying them."""
UNCOPIED = "uncopied"
"""Those of them that some labelled program has and its utterance has not."""
GRAMMAR = "grammar"
"""The ASDL text that the parser was trained with."""
OBSERVATIONS = "observations"
"""What the language has taken note of in the labelled programs."""
ENCODER = "encoder"
"""The settings and the tokenizer of a pretrained encoder."""
FORMAT = "format"
"""The version of the format of the archive."""
LENGTHS = "lengths"
"""The lengths of the labelled programs, in actions and in tokens."""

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


def tokens_in(vocab: Vocabulary, namespace: str) -> list[str]:
    """In order, without AllenNLP's padding and unknown tokens."""
    if namespace not in vocab.get_namespaces():
        return []
    stored = sorted(vocab.get_index_to_token_vocabulary(namespace).items())
    return [json.loads(token) for _, token in stored if token.startswith('"')]


def ids_in(vocab: Vocabulary, namespace: str) -> dict[str, int]:
    """Numbers the tokens from 1, which leaves 0 for the unknown ones."""
    return {token: index for index, token in enumerate(tokens_in(vocab, namespace), start=1)}
