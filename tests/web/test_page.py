import csv
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from semisup_parsing.labelling.label_file import LabelFile
from semisup_parsing.labelling.session import Session
from semisup_parsing.languages.sql import Sql
from semisup_parsing.models.prediction import Hypothesis, Prediction
from semisup_parsing.values.grounding import Value
from semisup_parsing.web.labelling import labelling_page
from tests.web.running import running

MARKUP = "<img src=x onerror=alert(1)> <b>hotels</b>"
NAMES, COUNT = "SELECT name FROM hotel", "SELECT COUNT(*) FROM hotel"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")) and not os.environ.get("CI"):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def labels(tmp_path):
    (path := tmp_path / "pairs.csv").write_text("id,utterance,program\n7,an old one,SELECT 1\n")
    return path


@pytest.fixture
def url(tmp_path, labels):
    with sqlite3.connect(database := tmp_path / "hotels.db") as connection:
        connection.executescript("CREATE TABLE hotel (name); INSERT INTO hotel VALUES ('<i>Ritz')")
    programs = [Hypothesis(NAMES, -0.1), Hypothesis(COUNT, -3)]
    drafts = [
        Prediction(text, programs, values=[Value(text[-4:], len(text) - 4, len(text))])
        for text in ("how many hotels in Oslo", MARKUP, "the third")
    ]
    with running(labelling_page(Session(drafts, Sql(str(database)), LabelFile(labels, {})))) as url:
        yield url


def saved(path):
    return list(csv.reader(path.open(newline="")))[1:]


def test_picking_editing_skipping_and_undoing(browser, url, labels):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url)
    expect(page.locator("mark")).to_have_text("Oslo")
    expect(page.locator("td")).to_have_text("<i>Ritz")
    page.keyboard.press("2")
    expect(page.locator("td")).to_have_text("1")
    page.keyboard.press("Enter")
    expect(page.locator("#utterance")).to_have_text(MARKUP)
    assert saved(labels) == [
        ["7", "an old one", "SELECT 1"],
        ["", "how many hotels in Oslo", COUNT],
    ]
    assert not page.locator("img, b, i").count()

    page.keyboard.press("e")
    for text, problem in [("SELECT (", "not valid SQL"), ("SELECT x FROM hotel", "no such column")]:
        page.locator("#editor").fill(text)
        expect(page.locator("#verdict")).to_contain_text(problem)
        page.keyboard.press("Enter")
        expect(page.locator("#problem")).to_contain_text(problem)
    page.locator("#editor").fill("")
    page.keyboard.type("select 2 as sum")  # its keys are commands outside the editor
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("3 of 3")
    assert saved(labels)[2] == ["", MARKUP, "select 2 as sum"]

    page.keyboard.press("s")
    expect(page.locator("#done")).to_be_visible()
    page.reload()
    expect(page.locator("#saved")).to_have_text("2 saved, 1 skipped; 3 in pairs.csv")
    for shown in ("the third", MARKUP):
        page.keyboard.press("u")
        expect(page.locator("#utterance")).to_have_text(shown)
    assert len(saved(labels)) == 2 and all(each.startswith(url) for each in requests)


def test_other_origins_other_hosts_and_stale_pages_change_nothing(url, labels):
    step = {"place": 0, "program": NAMES}
    with httpx.Client(base_url=url, trust_env=False) as client:
        for headers in ({"Origin": "http://a.test"}, {"Origin": "null"}, {"Host": "a.test"}):
            assert client.post("/save", json=step, headers=headers).is_client_error
        assert client.post("/save", json={**step, "place": 1}).status_code == 409
    assert len(saved(labels)) == 1


def test_the_command_goes_on_after_a_kill(browser, trained, tmp_path):
    (tmp_path / "pool.txt").write_text("append item to basket\nreturn the total\n")
    command = [Path(sys.executable).with_name("semisup-parsing"), "label", trained, "pool.txt"]
    command += ["--labelled", "new.csv", "--port", "0"]
    page, shown = browser.new_page(), []
    for left in (2, 1):
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
            try:
                page.goto(server.stdout.readline().split()[-1])
                expect(page.locator("#count")).to_have_text(f"1 of {left}")
                shown.append([page.inner_text("#utterance"), page.input_value("#editor")])
                page.keyboard.press("Enter")
                expect(page.locator("#saved")).to_contain_text("1 saved")
            finally:
                server.kill()
    assert saved(tmp_path / "new.csv") == shown
