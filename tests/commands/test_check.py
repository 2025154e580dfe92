import subprocess
import sys
from pathlib import Path

from tests.helpers import allennlp


def test_the_sample_is_fine(capsys):
    allennlp("check", "sample:train", "--language", "python")
    assert capsys.readouterr().out == "495 of 495 records are fine\n"


def test_the_script_lists_each_failure_with_its_line(tmp_path):
    (tmp_path / "a.tsv").write_text("stop now\tbreak\nbad\tx = (\n\nempty\t\n")
    script = Path(sys.executable).with_name("semisup-parsing")
    command = [script, "check", "a.tsv", "--language", "python"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert result.stdout.splitlines() == [
        "a.tsv:2: not valid Python: '(' was never closed",
        "a.tsv:4: the program is empty",
        "1 of 3 records are fine",
    ]
