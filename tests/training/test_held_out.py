import json
import tarfile

import pytest
import torch

import semisup_parsing
from semisup_parsing.commands.summary import summary
from semisup_parsing.objectives.objective import Objective
from tests.helpers import allennlp, train, write_jsonl
from tests.models.encoders import tiny_encoder
from tests.values.build import span_parser

HEADS = ["alpha", "beta", "gamma", "delta", "kappa", "sigma", "omega", "theta"]


@Objective.register("ruinous")
class Ruinous(Objective):
    def forward(self, model, utterances):
        return 100 * model.parser.search.decoder.action_vectors().square().sum()


@pytest.fixture
def settings(tmp_path):
    """Each head is in one label, so the held-out ones are new."""
    rows = [{"utterance": f"{head} of Oslo", "program": f'({head} "Oslo")'} for head in HEADS]
    return {
        "dataset_reader.language": "sexpression",
        "model.language": "sexpression",
        "model.parser.spans": True,
        "model.parser.coverage": True,
        "model.parser.embedding_dropout": 0,
        "model.parser.dropout": 0,
        "vocabulary.min_count": {},
        "train_data_path.labelled": str(write_jsonl(tmp_path / "pairs.jsonl", rows)),
        "train_data_path.unlabelled": str(write_jsonl(tmp_path / "pool.jsonl", rows)),
        "validation_data_path": None,
        "data_loader.held_out": 0.25,
        "trainer.objective": "supervised",
        "trainer.stages.supervised": {"max_epochs": 1, "steps": 40, "learning_rate": 0.01},
        "trainer.stages.final": {
            "max_epochs": 1,
            "steps": 120,
            "learning_rate": 0.01,
            "anneal": True,
        },
    }


def test_dev_figures_owe_nothing_to_held_out_labels_and_their_forms_are_learnt_last(
    tmp_path, settings
):
    without = train(tmp_path / "without", settings)
    metrics = train(tmp_path / "run", {**settings, "data_loader.learn_held_out": True})
    assert (
        metrics["best_validation_accuracy"] == 0 and metrics["labels_learnt_after_validation"] == 2
    )
    first, second = (
        torch.load(tmp_path / x / "stages/supervised.th")["weights"] for x in ("without", "run")
    )
    assert first.keys() == second.keys() and all(torch.equal(first[k], second[k]) for k in first)
    assert metrics["supervised_validation_loss"] == without["supervised_validation_loss"]

    archive = tmp_path / "run" / "model.tar.gz"
    parsed = semisup_parsing.load(archive).parse(f"{head} of Oslo" for head in HEADS)
    assert [each.program for each in parsed] == [f'({head} "Oslo")' for head in HEADS]
    with tarfile.open(archive) as files:  # and it holds no label
        assert not any(b"of Oslo" in files.extractfile(x).read() for x in files if x.isfile())

    train(tmp_path / "run", {**settings, "data_loader.learn_held_out": True}, "--recover")
    assert semisup_parsing.load(archive).parse(["alpha of Oslo"])[0].score == pytest.approx(
        parsed[0].score, abs=1e-4
    )
    allennlp("report", tmp_path / "run")
    assert "2 of 2" in (tmp_path / "run" / "report.html").read_text().replace(" of the ", " of ")


def test_an_objective_that_does_harm_never_reaches_the_archive(tmp_path, settings):
    cities = ["Oslo", "Lima", "Rome", "Pisa", "Bern", "Riga", "Nice", "Cork"]
    rows = [
        {"utterance": f"{h} of {c}", "program": f'({h} "{c}")'} for h in HEADS[:3] for c in cities
    ]
    write_jsonl(tmp_path / "pairs.jsonl", rows)
    settings |= {
        "data_loader.learn_held_out": True,
        "trainer.stages.supervised": {"max_epochs": 1, "steps": 100, "learning_rate": 0.01},
        "trainer.stages.joint": {"max_epochs": 1, "steps": 100, "learning_rate": 0.05},
        "trainer.stages.final": {"max_epochs": 1, "later_wins_ties": True},
    }
    train(tmp_path / "clean", settings)
    metrics = train(tmp_path / "run", {**settings, "trainer.objective": "ruinous"})
    (joint,) = json.loads((tmp_path / "run" / "history.json").read_text())["joint"]
    assert joint["validation_loss"] > 2 * metrics["best_validation_loss"]
    clean, shipped = (torch.load(tmp_path / name / "best.th") for name in ("clean", "run"))
    assert all(torch.equal(clean[k], shipped[k]) for k in clean if k.startswith("parser."))


