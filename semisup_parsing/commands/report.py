import argparse
import json
from pathlib import Path

import jinja2
from allennlp.commands import Subcommand

from semisup_parsing.commands.base import Command
from semisup_parsing.commands.outputs import files_of_data, files_of_run, named_files, writing
from semisup_parsing.report.run_page import run_page
from semisup_parsing.report.sweep_page import sweep_page
from semisup_parsing.sweep.results import RESULTS


@Subcommand.register("report")
class Report(Command):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="the folder of a run or of a sweep")
        parser.add_argument("--data", help="labelled pairs to analyse, if not the run's dev set")
        parser.add_argument(
            "--output-file", type=Path, help="by default, report.html in the folder"
        )

    def run(self, arguments: argparse.Namespace) -> None:
        folder = arguments.folder
        if (folder / RESULTS).exists():
            template, content = "sweep.html", sweep_page(folder)
        else:
            template, content = "run.html", run_page(folder, arguments.data)
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("semisup_parsing.report"), autoescape=True, trim_blocks=True
        )
        output = arguments.output_file or folder / "report.html"
        page = templates.get_template(template).render(content)
        inputs = [*files_of_run(folder), *files_of_data(arguments.data)]
        if (config := folder / "config.json").exists():
            inputs += named_files(json.loads(config.read_bytes()))
        with writing(output, inputs) as file:
            file.write(page)
        print(output)
