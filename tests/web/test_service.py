import asyncio
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

import semisup_parsing
from semisup_parsing.data.built_in import Sample
from semisup_parsing.web.batches import QueueFullError, SharedBatches
from semisup_parsing.web.service import service
from tests.helpers import read_jsonl
from tests.web.running import running

TEXTS = [row["utterance"] for row in read_jsonl(Sample.folder / "test.jsonl")]


@pytest.fixture(scope="module")
def parser(trained):
    return semisup_parsing.load(trained)


@pytest.fixture(scope="module")
def client(parser):
    with running(service(parser)) as url, httpx.Client(base_url=url, trust_env=False) as client:
        yield client


def test_each_of_many_clients_gets_its_own_answer(client, parser):
    def ask(text):
        (row,) = client.post("/parse", json={"utterances": [text]}).json()["predictions"]
        return row["utterance"], row["program"]

    with ThreadPoolExecutor(32) as clients:
        answers = list(clients.map(ask, TEXTS))
    assert answers == [(each.utterance, each.program) for each in parser.parse(TEXTS)]


def test_a_bad_utterance_fails_alone(client):
    body = f'{{"utterances": [3, "", "{"a" * 20_000}", "half \\ud800", "{TEXTS[0]}"]}}'
    reply = client.post("/parse", content=body, headers={"Content-Type": "application/json"})
    rows = reply.json()["predictions"]
    assert [bool(row["program"]) for row in rows] == [False, False, False, True, True]
    assert "the limit is 10,000" in rows[2]["error"]


@pytest.mark.parametrize(
    ("settings", "status", "reason"),
    [
        ({"json": {"utterances": ["a"] * 1_001}}, 413, "the limit is 1,000"),
        ({"json": {"utterances": ["a" * 2_100_000]}}, 413, "Large"),
        ({"json": {"utterance": "a"}}, 422, "utterances: Field required"),
        ({"json": {"utterances": []}, "headers": {"Origin": "http://a.test"}}, 403, "origins"),
        ({"json": {"utterances": []}, "headers": {"Host": "a.test"}}, 400, "host"),
    ],
)
def test_a_refusal_names_its_cause(client, settings, status, reason):
    reply = client.post("/parse", **settings)
    assert reply.status_code == status and reason in reply.text


def test_the_documentation_is_served_from_here_and_fits_the_answers(client):
    assert "//" not in client.get("/docs").text.replace("<!--", "")
    described = client.get("/openapi.json").json()["components"]["schemas"]["Row"]["properties"]
    (row,) = client.post("/parse", json={"utterances": [""]}).json()["predictions"]
    assert row.keys() == described.keys() - {"result"}


def test_waiting_requests_share_a_batch_and_a_fault_stays_with_its_own():
    batches, gate = [], threading.Event()

    def work(items):
        gate.wait()
        batches.append(items)
        return [1 / item for item in items]

    async def scenario():
        shared = SharedBatches(work, capacity=3)
        worker = asyncio.create_task(shared.run())
        calls = [asyncio.create_task(shared(items)) for items in ([1, 2], [0], [4])]
        gate.set()
        results = await asyncio.gather(*calls, return_exceptions=True)
        worker.cancel()
        return results

    first, second, third = asyncio.run(scenario())
    assert batches[0] == [1, 2, 0] and first == [1, 0.5]
    assert isinstance(second, ZeroDivisionError) and isinstance(third, QueueFullError)


def test_the_command_answers_what_it_has_taken_before_it_stops(trained):
    command = [Path(sys.executable).with_name("semisup-parsing"), "serve", trained, "--port=0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as own:
        url = own.stdout.readline().split()[-1]
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            with ThreadPoolExecutor(2) as pool:
                body = {"utterances": TEXTS * 8}
                replies = [pool.submit(client.post, "/parse", json=body) for _ in range(2)]
                while not (client.get("/health").json()["waiting"] or replies[0].done()):
                    pass
                own.send_signal(signal.SIGTERM)
            assert [len(each.result().json()["predictions"]) for each in replies] == [640] * 2
        assert (own.wait(), own.stderr.read()) == (0, "")
