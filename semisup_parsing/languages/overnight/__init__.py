"""The lambda DCS programs of Overnight (Wang, Berant and Liang, 2015), and their eight worlds."""

from semisup_parsing.languages.overnight.language import Overnight

__all__ = ["Overnight"]
