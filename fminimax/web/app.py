"""The routes. Each request under /api is a small JSON object, and says all that its answer depends on."""

import json
import mimetypes
from collections.abc import Awaitable, Callable, Iterable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from fminimax import FminimaxError, InputError
from fminimax.core import naming
from fminimax.core.scores import Scoring
from fminimax.explain import Trace, explain, outline
from fminimax.explain.drawing import Drawing
from fminimax.explain.numerals import Numerals
from fminimax.games._tree_layout import Layout, laid_out
from fminimax.games.graphs import is_graph
from fminimax.games.trees import game_of
from fminimax.solution.wording import number_text
from fminimax.web import boards, plain_states, practice
from fminimax.web.analysis import EFFORTS, Analysis, Knowledge
from fminimax.web.catalogue import Entry, menu
from fminimax.web.chance import ChanceAnalysis
from fminimax.web.guard import Guard
from fminimax.web.jobs import Job, Workers
from fminimax.web.walks import Walk, walk

MOST_BYTES, MOST_NODES, MOST_POSITION_CHARACTERS = 200_000, 5_000, 2_000

_STATIC = Path(__file__).with_name("static")
_GAMES_REMEMBERED = 3

Fields = dict[str, Any]


def create_app(workers: Workers, own: Entry | None = None, hosts: Iterable[str] = ()) -> Starlette:
    """The calculator and the explorer, for the bundled games and `own`. It answers to loopback and to `hosts`."""
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say text/plain, which no browser runs
    api = _Api(menu(own), workers)
    routes = [
        Route("/", lambda request: FileResponse(_STATIC / "calculator.html")),
        Route("/explorer", lambda request: FileResponse(_STATIC / "explorer.html")),
        *(
            Route(f"/api/{answer.__name__}", _endpoint(answer), methods=["POST"])
            for answer in (api.games, api.explain, api.practice, api.position, api.analysis)
        ),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard, hosts=hosts)])


