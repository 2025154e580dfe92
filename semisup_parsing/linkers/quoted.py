"""The linker of quoted strings."""

from collections.abc import Iterator

from semisup_parsing.languages.tokens import Shape, token_of, token_spans
from semisup_parsing.linkers.linker import Linker, Mention


@Linker.register("quoted")
class Quoted(Linker):
    """The stretch has the quotes, and the value is what lies between them."""

    def mentions(self, text: str) -> Iterator[Mention]:
        for start, end in token_spans(text):
            token = token_of(text[start:end])
            if token.shape is Shape.QUOTED:
                yield Mention(start, end, token.literal, ("quoted",))