@pytest.fixture
def distilling(tmp_path, settings):
    """The pool has each head with other cities, so only all the labels can tell its programs."""
    pool = [{"utterance": f"{head} of {city}"} for head in HEADS for city in ("Lima", "Rome")]
    briefly = {"max_epochs": 1, "steps": 10, "anneal": True, "doubt": 9}
    return settings | {
        "train_data_path.unlabelled": str(write_jsonl(tmp_path / "pool.jsonl", pool)),
        "data_loader.learn_held_out": True,
        "trainer.objective": {"type": "distillation", "least_relevance": 0, "share": 1},
        "trainer.stages.joint": briefly,
        "trainer.stages.final_joint": briefly,
    }


def test_the_guesses_that_are_shipped_come_from_all_the_labels(tmp_path, distilling):
    def heads_guessed_right(stage):
        votes = torch.load(tmp_path / "run" / "stages" / f"{stage}.th")["weights"]["votes"]
        return {x.split()[0] for x, (own,) in votes if own[0][0].startswith(f"({x.split()[0]} ")}

    metrics = train(tmp_path / "run", distilling)
    assert len(heads_guessed_right("guesses")) <= 6 and heads_guessed_right("teacher") == set(HEADS)
    assert metrics["best_validation_accuracy"] == 0  # they were held out
    assert metrics["guesses_learnt_after_validation"] == 16 and not metrics["final_joint_rejected"]
    assert "it then learnt 16 of them" in summary(tmp_path / "run")

    # The trial leaves no trace, and a finished run is taken up as it was.
    train(tmp_path / "plain", {**distilling, "trainer.objective": "supervised"})
    shipped = torch.load(tmp_path / "run" / "best.th")
    train(tmp_path / "run", distilling, "--recover")
    torch.testing.assert_close(torch.load(tmp_path / "run" / "best.th"), shipped)
    own, plain = (torch.load(tmp_path / x / "stages/all_labels.th") for x in ("run", "plain"))
    torch.testing.assert_close(own["weights"], plain["weights"])


@pytest.mark.parametrize("is_last", [False, True])
def test_a_teacher_with_its_own_encoder_votes_and_is_not_shipped(tmp_path, distilling, is_last):
    encoder = str(tiny_encoder(tmp_path / "bert"))
    teacher = {"type": "transition_parser", "spans": True, "pretrained_encoder": encoder}
    distilling["trainer.objective"]["teacher"] = teacher | {"hidden_size": 16}
    distilling["trainer.stages.teacher"] = distilling["trainer.stages.joint"]
    metrics = train(tmp_path / "run", {**distilling, "data_loader.learn_held_out": is_last})
    assert ("teacher_validation_accuracy" in metrics) != is_last
    votes = torch.load(tmp_path / "run" / "stages" / "teacher.th")["weights"]["votes"]
    assert len(votes) == 16 and all(own and theirs and own != theirs for _, (own, theirs) in votes)
    assert not any("pretrained" in name for name in torch.load(tmp_path / "run" / "best.th"))


def test_no_guess_is_shipped_after_a_trial_that_does_harm(tmp_path, distilling):
    ruin = {"max_epochs": 1, "steps": 10, "learning_rate": 5.0}
    rows = [{"utterance": f"{h} of {c}", "program": f'({h} "{c}")'} for h in "ab" for c in HEADS]
    write_jsonl(tmp_path / "pairs.jsonl", rows)
    metrics = train(tmp_path / "run", {**distilling, "trainer.stages.joint": ruin})
    assert metrics["joint_rejected"] and "final_joint_epochs" not in metrics
    assert "the supervised parser was kept" in summary(tmp_path / "run")


def test_a_grown_parser_scores_old_programs_by_the_old_weights():
    old = [("go to Oslo", '(go "Oslo")'), ("go home", "(go home_town)")]
    new = [("at noon eat Cod", '(plan (at "noon") (eat "Cod"))'), ("stay", "(stay here_now)")] * 3
    language = {"type": "sexpression"}
    (small, examples), (large, _) = span_parser(old, language), span_parser(new + old, language)
    pairs = [(large.language.utterance(x), large.language.program(z)) for x, z in new + old]
    small.fit(small.vocab, small.language, pairs, small.manifest).store_in(small.vocab)
    settings = {"coverage": True, "hidden_size": 32, "embedding_size": 16, "precision": "fp32"}
    grown = type(small)(small.vocab, small.language, spans=True, **settings).eval()
    grown.take_over(small.as_start())
    # With the new choices ruled out, only the old weights count.
    known = small.symbols()["search.decoder.action_bias"]
    for row, name in enumerate(grown.symbols()["search.decoder.action_bias"]):
        grown.search.decoder.action_bias.data[row] -= 50 * (name not in known)
    for row, role in enumerate(grown.manifest.roles, start=3):
        grown.search.decoder.spans.to_tags.bias.data[row] -= 50 * (role not in small.manifest.roles)
    torch.testing.assert_close(grown.log_likelihoods(examples), small.log_likelihoods(examples))
