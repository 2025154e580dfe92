import json

from semisup_parsing.commands.command_line import run
from tests.helpers import FIXTURES

ARCHIVE = FIXTURES / "archives" / "format-1-python.tar.gz"


def script(*arguments):
    """`semisup-parsing`, in this process."""
    run([json.dumps(each) if isinstance(each, dict) else str(each) for each in arguments])
