"""What a page's function is given: the caller, the form's fields, use cases and rendering."""

import asyncio
from datetime import datetime
from functools import partial
from typing import Any, Protocol
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from rackweave.api import problems
from rackweave.api.call import Call, P, R, UseCase
from rackweave.api.etags import preceded
from rackweave.api.prefix import path_without_prefix
from rackweave.console import cookies, filters, rendering
from rackweave.console.fields import Fields
from rackweave.console.form_errors import FormErrors
from rackweave.control.common import versions
from rackweave.control.events import events
from rackweave.domain.common.pages import Item, Order, Page, PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.events import Event
from rackweave.domain.identity.access import WRITERS, Role, belongs_to_another
from rackweave.domain.identity.users import ME

_ENDING = ("releasing", "deleting", "failed")


class Work(Protocol):
    """A composition, volume, benchmark, sweep or job."""

    @property
    def id(self) -> str: ...
    @property
    def state(self) -> str: ...
    @property
    def ended_at(self) -> datetime | None: ...


class PageContext(Call):
    def __init__(self, request: Request, session: str, fields: Fields, body: bytes = b"") -> None:
        super().__init__(request)
        self.request = request
        self.session = session
        self.fields = fields
        """The query's fields, followed by those of the posted form."""
        self.body = body
        """An uploaded file."""
        self.refusal: Refusal | None = None
        """Why the form was refused. The page shows it, and marks the wrong fields."""
        self.errors = FormErrors()

    @property
    def may_write(self) -> bool:
        """Only for hiding buttons. The use cases enforce permissions."""
        return self.who.role in WRITERS and not self.is_in_no_project

    @property
    def is_in_no_project(self) -> bool:
        return self.who.scope == frozenset()

    def may_change(self, project: str, owner: str | None) -> bool:
        """Like `may_write`, for work with this owner in the project of this name."""
        ids = {each.project: each.project_id for each in self.who.memberships}
        return self.who.may_change(ids.get(project), owner)

    def require_may_change(self, project: str, owner: str | None, name: str) -> None:
        """Refuse to show a form that the use case behind it would refuse."""
        self.who.require(*WRITERS)
        if not self.may_change(project, owner):
            raise belongs_to_another(name, owner)

    def require_unfinished(self, work: Work, name: str, *unless: str) -> None:
        """Refuse to show a form for work that is over, unless it has one of these states."""
        if (work.ended_at or work.state in _ENDING) and work.state not in unless:
            detail = f"{name} is already {work.state}"
            raise Refusal(Code.WRONG_STATE, detail, finished={"name": name, "key": work.id})

    @property
    def owner(self) -> str | None:
        """The person that `ui.owner_filter` limits a list to."""
        return ME if self.fields.flag("mine") else self.fields.text("owner")

    @property
    def is_admin(self) -> bool:
        return self.who.role is Role.ADMIN

    @property
    def sees_several_projects(self) -> bool:
        return self.who.scope is None or len(self.who.scope) > 1

    @property
    def csrf(self) -> str:
        return cookies.csrf_token(self.session)

    @property
    def path_parts(self) -> list[str]:
        return path_without_prefix(self.request.scope)[1:].split("/")

    @property
    def is_stale(self) -> bool:
        return self.refusal is not None and self.refusal.code is Code.STALE_VERSION

    def version(self, shown: versions.Versioned) -> str:
        """The version for a form's hidden field. A refused form keeps the one that it had."""
        return self.fields.text("version") or versions.of(shown)

    async def write(self, use_case: UseCase[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run a use case, unless what the form edits has changed since the form was shown."""
        if version := self.fields.text("version"):
            use_case = preceded(partial(versions.require_current, version=version), use_case)
        return await super().write(use_case, *args, **kwargs)

    def paging(
        self, limit: int = 50, order: Order = Order.NEWEST, cursor: str = "cursor"
    ) -> PageRequest:
        """Which page of a list to show. For a second list, name another `cursor` parameter."""
        return PageRequest(limit, self.fields.text(cursor), order)

    async def read_or_none(
        self, use_case: UseCase[P, R], *args: P.args, **kwargs: P.kwargs
    ) -> R | None:
        """Like `read`, but return None if the thing does not exist."""
        try:
            return await self.read(use_case, *args, **kwargs)
        except Refusal as refusal:
            if refusal.code is not Code.NOT_FOUND:
                raise
            return None

    async def read_page(
        self, use_case: UseCase[P, Page[Item]], *args: P.args, **kwargs: P.kwargs
    ) -> Page[Item]:
        """Read a list. It is empty if a filter names nothing, as a half-typed one does."""
        return await self.read_or_none(use_case, *args, **kwargs) or Page(
            items=[], next_cursor=None
        )

    async def history(self, subject_id: str) -> list[Event]:
        latest = PageRequest(10, order=Order.NEWEST)
        return (await self.read(events.page, latest, subject=subject_id)).items

    def this_url(self, **changes: object) -> str:
        """This page's address with other parameters. None removes one."""
        query = {**self.request.query_params, **changes}
        given = urlencode({name: value for name, value in query.items() if value})
        return filters.url(*self.path_parts) + (given and f"?{given}")

    def field_error(self, name: str) -> str | None:
        return self.errors.of_field(self.refusal, name)

    def typed(self, name: str, value: object) -> object:
        """What a field shows: what the user typed, or `value` if they have not touched it."""
        if text := self.fields.text(name):
            return text
        was_emptied = self.request.method == "POST" and not self.is_stale
        return "" if value is None or was_emptied else value

    async def page(self, template: str, /, refresh: float = 10, **values: Any) -> Response:
        """Render a page, whose live parts update at least every `refresh` seconds (0: never)."""
        is_posted = self.request.method == "POST"  # A GET of this address gives another page.
        values |= {"ctx": self, "refresh": 0 if is_posted else refresh}
        html = await asyncio.to_thread(rendering.render, template, values)
        return HTMLResponse(html, problems.status_of(self.refusal) if self.refusal else 200)


def go_to(*parts: object, **query: object) -> Response:
    return RedirectResponse(filters.url(*parts, **query), 303)


def bare_page(request: Request, template: str, refusal: Refusal | None, **values: Any) -> Response:
    """Render a page without the navigation, for a caller who is not signed in."""
    values |= {"request": request, "refusal": refusal, "refresh": 0}
    status = problems.status_of(refusal) if refusal else 200
    headers = problems.headers_of(refusal) if refusal else None
    return HTMLResponse(rendering.render(template, values), status, headers)
