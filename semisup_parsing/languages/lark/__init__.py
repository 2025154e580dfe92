"""Any text language that a Lark grammar describes."""

from semisup_parsing.languages.lark.language import LarkLanguage

__all__ = ["LarkLanguage"]
