"""The FastAPI application."""

from copy import copy
from functools import cache
from typing import Any

from fastapi import FastAPI
from fastapi.datastructures import State
from fastapi_offline import FastAPIOffline

from rackweave import __version__
from rackweave.api import problems, spec
from rackweave.api.call import WriteLimits
from rackweave.api.metrics import Metrics
from rackweave.api.rate_limit import RateLimit
from rackweave.api.routes import (
    access,
    advice,
    agent_files,
    agents,
    attention,
    backups,
    benchmarks,
    compositions,
    enrolments,
    estimates,
    events,
    fabrics,
    health,
    inventory,
    logins,
    metrics,
    notifications,
    profiles,
    projects,
    racks,
    reservations,
    results,
    search,
    sheets,
    signin,
    support,
    sweeps,
    trials,
    usage,
    user_jobs,
    users,
    volumes,
)
from rackweave.api.waiting import LongPolls
from rackweave.control.events.broadcaster import EventBroadcaster
from rackweave.control.operations.monitoring import Monitoring
from rackweave.control.service import Service


def create_app(service: Service) -> FastAPI:
    app = copy(_stateless_app())
    app.state = State()
    app.state.service = service
    app.state.rate_limit = RateLimit(service.settings.requests_per_second)
    app.state.write_limits = WriteLimits(service.database.is_sqlite)
    app.state.long_polls = LongPolls(service.signals)
    app.state.broadcaster = broadcaster = EventBroadcaster(service.database, service.signals)
    app.state.monitoring = Monitoring(service.database)
    app.state.metrics = Metrics(open_streams=lambda: broadcaster.open_streams)
    return app


@cache
def describe() -> dict[str, Any]:
    """The OpenAPI description, which needs no running service."""
    return spec.complete(FastAPI.openapi(_stateless_app()))


@cache
def _stateless_app() -> FastAPI:
    """The routes. They are slow to build, so the servers of one process share them."""
    # Serves /docs from a package, because management networks have no internet.
    app = FastAPIOffline(
        title="Rackweave",
        version=__version__,
        description=spec.DESCRIPTION,
        license_info={"name": "Apache-2.0", "identifier": "Apache-2.0"},
        redoc_url=None,
        static_url="/docs/static",
        separate_input_output_schemas=False,
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
    )
    for module in (
        fabrics,
        trials,
        support,
        backups,
        inventory,
        compositions,
        reservations,
        logins,
        profiles,
        racks,
        volumes,
        estimates,
        advice,
        user_jobs,
        benchmarks,
        sweeps,
        results,
        sheets,
        events,
        search,
        attention,
        notifications,
        projects,
        usage,
        access,
        users,
        signin,
        enrolments,
        agents,
        agent_files,
        health,
        metrics,
    ):
        # Not `include_router`, which makes FastAPI match every request's path twice.
        app.router.routes.extend(module.router.routes)
    app.router.routes.extend(signin.tokenless.routes)
    app.router.routes.extend(enrolments.tokenless.routes)
    problems.install(app)
    # The route for /openapi.json calls this application's method, and not that of a copy.
    app.openapi = describe  # type: ignore[method-assign]
    return app
