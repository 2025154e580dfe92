import argparse
import json
import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import torch
from allennlp.models import Model
from more_itertools import chunked

from semisup_parsing.commands.archive_flags import (
    add_archive_flags,
    add_input_flags,
    archive_of,
    inputs_of,
)
from semisup_parsing.commands.base import Command
from semisup_parsing.commands.outputs import writing
from semisup_parsing.data.examples import Example
from semisup_parsing.errors import InputError
from semisup_parsing.hardware import fitting_threads
from semisup_parsing.predictors.predictor import row_of

logger = logging.getLogger(__name__)


class Evaluate(Command):
    name = "evaluate"  # not registered, since AllenNLP's own has the name

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add_archive_flags(parser)
        add_input_flags(parser, "utterance", "program")
        parser.add_argument("--output-file", help="for the metrics, which are also printed")
        parser.add_argument("--predictions-output-file", help="for a line of JSON on each pair")

    def run(self, arguments: argparse.Namespace) -> None:
        metrics_path, rows_path = arguments.output_file, arguments.predictions_output_file
        if metrics_path and rows_path and Path(metrics_path).resolve() == Path(rows_path).resolve():
            raise InputError(f"{rows_path} is named for both the metrics and the predictions")
        archive = archive_of(arguments)
        inputs, reader = inputs_of(arguments, archive), archive.reader
        batches = chunked(reader.examples(reader.records(arguments.file)), arguments.batch_size)
        with (
            writing(metrics_path or os.devnull, inputs) as metrics_file,
            writing(rows_path or os.devnull, inputs) as rows_file,
            fitting_threads(),
        ):
            text = json.dumps(_metrics(archive.model, batches, rows_file), indent=2)
            print(text, file=metrics_file)
        print(text)


@torch.no_grad()
def _metrics(model: Model, batches: Iterable[list[Example]], rows: TextIO) -> dict[str, float]:
    total, loss = 0, 0.0
    for batch in batches:
        output = model(batch)
        loss += output["loss"].item() * len(batch)
        for example, prediction in zip(batch, output["predictions"], strict=True):
            total += 1
            if example.error:
                logger.warning(example.problem)
            record = example.record
            with_gold = replace(record, others={"program": record.program, **record.others})
            row = {"line": record.line or total, **row_of(with_gold, prediction)}
            print(json.dumps({**row, "correct": prediction.is_correct(example)}), file=rows)
    return {**model.get_metrics(reset=True), "loss": loss / total}
