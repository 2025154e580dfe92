"""Records by the hashes of their keys, in temporary files, so that memory does not limit them."""

import marshal
import mmap
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import batched
from tempfile import TemporaryFile
from typing import IO

import numpy as np

# A posting is one integer: the top of a hash, and below that the number of a record.
_NUMBER_BITS = 28
_NUMBER = (1 << _NUMBER_BITS) - 1
_BATCH = 4096


class HashIndex[Record: tuple]:
    """A record is a plain tuple. Hashes differ between processes, so this cannot be pickled."""

    def __init__(self, records: Iterable[tuple[Record, Iterable[Hashable]]]) -> None:
        with TemporaryFile() as contents, TemporaryFile() as ends, TemporaryFile() as postings:
            # Record 0 is a stand-in, since an empty file cannot be mapped.
            end = contents.write(b"\0")
            ends.write(array("q", [end]))
            postings.write(array("q", [np.iinfo(np.int64).max & ~_NUMBER]))
            for batch in batched(enumerate(records, start=1), _BATCH, strict=False):
                new_ends, new_postings = array("q"), array("q")
                for number, (record, keys) in batch:
                    end += contents.write(marshal.dumps(record))
                    new_ends.append(end)
                    new_postings.extend([hash(key) & ~_NUMBER | number for key in keys])
                ends.write(new_ends)
                postings.write(new_postings)
            self._contents = _mapped(contents)
            self._ends = memoryview(_mapped(ends)).cast("q")
            self._postings = np.frombuffer(_mapped(postings), np.int64)
        self._postings.sort()

    def find(self, keys: Sequence[Hashable], most: int) -> Iterator[tuple[int, Record]]:
        """
        The records of each key, with its place, unless they are more than `most`. Hashes collide,
        so check them.
        """
        hashes = np.fromiter(map(hash, keys), np.int64, len(keys)) & ~_NUMBER
        firsts = self._postings.searchsorted(hashes)
        places = np.flatnonzero(self._postings[firsts] & ~_NUMBER == hashes)
        ends = self._postings.searchsorted(hashes[places] | _NUMBER, side="right")
        for place, first, end in zip(places.tolist(), firsts[places], ends, strict=True):
            if end - first <= most:
                for number in filter(None, (self._postings[first:end] & _NUMBER).tolist()):
                    record = self._contents[self._ends[number - 1] : self._ends[number]]
                    yield place, marshal.loads(record)


def _mapped(file: IO[bytes]) -> mmap.mmap:
    file.flush()
    return mmap.mmap(file.fileno(), 0)
