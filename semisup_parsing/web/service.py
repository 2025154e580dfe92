"""A parser behind HTTP."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Response
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, Field

from semisup_parsing import __version__
from semisup_parsing.predictors.predictor import ParserPredictor
from semisup_parsing.web.batches import QueueFullError, SharedBatches
from semisup_parsing.web.server import LOOPBACK_NAMES, guard, refusal

MAX_UTTERANCES = 1_000
MAX_WAITING = 4_000


class Question(BaseModel):
    # Of any type, so that one that is not text gets an error of its own.
    utterances: list[Any] = Field(
        json_schema_extra={"items": {"type": "string"}, "maxItems": MAX_UTTERANCES}
    )


class Value(BaseModel):
    value: str
    start: int
    end: int


class Scored(BaseModel):
    program: str
    score: float


class Row(BaseModel):
    utterance: str | None
    program: str | None
    confidence: float | None = Field(description="The chance that the program is right.")
    score: float | None
    values: list[Value]
    hypotheses: list[Scored]
    result: Any = Field(None, description="What the program gives, with an executor.")
    error: str | None = Field(None, description="Why there is no program.")


class Reply(BaseModel):
    predictions: list[Row]


def service(predictor: ParserPredictor, hosts: Sequence[str] = LOOPBACK_NAMES) -> FastAPI:
    def rows(utterances: list[Any]) -> list[Any]:
        return [each.to_json() for each in predictor.parse(utterances)]

    batches = SharedBatches(rows, MAX_WAITING)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        worker = asyncio.create_task(batches.run())
        yield
        worker.cancel()

    app = FastAPIOffline(
        title="semisup_parsing", version=__version__, lifespan=lifespan, redoc_url=None
    )

    @app.post("/parse", response_model=Reply)
    async def parse(question: Question) -> Response:
        """A prediction for each utterance, in order."""
        if (count := len(question.utterances)) > MAX_UTTERANCES:
            return refusal(413, f"there are {count:,} utterances; the limit is {MAX_UTTERANCES:,}")
        try:
            predictions = await batches(question.utterances)
        except QueueFullError:
            busy = refusal(503, f"the queue holds its limit of {MAX_WAITING:,} utterances")
            busy.headers["Retry-After"] = "1"
            return busy
        return Response(json.dumps({"predictions": predictions}), media_type="application/json")

    @app.get("/health")
    async def health() -> dict[str, Any]:
        """With the number of utterances that are waiting."""
        return {"status": "ok", "waiting": batches.waiting}

    return guard(app, hosts)