class _Api:
    def __init__(self, entries: dict[str, Entry], workers: Workers) -> None:
        self._entries, self._workers = entries, workers
        self._knowledge = lru_cache(_GAMES_REMEMBERED)(lambda entry: Knowledge(entry.make(), entry.stored))

    def games(self, fields: Fields) -> Response:
        return _json({"games": [{"name": entry.name, "title": entry.title} for entry in self._entries.values()]})

    def explain(self, fields: Fields) -> Response:
        trace, layout = self._trace(fields)
        numbers = Numerals(trace.nodes)
        steps = [
            {
                **{key: getattr(step, key) for key in ("kind", "node", "child", "skipped", "text")},
                **{key: numbers[bound] for key in ("alpha", "beta") if (bound := getattr(step, key)) is not None},
                "value": outline.value_text(step, numbers),
            }
            for step in trace.steps
        ]
        nodes = [{key: getattr(node, key) for key in ("name", "player", "parent", "chance")} for node in trace.nodes]
        pictures = {"blank": Drawing(trace.nodes, trace.pruning).svg(), "finished": trace.svg()}
        counts = {"leaves": trace.leaves, "bestCase": trace.best_case, "summary": trace._summary()}
        typed = {"spans": [part[1:3] for part in layout.parts], "doubts": layout.doubts} if layout else {}
        return _json({"nodes": nodes, "steps": steps, "best": trace.best_nodes, **pictures, **counts, **typed})

    def practice(self, fields: Fields) -> Response:
        trace, cuts = self._trace(fields)[0], set(_list(fields, "cuts", int))
        if not cuts <= set(range(1, len(trace.nodes))):
            raise InputError("`cuts` must hold the indexes of nodes below the root.")
        return _json({"marks": practice.marked(trace, dict(enumerate(_list(fields, "values", str))), cuts)})

    def position(self, fields: Fields) -> Response:
        entry, here = self._entry(fields), self._walk(fields)
        return _json(
            {
                "about": entry.about,
                "position": naming.position_text(here.game, here.state),
                "text": plain_states.board_text(here.game, here.state),
                "wraps": plain_states.may_wrap(here.game, here.state),
                "board": boards.board(entry, here),
                "players": here.players(),
                "side": here.side,
                "points": list(map(number_text, here.score)) if Scoring.of(here.game).has_points else None,
                "turns": [{"side": turn.side, "name": turn.name, "byChance": turn.by_chance} for turn in here.turns],
                "moves": list(here.edges),
                "hasChance": here.game.chance is not None,
                "odds": [
                    {"move": name, "share": float(share), "text": number_text(share)}
                    for name, share in here.odds.items()
                ],
                "outcome": here.ending(),
            }
        )

    def analysis(self, fields: Fields) -> Response:
        entry, here, effort = self._entry(fields), self._walk(fields), _field(fields, "effort", str, "normal")
        if effort not in EFFORTS:
            raise InputError(f"`effort` must be one of: {', '.join(EFFORTS)}.")

        def work(job: Job) -> None:
            (ChanceAnalysis if here.game.chance else Analysis)(here, self._knowledge(entry), EFFORTS[effort], job).run()

        return StreamingResponse(self._workers.stream(work), media_type="application/x-ndjson")

    def _entry(self, fields: Fields) -> Entry:
        entry = self._entries.get(_field(fields, "game", str, ""))
        if entry is None:
            raise InputError("That game is not on this server's menu. To add it, run: fminimax serve GAME")
        return entry

    def _walk(self, fields: Fields) -> Walk:
        position = _field(fields, "position", str, None)
        if position and len(position) > MOST_POSITION_CHARACTERS:
            raise InputError(f"A position may have at most {MOST_POSITION_CHARACTERS:,} characters.")
        return walk(self._entry(fields), position, _list(fields, "moves", str))

    def _trace(self, fields: Fields) -> tuple[Trace, Layout | None]:
        """The search that the calculator asks for, and the layout of its tree if that was typed."""
        explained = partial(
            explain,
            pruning=_field(fields, "pruning", bool, True),
            strict=_field(fields, "strict", bool, False),
            root=_field(fields, "root", str, None),
            order=_field(fields, "order", str, "left"),
            limit=MOST_NODES,
        )
        if fields.get("game") is not None:
            here = self._walk(fields)
            return explained(here.game, here.state, depth=_field(fields, "depth", int, 2)), None
        if is_graph(text := _field(fields, "tree", str, "")):
            return explained(text, depth=_field(fields, "depth", int, None)), None
        layout = laid_out(text)
        return explained(game_of(layout)), layout


def _endpoint(answer: Callable[[Fields], Response]) -> Callable[[Request], Awaitable[Response]]:
    """Requiring JSON keeps other sites out: a browser first asks for CORS permission, which is never given."""

    async def respond(request: Request) -> Response:
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return _json({"error": "Send application/json."}, 415)
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > MOST_BYTES:
                    return _json({"error": f"That is too large: a request may have at most {MOST_BYTES:,} bytes."}, 413)
            return await run_in_threadpool(answer, _parsed(body))
        except FminimaxError as error:
            return _json({"error": str(error)}, 400)
        except ClientDisconnect:
            return Response(status_code=400)

    return respond


def _parsed(body: bytearray) -> Fields:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InputError("The request must be a JSON object.")
    return fields


def _field(fields: Fields, name: str, kind: type, default: Any) -> Any:
    item = fields.get(name)
    if item is not None and type(item) is not kind:
        raise InputError(f"`{name}` must be of type {kind.__name__}.")
    return default if item is None else item


def _list(fields: Fields, name: str, kind: type) -> list[Any]:
    items: list[Any] = _field(fields, name, list, [])
    if any(type(item) is not kind for item in items):
        raise InputError(f"`{name}` must be a list of {kind.__name__}.")
    return items


def _json(record: Fields, status: int = 200) -> Response:
    """In ASCII, which carries even text that UTF-8 cannot."""
    return Response(json.dumps(record), status, media_type="application/json")
