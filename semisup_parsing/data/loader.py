"""The training data: labelled pairs, unlabelled utterances and programs without utterances."""

import json
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.common import Params
from allennlp.common.util import is_distributed
from allennlp.data import DataLoader, DatasetReader, Instance, Vocabulary
from more_itertools import chunked, partition
from torch.distributed import get_rank, get_world_size

from semisup_parsing.data import lexicon, provenance
from semisup_parsing.data.batching import (
    batches_of_similar_size,
    draw,
    own_share,
    split_off,
    subset,
    wording,
)
from semisup_parsing.data.examples import Example, usable
from semisup_parsing.data.provenance import ChangedDataError, Provenance
from semisup_parsing.data.readers import ExampleReader, ProgramReader, UtteranceReader
from semisup_parsing.data.records import Record
from semisup_parsing.data.sources import Config, digest, sources_of, training_paths
from semisup_parsing.data.start import Start, fingerprint
from semisup_parsing.errors import InputError

_REMEDY = "set `data_loader.skip_bad_lines` to true"


def wording_of(example: Example) -> str:
    return wording(example.record.utterance or "")


@DataLoader.register("semi_supervised")
class SemiSupervisedLoader(DataLoader):
    """
    `data_path` is the path of the labelled data, or a dictionary of paths with `labelled` and any
    of `unlabelled` and `programs`. `labelled` and `unlabelled` are how many records of each to
    draw, by `seed`. The programs of the records that are not drawn are never read.
    `held_out` is a share of the labelled ones to set aside as the dev set. With `learn_held_out`, a
    final stage learns from those too. The labels that the parser of `start` has learnt are not
    counted or held out. `domain` takes the place of `{domain}` in the paths.

    AllenNLP supplies `serialization_dir`. It builds the loader before it replaces that folder's
    vocabulary, so this is where a recovery on other data is refused.

    Iterating gives the labelled batches, so AllenNLP's own trainer can use this loader too.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: Any,
        seed: int = 1,
        labelled: Optional[int] = None,
        unlabelled: Optional[int] = None,
        batch_size: int = 10,
        unlabelled_batch_size: int = 25,
        skip_bad_lines: bool = False,
        held_out: float = 0.0,
        domain: Optional[str] = None,
        learn_held_out: bool = False,
        start: Optional[str] = None,
        serialization_dir: Optional[str] = None,
    ) -> None:
        paths = training_paths(data_path, domain)
        if not isinstance(reader, ExampleReader):
            raise InputError("the semi_supervised loader needs the `pairs` dataset reader")
        self.seed = seed
        self.batch_size = batch_size
        self.unlabelled_batch_size = unlabelled_batch_size
        self._language = reader.language
        self._epochs = 0
        run = Path(serialization_dir) if serialization_dir else None
        config = json.loads((run / "config.json").read_text("utf-8")) if run else {}
        sources = sources_of(config) if run else {}
        pretrained = config.get("trainer", {}).get("pretrained")
        earlier_runs = [Path(folder) for folder in (run, pretrained) if folder]
        together = all(map(provenance.keeps_copies_together, earlier_runs))

        records = subset(list(reader.records(paths["labelled"])), labelled, seed, "labelled")
        self.labelled = list(usable(reader.examples(records), skip_bad_lines, _REMEDY))
        self.held_out: list[Example] = []
        self._learnt_before = set(Start.load(start).learnt if start else ())
        if held_out:
            new, old = partition(self._was_learnt, self.labelled)
            key = wording_of if together else id
            rest, self.held_out = split_off(list(new), held_out, seed, key)
            self.labelled = [*old, *rest]
        self.learnt_last = self.held_out if learn_held_out else []
        if not self.labelled:
            raise InputError(f"{paths['labelled']} has no usable record")

        # Only their text is kept, so that millions fit in memory.
        self.unlabelled: Sequence[str] = []
        if path := paths.get("unlabelled"):
            reader = UtteranceReader(reader.language, reader.columns)
            examples = usable(reader.examples(reader.records(path)), skip_bad_lines, _REMEDY)
            texts = [example.utterance.text for example in examples if example.utterance]
            self.unlabelled = subset(texts, unlabelled, seed, "unlabelled")

        self.programs: list[Example] = []
        if path := paths.get("programs"):
            reader = ProgramReader(reader.language, reader.columns)
            self.programs = list(reader.examples(reader.records(path)))

        drawn = chain([seed], map(Example.to_json, self.labelled), self.unlabelled)
        self.provenance = Provenance(sources, digest(drawn), together)
        if run and provenance.has_stages(run):
            self.require_data_of(run)
            if not Provenance.of_run(run):
                self._require_words_of(run, config)

    @property
    def all_labels(self) -> list[Example]:
        """Those that the run has learnt when it ends."""
        return [*self.labelled, *self.learnt_last]

    def _was_learnt(self, example: Example) -> bool:
        return fingerprint(example.record.utterance or "") in self._learnt_before

    def fingerprints(self) -> list[str]:
        """Of every label that the run, or the parser that it starts from, learns."""
        texts = (each.record.utterance or "" for each in self.all_labels)
        return sorted(self._learnt_before.union(map(fingerprint, texts)))

    def require_data_of(self, run: Path) -> None:
        """Refuses a run whose stages were trained or judged on other data."""
        if earlier := Provenance.of_run(run):
            earlier.require(self.provenance.sources, run)
            same_draw = earlier.draw == self.provenance.draw
        else:
            same_draw = provenance.fingerprints_match(run, self.seed, self.labelled)
        if not same_draw:
            path = self.provenance.sources["labelled"].path
            raise InputError(
                f"{run} was trained with other data or another seed than this run draws from {path}"
            )

    def _require_words_of(self, run: Path, config: Config) -> None:
        """Without a provenance, the vocabulary is the only trace of the rest of the data."""
        if config.get("datasets_for_vocab_creation") != ["train"]:
            return
        settings = Params(config.get("vocabulary", {}))
        now = Vocabulary.from_params(settings, instances=self.iter_instances())
        before, sources = provenance.vocabulary_of(run), self.provenance.sources
        counted_in = {lexicon.WORDS: "unlabelled", lexicon.PROGRAM_TOKENS: "programs"}
        for namespace, role in counted_in.items():
            if lexicon.tokens_in(now, namespace) != lexicon.tokens_in(before, namespace):
                suspects = [sources[each].path for each in ("labelled", role) if each in sources]
                raise ChangedDataError(" or ".join(suspects), run)

    def count_copies(self, examples: Iterable[Example]) -> int:
        """How many of `examples` repeat the utterance of a pair that is trained on."""
        trained_on = set(map(wording_of, self.labelled))
        return sum(wording_of(x) in trained_on or self._was_learnt(x) for x in examples)

    def example_of(self, utterance: str) -> Example:
        return Example.of(Record("unlabelled", utterance), self._language)

    def batches(
        self, examples: Sequence[Example], batch_size: int, rng: random.Random
    ) -> list[list[Example]]:
        """This process's share of one pass over `examples`."""
        shuffled = draw(examples, len(examples), rng)
        return own_share(batches_of_similar_size(shuffled, batch_size, lambda e: e.size, rng))

    def held_out_batches(self) -> list[dict[str, Any]]:
        """This process's share of the held-out examples, as a validation loader would give it."""
        own = self.held_out[get_rank() :: get_world_size()] if is_distributed() else self.held_out
        return [{"examples": batch} for batch in chunked(own, 1_024)]

    def unlabelled_batches(self, count: int, rng: random.Random) -> list[list[str]]:
        """This process's share of `count` batches."""
        texts = draw(self.unlabelled, count * self.unlabelled_batch_size, rng)
        return own_share(batches_of_similar_size(texts, self.unlabelled_batch_size, len, rng))

    def batches_per_pass(self, examples: Sequence[Example]) -> int:
        """By all processes together."""
        return -(-len(examples) // self.batch_size)

    def __len__(self) -> int:
        return len(own_share(list(range(self.batches_per_pass(self.labelled)))))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        self._epochs += 1
        rng = random.Random(f"{self.seed} {self._epochs}")
        return ({"examples": batch} for batch in self.batches(self.labelled, self.batch_size, rng))

    def iter_instances(self) -> Iterator[Instance]:
        unlabelled = map(self.example_of, self.unlabelled)
        # The weights of a run of release 0.1 have rows for the words of the held-out labels.
        counted = () if self.provenance.keeps_copies_together else self.learnt_last
        examples = chain(self.labelled, counted, unlabelled, self.programs)
        return (example.to_instance() for example in examples)

    def index_with(self, vocab: Vocabulary) -> None:
        """The models do this: see `ExampleField`."""

    def set_target_device(self, device: torch.device) -> None:
        """The models do this: see `ExampleField`."""
