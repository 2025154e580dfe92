import ast
import json
import os
import sys
import warnings
from pathlib import Path
from unittest import mock

import pytest

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"


def needs_data(name):
    folder = os.environ.get("SEMISUP_PARSING_DATA")
    present = folder and Path(folder, name).is_dir()
    return pytest.mark.skipif(not present, reason=f"SEMISUP_PARSING_DATA has no {name}/")


def python_meaning(text):
    """Python's own tree of a program, or of a fragment once it has a scaffold around it."""
    for before, after in [
        ("", ""),
        ("", "\n pass"),
        ("if _: pass\n", "\n pass"),
        ("try: pass\n", "\n pass"),
        ("", "\n pass\nfinally: pass"),
        ("", "\ndef _(): pass"),
    ]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(before + text.strip() + after)
            return ast.dump(tree).replace(", kind='u'", "")
        except SyntaxError:
            continue
    raise AssertionError(f"not Python: {text}")


def allennlp(*arguments):
    """The real command line, in this process, which saves its start-up time."""
    from allennlp.commands import main

    texts = [json.dumps(each) if isinstance(each, dict) else str(each) for each in arguments]
    with mock.patch.object(sys, "argv", ["allennlp", *texts]):
        main()


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
