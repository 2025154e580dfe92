"""The `semisup-parsing` script: AllenNLP's command line, with the plugin loaded."""

import importlib.util
import sys

from semisup_parsing.errors import InputError

if importlib.util.find_spec("allennlp"):
    # At import, because a spawned worker imports the script again but does not call `main`.
    import semisup_parsing.plugin  # noqa: F401


def main() -> None:
    if not importlib.util.find_spec("allennlp"):
        sys.exit(
            "error: AllenNLP is missing; type: "
            f"{sys.executable} -m pip install --no-deps allennlp==2.10.1"
        )
    import allennlp.__main__  # sets up logging
    import allennlp.commands
    from allennlp.common.checks import ConfigurationError
    from allennlp.common.util import install_sigterm_handler

    install_sigterm_handler()
    try:
        allennlp.commands.main(prog="semisup-parsing")
    except (InputError, ConfigurationError, FileNotFoundError) as error:
        sys.exit(f"error: {error}")
