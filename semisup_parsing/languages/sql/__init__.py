"""SQL queries, read by sqlglot and run on SQLite."""

from semisup_parsing.languages.sql.language import Sql

__all__ = ["Sql"]
