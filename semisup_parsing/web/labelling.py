"""The labelling page, and the calls that it makes."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from semisup_parsing.errors import InputError
from semisup_parsing.labelling.session import Session
from semisup_parsing.web.server import guard, refusal

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Step(BaseModel):
    place: int = 0
    program: str = ""


def labelling_page(session: Session) -> FastAPI:
    """The handlers never wait, so that one answer is saved before the next is looked at."""
    app = FastAPI(openapi_url=None)

    @app.get("/state")
    async def state() -> Response:
        return _json(session.state())

    @app.post("/check")
    async def check(step: Step) -> Response:
        return _json(session.check(step.program))

    @app.post("/save")
    async def save(step: Step) -> Response:
        session.save(step.place, step.program)
        return await state()

    @app.post("/skip")
    async def skip(step: Step) -> Response:
        session.skip(step.place)
        return await state()

    @app.post("/undo")
    async def undo(step: Step) -> Response:
        session.undo(step.place)
        return await state()

    @app.exception_handler(InputError)
    @app.exception_handler(OSError)
    async def explain(request: Request, error: Exception) -> Response:
        return refusal(409, str(error))

    @app.middleware("http")
    async def confine(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Any:
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    app.mount("/", StaticFiles(packages=[(__package__, "page")], html=True))
    return guard(app)


def _json(content: dict[str, Any]) -> Response:
    """In ASCII, since a user's text may hold half of a surrogate pair."""
    return Response(json.dumps(content), media_type="application/json")
