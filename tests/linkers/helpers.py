import json
from random import Random

from semisup_parsing.linkers.linker import Label


def found(linker, text, sort=None):
    """Each mention's stretch and value."""
    mentions = linker.mentions(text)
    return {(text[m.start : m.end], m.value) for m in mentions if sort in (None, m.kind[0])}


def values(linker, text, sort=None):
    return {value for _, value in found(linker, text, sort)}


def taught(linker, *labels):
    """`linker` after labels that are each an utterance and its program's values."""
    observed = linker.observe([Label(text, frozenset(leaves)) for text, *leaves in labels])
    return linker.knowing(json.loads(json.dumps(observed)))


def swapped(linker, text, leaves, times=60):
    """New utterances, each with what became of the leaves. All must give their new values."""
    used = [mention for mention in linker.mentions(text) if mention.value in leaves]
    pairs = []
    for seed in range(times):
        swaps, new = linker.swap(used, Random(seed)), text
        phrases = {(old.start, old.end, each.phrase) for old, each in swaps.items()}
        assert len(phrases) == len({start for start, *_ in phrases})
        for start, end, phrase in sorted(phrases, reverse=True):
            new = new[:start] + phrase + new[end:]
        changes = {(old.value, each.value) for old, each in swaps.items()}
        assert len(changes) == len(dict(changes))
        assert {each.value for old, each in swaps.items() if not old.is_hint} <= values(linker, new)
        pairs.append((new, [dict(changes).get(leaf, leaf) for leaf in leaves]))
    return pairs
