import json
from itertools import product

import pytest
import torch
from allennlp.data import Vocabulary
from hypothesis import given
from hypothesis import strategies as st

import semisup_parsing
from semisup_parsing.errors import InputError
from semisup_parsing.grammar import GenToken, GrammarTables, Primitive, parse_asdl
from semisup_parsing.languages.python import Python
from semisup_parsing.languages.tokens import tokenize
from semisup_parsing.models.copying import CopyVocabulary
from tests.helpers import PAIRS, allennlp, python_meaning, write_jsonl
from tests.models.build import SIZES, untrained

AWKWARD = ["class 007 None 'a b' \"it's\" 1.5 ﬁ", "'", "好 \\ { } 'x\\ny' lambda"]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("empty_vocabulary", [False, True])
def test_every_hypothesis_of_an_untrained_parser_is_python(seed, empty_vocabulary):
    model, examples = untrained(seed, vocab=Vocabulary() if empty_vocabulary else None)
    # Against stopping early, so that the programs are large.
    model.parser.search.decoder.action_bias.data.normal_(std=3)[2] = -5
    utterances = [each.utterance for each in examples[:3]] + list(map(Python().utterance, AWKWARD))
    for beam in model.parser.parse(utterances, beam_size=40):
        texts = [candidate.program.text for candidate in beam]
        assert len(set(texts)) == len(texts) > 10
        assert all(map(python_meaning, texts))


def test_a_hypothesis_scores_as_its_program_does_when_it_is_the_label(trained):
    parser = semisup_parsing.load(trained)._parser
    utterance = parser.language.utterance("split never_seen on 'unseen words'")
    best = parser.parse([utterance])[0][0]
    assert best.program.text == "never_seen.split('unseen words')"
    assert parser.derive(utterance, best.program) == best.derivation
    assert parser.score([utterance], [[best.derivation]]).item() == pytest.approx(
        best.score, abs=1e-4
    )


def test_the_reconstructor_is_a_distribution_that_can_copy():
    model, _ = untrained(vocab=Vocabulary())
    model.reconstructor.decoder.action_bias.data[2] = 9  # stops soon, so little mass is left over
    python = Python()
    program, words = python.program("Total"), ["total", "unknown"]
    texts = [" ".join(each) for length in (1, 2, 3) for each in product(words, repeat=length)]
    scores = model.reconstructor.score([(python.utterance(text), program) for text in texts])
    assert scores.exp().sum().item() == pytest.approx(1, abs=1e-4)
    assert scores[0].exp() > 0.2


def test_the_grammar_comes_from_the_vocabulary_that_was_saved(monkeypatch):
    old, examples = untrained()
    monkeypatch.setattr(Python, "asdl", Python.asdl + "\nstmt = Added")
    new, _ = untrained(seed=1, vocab=old.vocab)
    new.load_state_dict(old.state_dict())
    assert torch.equal(new.parser.log_likelihoods(examples), old.parser.log_likelihoods(examples))


def test_the_beam_has_a_limit():
    model, examples = untrained()
    with pytest.raises(InputError, match="from 1 to 1,000"):
        model.parser.parse([examples[0].utterance], beam_size=1_001)


@pytest.mark.parametrize(
    ("model", "reader"),
    [
        ({"type": "transition_parser", "language": "python", "max_steps": 12}, "pairs"),
        ({"type": "reconstructor"}, "pairs"),
        ({"type": "lstm_prior"}, "programs"),
        ({"type": "lstm_utterance_model"}, "utterances"),
    ],
)
def test_each_model_trains_alone_with_the_stock_trainer(tmp_path, model, reader):
    config = {
        "dataset_reader": {"type": reader, "language": "python"},
        "train_data_path": str(PAIRS),
        "validation_data_path": str(PAIRS),
        "data_loader": {"batch_sampler": {"type": "bucket", "batch_size": 4}},
        "model": {**model, **SIZES},
        "trainer": {"optimizer": {"type": "adam", "lr": 0.03}, "num_epochs": 8},
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    allennlp("train", tmp_path / "config.json", "-s", tmp_path / "run")
    first, last = (
        json.loads((tmp_path / f"run/metrics_epoch_{n}.json").read_text()) for n in (0, 7)
    )
    assert last["validation_loss"] < 0.7 * first["validation_loss"]
    assert (tmp_path / "run" / "model.tar.gz").exists()


def test_by_default_the_longest_labelled_program_fits_in_the_step_limit(tmp_path):
    long = {"utterance": "many zeros", "program": str([0] * 300)}
    model, (example,) = untrained(path=write_jsonl(tmp_path / "a.jsonl", [long]), max_steps=None)
    assert model.parser.search.max_steps > len(model.parser.derive(*example.pair)) > 600


@given(st.lists(st.sampled_from("abcxy"), min_size=1), st.lists(st.sampled_from("abcxy")))
def test_values_made_to_look_unseen_spell_the_same_program_by_copying(literals, values):
    tables = GrammarTables(parse_asdl("root = Names(name* names)", {"name": Primitive("a")}))
    tokens, values = CopyVocabulary("abc", tables), [v for v in values if v in [*"abc", *literals]]
    source = tokens.source([7] * len(literals), tokenize(" ".join(literals)), literals)
    derivation = tokens.numbers(map(GenToken, values), literals)
    assert tokens.with_unseen_values(source, derivation, rate=0) == (source, derivation)

    source, derivation = tokens.with_unseen_values(source, derivation, rate=1)
    assert [each.token for each in tokens.actions(derivation, literals)] == values
    assert [token.word == 0 for token in source.tokens] == [each in values for each in literals]
    copies = {tables.first_token + token for token, _ in source.copies if token > tokens.unknown}
    assert [action in copies for action in derivation] == [each in literals for each in values]
