"""A puzzle page with hints, live solutions and reviews. Run `python server.py`, and open the address it prints."""

import argparse
import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from taquin.client import AsyncClient, BusyError, DaemonError, InternalError, InvalidParamsError, TaquinError

STATIC = Path(__file__).parent / "static"
CLIENT = web.AppKey("client", AsyncClient)
# Visitors choose the board, but not how much of the machine it gets.
MAX_SIDE = 8
SOLVE_SECONDS = 5


async def page(request: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


async def scramble(request: web.Request) -> web.Response:
    body = await read_body(request)
    side = body.get("side")
    if not isinstance(side, int) or side > MAX_SIDE:
        raise InvalidParamsError(f"side must be a whole number of at most {MAX_SIDE}")
    return web.json_response(asdict(await request.app[CLIENT].scramble(side, side, seed=body.get("seed"))))


async def hint(request: web.Request) -> web.Response:
    body = await read_body(request)
    found = await request.app[CLIENT].hint(board_in(body), known=body.get("known"), **rules_in(body))
    return web.json_response(asdict(found))


async def solve(request: web.Request) -> web.StreamResponse:
    """One line of JSON for each shorter solution. A visitor who leaves cancels this handler, and so the search."""
    body = await read_body(request)
    response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
    client = request.app[CLIENT]
    solutions = client.stream(board_in(body), known=body.get("known"), time_limit=SOLVE_SECONDS, **rules_in(body))
    try:
        async for solution in solutions:
            await response.prepare(request)  # not before, so that a refusal still gets its status
            await response.write(json.dumps(asdict(solution)).encode() + b"\n")
    except TaquinError as error:
        if not response.prepared:
            raise
        await response.write(json.dumps({"error": error.to_wire()}).encode() + b"\n")
    return response


async def review(request: web.Request) -> web.Response:
    body = await read_body(request)
    if (board := board_in(body)) is None:  # or the moves would decide its size
        raise InvalidParamsError("the parameter board is missing")
    found = await request.app[CLIENT].review(board=board, moves=body.get("moves"), **rules_in(body))
    return web.json_response(asdict(found))


async def read_body(request: web.Request) -> dict[str, Any]:
    # Other sites' pages cannot send this content type without asking first.
    with suppress(ValueError, RecursionError):
        if request.content_type == "application/json" and isinstance(body := await request.json(), dict):
            return body
    raise InvalidParamsError("the body must be a JSON object, sent as application/json")


def board_in(body: dict[str, Any]) -> Any:
    """The daemon checks everything else."""
    board = body.get("board")
    if isinstance(board, str):  # which the daemon would read, at any size
        raise InvalidParamsError("the board must be an array of rows")
    if isinstance(board, list) and any(isinstance(part, list) and len(part) > MAX_SIDE for part in (board, *board)):
        raise InvalidParamsError(f"a side can be at most {MAX_SIDE}")
    return board


def rules_in(body: dict[str, Any]) -> dict[str, Any]:
    """The page thinks in the tiles to click."""
    return {"metric": body.get("metric"), "notation": "numbers"}


@web.middleware
async def report_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except TaquinError as error:
        status = 503 if isinstance(error, BusyError | DaemonError | InternalError) else 400
        return web.json_response({"error": error.to_wire()}, status=status)


def make_app(endpoint: str | None) -> web.Application:
    async def keep_client(app: web.Application) -> AsyncIterator[None]:
        async with AsyncClient(endpoint) as app[CLIENT]:
            # On a cold cache the first searches are weak, so start building before the first visitor comes.
            warming = asyncio.gather(*(app[CLIENT].prepare(side, side) for side in (4, 5)), return_exceptions=True)
            yield
        await warming

    app = web.Application(middlewares=[report_errors], client_max_size=2**16)
    app.cleanup_ctx.append(keep_client)
    app.add_routes([web.get("/", page), web.static("/static", STATIC)])
    app.add_routes(web.post(f"/api/{handler.__name__}", handler) for handler in (scramble, hint, solve, review))
    return app


async def serve(host: str, port: int, endpoint: str | None) -> None:
    runner = web.AppRunner(make_app(endpoint), handler_cancellation=True, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        print(f"http://{host}:{runner.addresses[0][1]}/", flush=True)
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8015, help="0 takes any free port")
    parser.add_argument("--endpoint", help="a running daemon, instead of the default one")
    with suppress(KeyboardInterrupt):
        asyncio.run(serve(**vars(parser.parse_args())))
