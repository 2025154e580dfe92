"""The version of an archive's format. It is kept in the vocabulary, which every archive has."""

from allennlp.data import Vocabulary

from semisup_parsing.data import lexicon
from semisup_parsing.errors import InputError

FORMAT_VERSION = 1
"""Raise it when stored weights or vocabularies come to mean something else, and migrate those."""


def record_format(vocab: Vocabulary) -> None:
    """Marks a new vocabulary, and refuses one that a later release has made."""
    if not (stored := lexicon.tokens_in(vocab, lexicon.FORMAT)):
        lexicon.add(vocab, lexicon.FORMAT, [str(FORMAT_VERSION)])
    elif int(stored[0]) > FORMAT_VERSION:
        raise InputError(
            f"the archive has format {stored[0]}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade semisup_parsing"
        )
