import re
from html.parser import HTMLParser

import pytest

from semisup_parsing.data.built_in import Sample
from tests.helpers import allennlp, read_jsonl, write_jsonl

ATTACK = "<script>alert('x')</script>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += f"{data.strip()}|" if data.strip() else ""


def test_the_page_on_a_run(trained, tmp_path):
    rows = read_jsonl(Sample.folder / "test.jsonl")
    rows += [{"utterance": f"print {ATTACK}", "program": f'x = "{ATTACK}"'}]
    data = write_jsonl(tmp_path / "data.jsonl", rows)
    allennlp("report", trained, "--data", data, "--output-file", tmp_path / "page.html")
    page = Page(tmp_path / "page.html")

    assert (
        "script" not in page.tags
        and f"print {ATTACK}|" in page.text
        and f'x = "{ATTACK}"' in page.text
    )
    assert len(page.addresses) == 10 and all(
        each.startswith("data:image/") for each in page.addresses
    )
    gold, others = map(float, re.findall(r"\|([-\d.]+)\|mean signal", page.text))
    assert gold > others
    assert "log q(z|x)|log p(x|z)|log p(z)|signal" in page.text and "of the 81 records" in page.text


def test_the_page_on_a_sweep(tmp_path):
    rows = [
        {"objective": name, "labelled": labelled, "seed": seed, "domain": None, "seconds": 60}
        | {"accuracy": labelled / 100 + seed / 50, "settings": {"a.b": ATTACK + "$^$"}}
        for name in ("supervised", ATTACK)
        for labelled in (50, 9)
        for seed in (1, 2, 3)
    ]
    write_jsonl(tmp_path / "results.jsonl", rows)
    allennlp("report", tmp_path)
    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags and len(page.addresses) == 1
    assert f"9|{ATTACK}|13.0 ± 2.0|1, 2, 3|1.0|9|supervised|13.0 ± 2.0" in page.text
    assert "50|supervised|54.0 ± 2.0" in page.text


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(SystemExit, match="neither a run nor a sweep"):
        allennlp("report", tmp_path)
