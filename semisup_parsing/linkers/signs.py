"""Whether the labels call for a linker that works values out, or have them by chance."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from semisup_parsing.linkers.linker import Label, Mention
from semisup_parsing.linkers.numbers import Numbers

FEWEST_SIGNS = 2
_COMMONPLACE = {"0", "1"}
"""Programs have these for many reasons."""


def given_values(
    labels: Sequence[Label], locales: Sequence[str], read: Callable[[str], Iterable[Mention]]
) -> Iterator[tuple[Mention, bool]]:
    """Each exact mention whose number its label has, and whether nothing else would explain it."""
    numbers = Numbers().as_usual_in(locales)
    for utterance, values in labels:
        for each in read(utterance) if any(value[:1].isdigit() for value in values) else ():
            if each.is_exact and each.value in values:
                typed = {number.value for number in numbers.mentions(utterance)}
                yield each, (each.value.lstrip("0") or "0") not in typed | _COMMONPLACE
