"""The routes. They serve the page that ships with them, and are no public interface."""

from importlib.resources import files
from pathlib import PurePosixPath
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import APIRouter, Depends, FastAPI, Header, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import Field

from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.imaging.metadata import without_metadata
from vqaforge.review import multiple_choice, reviewers, views
from vqaforge.review.access import Access, Gate
from vqaforge.review.actions import Answer, Edit, Gone, Message, Refused, Sent, Task
from vqaforge.review.items import Item
from vqaforge.review.log import Unwritable
from vqaforge.review.results import results
from vqaforge.review.reviewers import Reviewer
from vqaforge.review.service import ReviewService
from vqaforge.review.validation import changes

_PICTURES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg"}
_STATIC = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_Key = Annotated[str, Field(max_length=80)]
_routes = APIRouter()


class _Unknown(VqaforgeError):
    """The request names no reviewer who is let in."""


class _Missing(VqaforgeError):
    """There is no such file."""


class _Next(Message):
    task: Task
    more: bool = False
    skipped: bool = False
    item: _Key | None = None  # one that the reviewer holds


class _On(Message):
    item: _Key


class _Act(_On):
    request: _Key
    action: Annotated[Sent, Field(discriminator="kind")]


class _Undo(Message):
    request: _Key
    action: int | None = None


class _Try(_On):
    edit: Edit


def create_app(desk: ReviewService, access: Access) -> FastAPI:
    """The app for one release."""
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.desk, app.state.access = desk, access
    app.state.static = {
        one.name: one.read_bytes() for one in (files(__package__) / "static").iterdir() if one.is_file()
    }
    app.include_router(_routes)
    app.add_middleware(Gate, access=access)
    app.add_exception_handler(VqaforgeError, _explain)
    app.add_exception_handler(RequestValidationError, _explain)
    return app


def _desk(request: Request) -> ReviewService:
    desk: ReviewService = request.app.state.desk
    return desk


_Desk = Annotated[ReviewService, Depends(_desk)]


def _reviewer(
    request: Request,
    desk: _Desk,
    authorization: Annotated[str, Header()] = "",
    x_reviewer: Annotated[str, Header()] = "",
) -> Reviewer:
    if not request.app.state.access.by_token:
        if not x_reviewer:
            raise _Unknown("Your name is needed.")
        return reviewers.by_name(desk.log, unquote(x_reviewer))
    if reviewer := reviewers.by_token(desk.log, authorization.removeprefix("Bearer ")):
        return reviewer
    raise _Unknown(
        "This review needs a link of your own, and yours is missing or has been ended.", "Ask for a new one."
    )


_Who = Annotated[Reviewer, Depends(_reviewer)]


@_routes.get("/")
def _page(request: Request) -> Response:
    return _static(request, "index.html")


@_routes.get("/static/{name}")
def _static(request: Request, name: str) -> Response:
    if name not in request.app.state.static:
        raise _Missing("There is no such file.")
    return Response(request.app.state.static[name], media_type=_STATIC.get(PurePosixPath(name).suffix))


@_routes.get("/files/{name:path}")
def _picture(desk: _Desk, _: _Who, name: str) -> Response:
    """Only pictures: the release's other files hold the keys."""
    release, kind = desk.catalogue.release, _PICTURES.get(PurePosixPath(name).suffix)
    if not kind or name not in release.manifest.files:
        raise _Missing("The release has no such picture.")
    content = without_metadata(release.file(name).read_bytes())
    return Response(content, media_type=kind, headers={"cache-control": "private, max-age=86400"})


@_routes.get("/api/session")
def _session(request: Request, desk: _Desk, reviewer: _Who) -> dict[str, Any]:
    return {
        "reviewer": reviewer.name,
        "byToken": request.app.state.access.by_token,
        "release": desk.catalogue.release.label,
        "ofImages": desk.catalogue.release.of_images,
        "lapse": desk.plan.lapse,
        "tested": bool(desk.plan.known),
        "progress": desk.progress(reviewer),
    }


