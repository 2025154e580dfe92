import pytest

from semisup_parsing.objectives.back_translation import BackTranslation
from tests.models.build import untrained


def test_the_parser_learns_the_corpus_from_the_reconstructors_words(monkeypatch):
    model, examples = untrained()
    language = model.parser.language
    usual, long = language.program("total -= step"), language.program("f(" + "a, " * 50 + ")")
    monkeypatch.setattr(model.reconstructor, "sample", lambda ps, _: [f"do {p.text}" for p in ps])
    objective = BackTranslation(weight=0.5, batch_size=8)
    objective.prepare(model, examples, [usual, long], iter([]))

    utterance = language.utterance("do total -= step")
    score = model.parser.score([utterance], [[model.parser.derive(utterance, usual)]])
    assert objective(model.train(), []).item() == pytest.approx(-0.5 * score.item(), abs=1e-3)


@pytest.mark.parametrize("words", ["", "word " * 3_000])
def test_words_that_are_no_utterance_are_passed_over(monkeypatch, words):
    model, examples = untrained()
    monkeypatch.setattr(model.reconstructor, "sample", lambda programs, _: [words] * len(programs))
    objective = BackTranslation()
    objective.prepare(model, examples, [examples[0].program], iter([]))
    assert objective(model.train(), []) == 0
