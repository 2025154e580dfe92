import argparse

from allennlp.commands import Subcommand

from semisup_parsing.commands.archive_flags import (
    add_archive_flags,
    add_confidence_flag,
    archive_of,
)
from semisup_parsing.commands.base import Command
from semisup_parsing.predictors.predictor import ParserPredictor


@Subcommand.register("serve")
class Serve(Command):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add_archive_flags(parser)
        add_confidence_flag(parser)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--port", type=int, default=8000, help="0 is any that is free")
        parser.add_argument(
            "--allow-host",
            metavar="NAME",
            action="append",
            help="a name that requests may be addressed to, such as a proxy's; may be repeated",
        )

    def run(self, arguments: argparse.Namespace) -> None:
        # Here, so that no other command waits for FastAPI.
        from semisup_parsing.web import server
        from semisup_parsing.web.service import service

        with server.listening(arguments.host, arguments.port) as listener:
            archive = archive_of(arguments)
            predictor = ParserPredictor(
                archive.model, archive.reader, min_confidence=arguments.min_confidence
            )
            predictor.parse(["a first call is slow"])
            others = arguments.allow_host or ([] if server.is_loopback(listener) else ["*"])
            hosts = [*server.LOOPBACK_NAMES, server.host_of(listener), *others]
            server.run(service(predictor, hosts), listener, "Serving /parse and /docs at")
