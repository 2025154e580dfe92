"""How a language writes strings."""

import re
from typing import NamedTuple


class Quoting(NamedTuple):
    quote: str
    escape: str = "\\"
    """What goes before a quote inside a string, and before itself: a backslash, or the quote."""

    def write(self, text: str) -> str:
        escaped = re.sub(self._special, lambda match: self.escape + match[0], text)
        return f"{self.quote}{escaped}{self.quote}"

    def read(self, written: str) -> str | None:
        """The text that is written just so, if there is one."""
        text = re.sub(f"{re.escape(self.escape)}({self._special})", r"\1", written[1:-1])
        return text if self.write(text) == written else None

    @property
    def _special(self) -> str:
        return f"[{re.escape(self.quote)}{re.escape(self.escape) * (self.escape != self.quote)}]"
