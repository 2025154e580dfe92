import tarfile

import pytest

import semisup_parsing
from semisup_parsing.errors import InputError
from semisup_parsing.models.manifest import FORMAT_VERSION
from tests.helpers import FIXTURES, read_jsonl

ARCHIVES = sorted((FIXTURES / "archives").glob("*.tar.gz"))


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_a_stored_archive_parses_as_it_did(archive):
    expected = read_jsonl(str(archive).replace(".tar.gz", ".jsonl"))
    parsed = semisup_parsing.load(archive).parse(row["utterance"] for row in expected)
    assert [each.program for each in parsed] == [row["program"] for row in expected]
    for key in ("score", "confidence"):
        stored = [row.get(key) for row in expected]
        assert [getattr(each, key) for each in parsed] == pytest.approx(stored, abs=1e-3)


def test_every_format_has_a_stored_archive():
    assert {int(path.name.split("-")[1]) for path in ARCHIVES} == set(range(1, FORMAT_VERSION + 1))


def test_a_new_archive_has_its_format_and_a_later_one_is_refused(trained, tmp_path):
    with tarfile.open(trained / "model.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (tmp_path / member.name).parent.mkdir(exist_ok=True)
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    marker = tmp_path / "vocabulary" / "format.txt"
    assert f'"{FORMAT_VERSION}"' in marker.read_text()
    marker.write_text(marker.read_text().replace(f'"{FORMAT_VERSION}"', '"99"'))
    with pytest.raises(InputError, match="has format 99, .* upgrade"):
        semisup_parsing.load(tmp_path)
