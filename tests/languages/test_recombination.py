import random

from semisup_parsing.languages.executor import Executor
from semisup_parsing.languages.python import Python
from semisup_parsing.languages.recombination import Recombiner


def drawn(language, texts):
    programs = list(map(language.program, texts))
    result = {each.text for each in Recombiner(programs).draw(300, random.Random(0))}
    assert [language.unparse(each.tree) for each in programs] == texts  # they are left as they were
    return result


def test_every_exchange_of_one_part_is_drawn_and_nothing_else():
    known = ["a + 1", "b * 2"]
    exchanged = {"b + 1", "a * 1", "a + 2", "a * 2", "b + 2", "b * 1"}
    assert drawn(Python(), known) == {*known, *exchanged}


def test_only_programs_that_run_are_drawn():
    class Sums(Executor):
        def run(self, program):
            return program.text.index("+")

    assert drawn(Python(Sums()), ["a + 1", "b * 2"]) - {"b * 2"} == {
        "a + 1",
        "b + 1",
        "a + 2",
        "b + 2",
    }


def test_a_program_with_nothing_to_exchange_is_itself():
    assert drawn(Python(), ["pass"]) == {"pass"}
