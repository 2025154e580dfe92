"""Two text files whose lines correspond, named as `utterances.txt+programs.txt`."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from semisup_parsing.data.records import Record, numbered_lines
from semisup_parsing.errors import InputError


def aligned_files(data_path: str) -> tuple[Path, Path] | None:
    """`None` if `data_path` does not name two files."""
    if "+" not in data_path or Path(data_path).exists():
        return None
    pluses = (place for place, character in enumerate(data_path) if character == "+")
    pairs = ((Path(data_path[:place]), Path(data_path[place + 1 :])) for place in pluses)
    return next((pair for pair in pairs if pair[0].is_file()), None)


def read_aligned(utterances: Path, programs: Path) -> Iterator[Record]:
    """A line that is blank in both is passed over."""
    ends = [
        max((number for number, line in numbered_lines(path) if line.strip()), default=0)
        for path in (utterances, programs)
    ]
    if ends[0] != ends[1]:
        raise InputError(
            f"{utterances} has {ends[0]:,} lines and {programs} has {ends[1]:,}; "
            "aligned files must have as many"
        )
    both = zip_longest(numbered_lines(utterances), numbered_lines(programs), fillvalue=(0, ""))
    for (number, utterance), (_, program) in both:
        if utterance.strip() or program.strip():
            yield Record(f"{utterances}+{programs}:{number}", utterance.strip(), program.strip())
