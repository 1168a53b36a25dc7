"""A pytest plugin. Each pytest that a command starts gets a report of its own, runs only the files listed in
only.txt if that exists, and goes on past a file that exits while it is imported."""
import os
import shlex
import time
import traceback

import pytest

HERE = os.path.dirname(os.path.abspath(__file__))
OPTIONS = os.environ.get("PYTEST_ADDOPTS", "")


def listed_files():
    """A pytest that a test starts is that test's own business, so it is never narrowed."""
    listing = os.path.join(HERE, "only.txt")
    if "PYTEST_CURRENT_TEST" in os.environ or not os.path.exists(listing):
        return None
    with open(listing, encoding="utf-8") as lines:
        return {os.path.realpath(line) for line in lines.read().splitlines()}


ONLY = listed_files()


def own_report(config):
    report = getattr(config.option, "xmlpath", None)
    return report and os.path.realpath(os.path.dirname(report)) == os.path.realpath(HERE)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    if own_report(config):
        config.option.xmlpath = os.path.join(HERE, "pytest-%.6f-%d.xml" % (time.time(), os.getpid()))
        # A pytest that a test starts must not report its results as ours.
        kept = [word for word in shlex.split(OPTIONS) if not word.startswith("--junitxml=")]
        os.environ["PYTEST_ADDOPTS"] = " ".join(map(shlex.quote, kept))


def pytest_sessionstart(session):
    if own_report(session.config) and not hasattr(session.config, "workerinput"):
        open(session.config.option.xmlpath, "a").close()  # it stays empty if the process is ended


def pytest_unconfigure(config):
    if own_report(config):
        os.environ["PYTEST_ADDOPTS"] = OPTIONS


def left_out(path):
    path = os.path.realpath(str(path))
    if ONLY is None or path in ONLY or os.path.basename(path) == "__init__.py":
        return None
    return None if any(file.startswith(path + os.sep) for file in ONLY) else True


if int(pytest.__version__.split(".")[0]) >= 7:

    def pytest_ignore_collect(collection_path):
        return left_out(collection_path)

else:

    def pytest_ignore_collect(path):  # type: ignore[misc]
        return left_out(path)


def pytest_collection_modifyitems(items):
    """Files that the command names are collected whatever pytest_ignore_collect says."""
    if ONLY is not None:
        items[:] = [item for item in items if not left_out(getattr(item, "path", None) or item.fspath)]


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    outcome = yield
    if outcome.excinfo and issubclass(outcome.excinfo[0], SystemExit):
        from _pytest.reports import CollectReport  # public only since pytest 7

        outcome.force_result(CollectReport(collector.nodeid, "failed", "".join(traceback.format_exception(*outcome.excinfo)), []))
