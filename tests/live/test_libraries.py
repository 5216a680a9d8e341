"""The live objects of libraries that know nothing of this one."""

import asyncio
import io
import logging

import pytest
from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from evoundo_engine import guard, probe


async def page(request):
    return PlainTextResponse("hello")


async def status(app, path):
    sent = []

    async def send(message):
        sent.append(message)

    await app({"type": "http", "method": "GET", "path": path, "headers": [], "query_string": b""}, None, send)
    return sent[0]["status"]


@pytest.fixture
def app():
    return Starlette(routes=[Route("/", page)])


@pytest.fixture
def logger(request):
    logger = logging.getLogger(request.node.name)
    logger.setLevel(logging.WARNING)
    logger.addHandler(logging.StreamHandler(io.StringIO()))
    return logger


def test_a_starlette_app_serves_as_before_after_a_rollback(app):
    async def healthy(app):
        return await status(app, "/") == 200

    async def main():
        async with guard(app, check=healthy, look_into=[app.router]) as change:
            app.add_middleware(GZipMiddleware)
            app.router.routes[:] = [Route("/new", page)]
        return change.kept, await status(app, "/"), await status(app, "/new")

    assert asyncio.run(main()) == (False, 200, 404)
    assert app.user_middleware == []


def test_an_early_route_and_middleware_are_undone_under_later_ones(app):
    with guard(app, look_into=[app.router]) as change:
        app.add_route("/early", page)
        app.add_middleware(GZipMiddleware)
    app.add_route("/late", page)
    app.add_middleware(CORSMiddleware)
    change.undo()
    assert [asyncio.run(status(app, path)) for path in ("/", "/early", "/late")] == [200, 404, 200]
    assert [each.cls for each in app.user_middleware] == [CORSMiddleware]


def test_a_starlette_uninstall_is_probed(app):
    def install(app):
        app.add_middleware(GZipMiddleware)
        app.add_route("/metrics", page)
        return app.user_middleware[0], app.routes[-1]

    def exact(app, witness):
        app.user_middleware.remove(witness[0])
        app.router.routes = [route for route in app.routes if route is not witness[1]]

    def by_path(app, witness):
        app.user_middleware.remove(witness[0])
        app.router.routes = [route for route in app.routes if route.path != "/metrics"]

    assert probe(app, install, exact, look_into=[app.router]).admitted
    verdict = probe(app, install, by_path, look_into=[app.router])
    assert [route.path for route in verdict.counterexample.routes] == ["/metrics"]
    assert "look_into" in probe(app, install, lambda app, w: app.user_middleware.remove(w[0])).message
    assert ([route.path for route in app.routes], app.user_middleware) == (["/"], [])


def test_a_logger_and_its_children_obey_the_level_that_an_undo_gives_back(logger):
    child, stream, late = logger.getChild("child"), logger.handlers[0].stream, logging.NullHandler()
    logger.debug("too early")
    with guard({"log": logger}, look_into=[logger]) as change:
        logger.setLevel(logging.DEBUG)
        logger.addHandler(logging.StreamHandler(stream))
    logger.addHandler(late)
    logger.debug("twice")
    child.debug("twice")
    change.undo()
    logger.debug("too late")
    child.debug("too late")
    assert stream.getvalue() == "twice\n" * 4
    assert logger.handlers[1:] == [late]


def test_a_logging_uninstall_is_probed(logger):
    def install(logger):
        level, handler = logger.level, logging.NullHandler()
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        logger.debug("installed")
        return level, handler

    def uninstall(logger, witness):
        logger.setLevel(witness[0])
        logger.removeHandler(witness[1])

    assert probe(logger, install, uninstall).admitted
    verdict = probe(logger, install, lambda logger, witness: uninstall(logger, (logging.WARNING, witness[1])))
    assert verdict.addresses == ["level"]
    assert (logger.level, len(logger.handlers)) == (logging.WARNING, 1)
