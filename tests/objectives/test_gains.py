"""
Each objective beats the supervised parser on a made-up task that labels alone cannot solve, so
with no weight or the wrong sign it fails. The dev set shows nothing of that, and undoes no stage.
"""

import itertools
import random
import zlib

import pytest

import semisup_parsing
from semisup_parsing.languages.executor import Executor
from tests.helpers import PARTS, train, write_jsonl

FORMS = ("add", "drop", "show")
KNOWN = {"add": "put", "drop": "remove", "show": "list"}
NEW = {"add": "insert", "drop": "erase", "show": "display"}
FILLERS = ("please", "now", "just", "kindly")


def form_of(item):
    return FORMS[zlib.crc32(item.encode()) % len(FORMS)]


@Executor.register("one_form_for_each_item")
class OneFormForEachItem(Executor):
    """Every form runs on the items of the labels and the test, so there it is no help."""

    def run(self, program):
        form, *items = program.text.strip("() ").split()
        if any(item.startswith("x") and form != form_of(item) for item in items):
            raise ValueError(program.text)
        return program.text


def pairs(count, word_of, seed, has_items=True):
    rng = random.Random(seed)
    for form in itertools.islice(itertools.cycle(FORMS), count):
        words = rng.sample([word_of[form], rng.choice(FILLERS)], 2)
        items = [f"y{rng.randrange(10**6)}"] if has_items else []
        yield {"utterance": " ".join(words + items), "program": f"({' '.join([form, *items])})"}


def synonyms():
    """The pool says each new word beside the known one."""
    rng = random.Random(0)
    words = ([KNOWN[form], NEW[form], rng.choice(FILLERS)] for form in FORMS * 100)
    pool = [" ".join(rng.sample(each, 3)) for each in words]
    return pairs(60, KNOWN, 1, False), {"unlabelled": pool}, pairs(60, NEW, 2, False)


def messy_synonyms():
    """Half of the pool is on other subjects, and one line of it is there 500 times."""
    labels, sources, test = synonyms()
    rng, pool = random.Random(0), sources["unlabelled"]
    chatter = [" ".join(f"w{rng.randrange(40)}" for _ in range(5)) for _ in pool]
    return labels, {"unlabelled": [*pool, *chatter, *[pool[0]] * 500]}, test


def executions():
    """The pool has only the new words, with items that take one form each."""
    rng = random.Random(0)
    items = (f"x{rng.randrange(10**6)}" for _ in range(300))
    words = ((rng.sample([NEW[form_of(item)], rng.choice(FILLERS)], 2), item) for item in items)
    pool = [" ".join([*each, item]) for each, item in words]
    return pairs(60, KNOWN, 1), {"unlabelled": pool}, pairs(60, NEW, 2)


def usual_programs():
    """A word has two forms, and the corpus shows that the labels' rarer one is the usual one."""

    def said(form, count):
        texts = (f"do {filler}" for filler in itertools.cycle(FILLERS))
        return [{"utterance": next(texts), "program": f"({form})"} for _ in range(count)]

    pool = [each["utterance"] for each in said("drop", 100)]
    others = {"programs": ["(drop)"] * 500, "unlabelled": pool}
    return said("add", 40) + said("drop", 20), others, said("drop", 4)


TASKS = {
    "self_training": synonyms,
    "posterior": synonyms,
    "structvae": synonyms,
    "distillation": synonyms,
    "top_k_mml": executions,
    "repulsion_mml": executions,
    "gentle_mml": executions,
    "sparse_mml": executions,
    "back_translation": usual_programs,
    "structvae_paper": usual_programs,
}
SETTINGS = {
    "distillation": {"per_label": 1},
    "back_translation": {},
    "structvae_paper": {"weight": 1, "kl_weight": 1, "samples": 2},
}


@pytest.fixture(scope="module")
def accuracy(tmp_path_factory):
    """Of an objective on a task. They share the stages before the joint one."""
    started = {}

    def start(task):
        folder, (labels, others, test) = tmp_path_factory.mktemp("task"), task()
        labels = list(labels)
        paths = {"labelled": str(write_jsonl(folder / "labels.jsonl", labels))}
        for name, lines in others.items():
            (folder / f"{name}.txt").write_text("\n".join(lines))
            paths[name] = str(folder / f"{name}.txt")
        language = {"type": "sexpression", "executor": "one_form_for_each_item"}
        quickly = {"learning_rate": 0.02, "anneal": True, "average_steps": 0, "max_epochs": 1}
        settings = {
            "train_data_path": paths,
            "validation_data_path": str(write_jsonl(folder / "dev.jsonl", labels[:3])),
            "test_data_path": None,
            "dataset_reader.language": language,
            "model.language": language,
            "vocabulary.min_count": {"words": 5, "primitives": 5, "program_tokens": 5},
            "data_loader.batch_size": 12,
            "data_loader.unlabelled_batch_size": 12,
            "model.parser.beam_size": 1,
            "model.parser.word_dropout": 0.3,
            **{f"model.{part}.dropout": 0.0 for part in PARTS},
            "trainer.stages": {
                "prior": quickly | {"steps": 140 if "programs" in others else 15},
                "utterance_model": quickly,
                "supervised": quickly | {"steps": 60},
                "reconstructor": quickly | {"steps": 60},
                "joint": quickly | {"steps": 40, "doubt": 1e9},
            },
        }
        return folder, settings, list(test)

    def measure(task, objective):
        folder, settings, test = started[task] = started.get(task) or start(task)
        runs = sorted(folder.glob("run*"))
        shared = {"trainer.pretrained": str(runs[-1])} if runs else {}
        run = folder / f"run{len(runs):03}"
        metrics = train(run, {**settings, **shared, "trainer.objective": objective})
        assert not metrics.get("joint_rejected")
        parses = semisup_parsing.load(run).parse([each["utterance"] for each in test])
        wanted = (each["program"].strip("()").split() for each in test)
        found = (each.program.strip("() ").split() for each in parses)
        return sum(a == b for a, b in zip(found, wanted, strict=True)) / len(test)

    return measure


@pytest.mark.parametrize("name", TASKS)
def test_an_objective_beats_the_supervised_parser(accuracy, name):
    task = TASKS[name]
    assert accuracy(task, {"type": name, **SETTINGS.get(name, {"weight": 1, "samples": 4})}) > 0.6
    assert accuracy(task, "supervised") < 0.45


def test_distillation_gains_from_a_pool_with_other_subjects_and_copies(accuracy):
    assert accuracy(messy_synonyms, {"type": "distillation", "per_label": 1}) > 0.6
