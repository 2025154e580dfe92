import hashlib
import http.server
import shutil
import threading
import zipfile
from dataclasses import replace
from functools import partial

import pytest

from semisup_parsing.data.built_in import Django
from semisup_parsing.data.readers import PairReader, ProgramReader
from semisup_parsing.downloads import RemoteFile, Wheel
from semisup_parsing.errors import InputError
from semisup_parsing.languages.python import Python
from tests.helpers import FIXTURES

CONTENT = (FIXTURES / "django" / "all.code").read_bytes()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SEMISUP_PARSING_DATA", raising=False)
    return tmp_path / "cache"


@pytest.fixture
def served(tmp_path):
    """A folder that a loopback server serves, and one of its files."""
    folder = shutil.copytree(FIXTURES / "django", tmp_path / "served")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/all.code"
        yield folder, RemoteFile("django/all.code", address, hashlib.sha256(CONTENT).hexdigest())
        server.shutdown()


def test_a_file_is_downloaded_once_and_again_if_the_cache_is_damaged(served):
    folder, file = served
    file.path().write_bytes(CONTENT[:5])
    assert file.path().read_bytes() == CONTENT
    (folder / "all.code").unlink()
    assert file.path().read_bytes() == CONTENT


@pytest.mark.parametrize("change", [lambda path: path.unlink(), lambda path: path.write_text("x")])
def test_a_failed_download_names_both_remedies_and_caches_nothing(served, cache, change):
    folder, file = served
    change(folder / "all.code")
    with pytest.raises(InputError, match="working connection, or set SEMISUP_PARSING_DATA"):
        file.path()
    assert not cache.exists()


def test_the_django_splits_come_from_the_data_folder(monkeypatch):
    monkeypatch.setenv("SEMISUP_PARSING_DATA", str(FIXTURES))
    reader = PairReader(Python())
    with pytest.raises(InputError, match="has 4 lines, but Django has 18,805"):
        list(reader.records("django:test"))
    monkeypatch.setattr(Django, "lines", {"train": slice(0, 2), "test": slice(2, 4)})
    first, second = reader.records("django:test")
    assert (first.utterance, first.program) == ("otherwise,", "else :")
    assert second.location.endswith("all.code:4")


def test_the_django_corpus_leaves_out_the_annotated_packages(tmp_path, monkeypatch):
    wheel = tmp_path / "Toy-1.7-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr(
            "Toy-1.7.dist-info/METADATA", "Metadata-Version: 2.1\nName: Toy\nVersion: 1.7\n"
        )
        archive.writestr("Toy-1.7.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        for package in ("core", "forms", "http", "template", "utils", "db", "contrib/forms"):
            archive.writestr(f"django/{package}/a.py", f"print('{package}')")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    source = Wheel("toy.whl", "Toy==1.7", hashlib.sha256(wheel.read_bytes()).hexdigest())
    monkeypatch.setattr(Django, "source", source)
    programs = [record.program for record in ProgramReader(Python()).records("django:programs")]
    assert programs == ["print('contrib/forms')", "print('db')"]
    with pytest.raises(InputError, match="could not download Toy==2"):
        replace(source, name="other.whl", address="Toy==2").path()


@pytest.mark.parametrize(
    ("name", "message"), [("djnago:train", "neither a file nor"), ("sample:all", "no split 'all'")]
)
def test_unknown_names(name, message):
    with pytest.raises(InputError, match=message):
        list(PairReader(Python()).records(name))
