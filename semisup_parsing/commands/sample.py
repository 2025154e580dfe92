import argparse
import json
import sys
from collections.abc import Iterator
from itertools import islice

import torch
from allennlp.commands import Subcommand
from more_itertools import chunked

from semisup_parsing.commands.base import Command
from semisup_parsing.commands.outputs import files_of_run, named_files, writing
from semisup_parsing.errors import InputError, ProgramError
from semisup_parsing.languages.language import Program
from semisup_parsing.models.semi_supervised_parser import SemiSupervisedParser
from semisup_parsing.predictors.archive import Archive, open_archive

_PARTS = ("prior", "reconstructor")
_BATCH_SIZE = 512
_MOST_REJECTED_IN_A_ROW = 5_000


@Subcommand.register("sample")
class Sample(Command):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("archive", help="a model with a trained prior and reconstructor")
        parser.add_argument("-n", type=int, default=10, help="how many well-formed programs")
        parser.add_argument("--seed", type=int, default=1, help="the same seed, the same samples")
        parser.add_argument("--output-file", help="for the JSON lines, in place of standard output")

    def run(self, arguments: argparse.Namespace) -> None:
        if arguments.n < 1:
            raise InputError("-n must be at least 1")
        archive = open_archive(arguments.archive)
        if untrained := [part for part in _PARTS if not _was_trained(part, archive)]:
            raise InputError(f"the run of this model trained no {' and no '.join(untrained)}")
        torch.manual_seed(arguments.seed % 2**64)
        model, programs = archive.model, _WellFormed(archive.model)

        inputs = [*files_of_run(arguments.archive), *named_files(archive.config)]
        with writing(arguments.output_file, inputs) as output:
            for batch in chunked(islice(programs, arguments.n), _BATCH_SIZE):
                for program, text in zip(batch, model.reconstructor.sample(batch), strict=True):
                    print(json.dumps({"utterance": text, "program": program.text}), file=output)
        print(
            f"{arguments.n:,} of {programs.drawn:,} samples were well formed "
            f"({arguments.n / programs.drawn:.1%}); {programs.drawn - arguments.n:,} were rejected",
            file=sys.stderr,
        )


def _was_trained(part: str, archive: Archive) -> bool:
    """A reranker has both parts trained for it, if the model has them."""
    if getattr(archive.model, part, None) is None:
        return False
    return archive.model.reranker is not None or part in archive.objective().needs


class _WellFormed:
    """The prior's samples that are programs, without end."""

    def __init__(self, model: SemiSupervisedParser) -> None:
        self._prior, self._language = model.prior, model.parser.language
        self.drawn = 0

    def __iter__(self) -> Iterator[Program]:
        last_accepted = 0
        while self.drawn - last_accepted < _MOST_REJECTED_IN_A_ROW:
            for tokens in self._prior.sample(_BATCH_SIZE):
                self.drawn += 1
                try:
                    program = self._language.program(self._language.join_tokens(tokens))
                except ProgramError:
                    continue
                last_accepted = self.drawn
                yield program
        raise InputError(f"{_MOST_REJECTED_IN_A_ROW:,} samples in a row were ill formed")
