"""A pytest plugin: a file that exits while it is imported fails alone, and the other files still run."""
import traceback

import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    outcome = yield
    if outcome.excinfo and issubclass(outcome.excinfo[0], SystemExit):
        from _pytest.reports import CollectReport  # public only since pytest 7

        outcome.force_result(CollectReport(collector.nodeid, "failed", "".join(traceback.format_exception(*outcome.excinfo)), []))
