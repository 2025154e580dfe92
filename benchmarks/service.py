"""
Loads `serve` on loopback with clients that send one utterance each, and checks every answer:

    python -m benchmarks.service runs/weather/run topv2/weather:test
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path

import psutil
import torch

import semisup_parsing

_CLIENTS = 32


def answers(port: int, texts: list[str]) -> dict[str, str | None]:
    """By the utterance that each answer says it is for."""
    waiting = iter(texts)

    def client() -> Iterator[tuple[str, str | None]]:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            for text in waiting:
                body = json.dumps({"utterances": [text]}).encode()
                connection.request("POST", "/parse", body, {"Content-Type": "application/json"})
                (row,) = json.load(connection.getresponse())["predictions"]
                assert row["utterance"] == text
                yield text, row["program"]

    with ThreadPoolExecutor(_CLIENTS) as pool:
        return dict(
            row for own in pool.map(list, [client() for _ in range(_CLIENTS)]) for row in own
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("utterances")
    parser.add_argument("-n", type=int, default=1_000, help="utterances in a round")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    model = semisup_parsing.load(arguments.archive)
    texts = [x.utterance for x in islice(model.reader.records(arguments.utterances), arguments.n)]
    expected = {each.utterance: each.program for each in model.parse(texts)}
    started = time.perf_counter()
    model.parse(texts)
    rate = len(texts) / (time.perf_counter() - started)
    print(f"parse: {rate:.0f} a second")

    command = [Path(sys.executable).with_name("semisup-parsing"), "serve", arguments.archive]
    settings = {"env": {**os.environ, "OMP_NUM_THREADS": "1"}, "stdout": subprocess.PIPE}
    with subprocess.Popen([*command, "--port=0"], **settings) as server:
        try:
            port = int(server.stdout.readline().rpartition(b":")[2])
            for _ in range(arguments.rounds):
                started = time.perf_counter()
                found = answers(port, texts)
                own = len(texts) / (time.perf_counter() - started)
                wrong = sum(found.get(text, "lost") != expected[text] for text in texts)
                megabytes = psutil.Process(server.pid).memory_info().rss / 1e6
                print(f"serve: {own:.0f}/s, {own / rate:.0%}; {wrong} differ; {megabytes:.0f} MB")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