@_routes.post("/api/next")
def _next(desk: _Desk, reviewer: _Who, wish: _Next) -> Response:
    if wish.item:
        desk.renew(reviewer, views.key_of(desk, wish.item))
    held = next((one for one in desk.held(reviewer, wish.task) if views.handle_of(one) == wish.item), None)
    item = held or desk.take(reviewer, wish.task, more=wish.more, skipped=wish.skipped)
    return _screen(desk, reviewer, item, wish.task)


@_routes.post("/api/hold")
def _hold(desk: _Desk, reviewer: _Who, on: _On) -> dict[str, Any]:
    desk.renew(reviewer, views.key_of(desk, on.item))
    return {}


@_routes.post("/api/act")
def _act(desk: _Desk, reviewer: _Who, sent: _Act) -> dict[str, Any]:
    action = desk.act(reviewer, views.key_of(desk, sent.item), sent.action, sent.request)
    if isinstance(action.body, Answer) and (item := desk.catalogue.items.get(action.item)):
        return {"action": action.id, "revealed": views.revealed(desk, reviewer, item, desk.catalogue.question(item))}
    return {"action": action.id}


@_routes.post("/api/undo")
def _undo(desk: _Desk, reviewer: _Who, sent: _Undo) -> Response:
    item, task, undone = desk.undo(reviewer, sent.request, sent.action)
    return _screen(desk, reviewer, item, task, undone=undone.model_dump(exclude={"agrees"}))


@_routes.post("/api/try")
def _try(desk: _Desk, reviewer: _Who, sent: _Try) -> dict[str, Any]:
    """What an edit would do to the proof."""
    question = _revealed_question(desk, reviewer, sent.item)
    edit = changes(desk.catalogue, question, sent.edit) or Edit()
    after, proof, why = multiple_choice.edited(question, edit, desk.catalogue.release)
    return {
        "proof": proof,
        "why": why,
        "unexplained": after.explanation != question.explanation and edit.explanation is None,
    }


@_routes.post("/api/options")
def _options(desk: _Desk, reviewer: _Who, on: _On) -> dict[str, Any]:
    return {
        "options": multiple_choice.provable_options(_revealed_question(desk, reviewer, on.item), desk.catalogue.release)
    }


@_routes.get("/api/results")
def _results(desk: _Desk, reviewer: _Who) -> Response:
    found = results(desk.snapshot(), desk.scope, desk.plan)
    people = [one for one in found["reviewers"] if reviewer.decides or one["name"] == reviewer.name]
    return JSONResponse(found | {"reviewers": people, "progress": desk.progress(reviewer)})


def _revealed_question(desk: ReviewService, reviewer: Reviewer, handle: str) -> Any:
    item, task = desk.handed(reviewer, views.key_of(desk, handle))
    if item.kind != "choice" or (task != "decide" and not desk.own(reviewer, item, "answer")):
        raise Refused("The key has not been shown to you yet.", "Answer the question first.")
    return desk.catalogue.question(item)


def _screen(desk: ReviewService, reviewer: Reviewer, item: Item | None, task: Task, **more: object) -> Response:
    """An item whose files are damaged is still named, so that it can be skipped."""
    try:
        shown = item and views.view(desk, reviewer, item, task)
    except VqaforgeError as error:
        shown = item and {"key": views.handle_of(item), "id": item.id, "fault": str(error)}
    held = desk.held(reviewer, task) if task == "write" else []
    pending = [{"key": one.key, "name": desk.catalogue.images[one.id].name} for one in held]
    return JSONResponse({"task": task, "item": shown, "pending": pending, "progress": desk.progress(reviewer), **more})


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = next((part for part in reversed(first["loc"]) if isinstance(part, str)), "request")
        cause = f"The {field} cannot be taken: {first['msg']}.".encode(errors="replace").decode()
        return JSONResponse({"cause": cause, "remedy": "Correct it and try again."}, 422)
    assert isinstance(error, VqaforgeError)
    statuses = {Gone: 410, _Unknown: 401, _Missing: 404, Refused: 409, UsageError: 422, Unwritable: 503}
    told = {"cause": error.cause, "remedy": error.remedy, "byToken": request.app.state.access.by_token}
    return JSONResponse(told, statuses.get(type(error), 500))
