"""What holds of every linker."""

from itertools import pairwise
from random import Random

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from semisup_parsing.languages.tokens import Shape, token_of, token_spans
from semisup_parsing.linkers.dates import Dates
from semisup_parsing.linkers.durations import Durations
from semisup_parsing.linkers.numbers import Numbers
from semisup_parsing.linkers.parts import Parts
from semisup_parsing.linkers.quoted import Quoted
from semisup_parsing.linkers.times import Times
from tests.linkers.helpers import found, taught

WITH_MOMENTS = taught(Dates(), ("on 2020-05-03 at 3pm", "2020-05-03 15:00"))
WITH_PARTS = taught(Parts(), ("3 May 2020, 3pm", "5", "15"), ("9 July 2021, 4pm", "7", "16"))
IN_MINUTES = taught(Durations(), ("2 hours", "120"), ("3 hours", "180"))
_PIECES = (
    "1 20 2020 0 000 . , - / ' \" % $ k rd May one hundred a days ago in Lodz city 東京館 年 İ ² "
    ": pm at h noon ſix fİve mİllion min half an hour ſec"
)
_TEXT = st.lists(st.sampled_from([*_PIECES.split(), *"     "]) | st.text(max_size=2), max_size=14)


def test_quoted():
    assert found(Quoted(), "it's “Le Havre” or 'x'") == {("“Le Havre”", "Le Havre"), ("'x'", "x")}


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(_TEXT.map("".join))
def test_mentions_cut_no_token_and_can_be_swapped(database, text):
    unquoted = [s for s in token_spans(text) if token_of(text[slice(*s)]).shape is not Shape.QUOTED]
    inside = {place for start, end in unquoted for place in range(start + 1, end)}
    for linker in (
        Quoted(),
        Numbers(),
        Dates(),
        Times(),
        WITH_MOMENTS,
        WITH_PARTS,
        IN_MINUTES,
        database,
    ):
        mentions = list(linker.mentions(text))
        assert all(m.start < m.end and not {m.start, m.end} & inside for m in mentions)
        stretches = sorted({(m.start, m.end) for m in linker.swap(mentions, Random(1))})
        assert all(first[1] <= second[0] for first, second in pairwise(stretches))
