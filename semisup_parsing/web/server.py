"""What both web applications share: whom they answer, and how they are run."""

import ipaddress
import socket
from collections.abc import Sequence
from contextlib import suppress

import uvicorn
from allennlp.common.util import SigTermReceived
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from semisup_parsing.errors import InputError

MAX_BODY_BYTES = 2_000_000
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
_SECONDS_TO_FINISH = 30


def refusal(status: int, reason: str) -> JSONResponse:
    return JSONResponse({"detail": reason}, status)


def guard(app: FastAPI, hosts: Sequence[str] = LOOPBACK_NAMES) -> FastAPI:
    """Any page in a browser can send requests to loopback, under its own origin or host name."""
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    app.add_middleware(_SameOrigin)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)

    @app.exception_handler(RequestValidationError)
    async def explain(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]  # without its copy of the input, which may be large
        return refusal(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")

    return app


class _SameOrigin:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        is_own = "origin" not in headers or headers["origin"].partition("://")[2] == headers["host"]
        answer = self._app if is_own else refusal(403, "requests from other origins are refused")
        await answer(scope, receive, send)


def listening(host: str, port: int) -> socket.socket:
    """Before the slow work of starting, so that a port that is taken is told at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2_048)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def host_of(listener: socket.socket) -> str:
    host = listener.getsockname()[0]
    return f"[{host}]" if ":" in host else host


def run(app: FastAPI, listener: socket.socket, greeting: str) -> None:
    """Until it is interrupted. It then answers the requests that it has taken."""
    print(f"{greeting} http://{host_of(listener)}:{listener.getsockname()[1]}", flush=True)
    config = uvicorn.Config(
        app, log_level="warning", ws="none", timeout_graceful_shutdown=_SECONDS_TO_FINISH
    )
    with suppress(KeyboardInterrupt, SigTermReceived):  # which uvicorn raises again at its end
        uvicorn.Server(config).run([listener])
