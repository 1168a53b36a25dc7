"""Runs the unittest files listed beside this script, and writes one JSON line for each result."""
import importlib
import importlib.util
import json
import os
import sys
import traceback
import unittest

HERE = os.path.dirname(os.path.abspath(__file__))
ROOT = os.getcwd()
STATUSES: "set[object]" = set()


def write(**fields):
    STATUSES.add(fields["status"])
    with open(os.path.join(HERE, "unittest.jsonl"), "a", encoding="utf-8") as report:
        report.write(json.dumps(fields) + "\n")


def load(file):
    """Imports a file under its dotted name if it is in a package, else as a script's neighbour."""
    path = os.path.join(ROOT, file)
    folder, names = os.path.dirname(path), [os.path.basename(path)[:-3]]
    while folder != ROOT and os.path.exists(os.path.join(folder, "__init__.py")):
        folder, name = os.path.split(folder)
        names.insert(0, name)
    if folder not in sys.path:
        sys.path.insert(0, folder)
    if len(names) > 1:
        return importlib.import_module(".".join(names))
    spec = importlib.util.spec_from_file_location(names[0], path)
    module = sys.modules[names[0]] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def name_of(test):
    if isinstance(test, unittest.TestCase):
        return type(test).__name__ + "::" + test._testMethodName
    return ""  # setUpClass or setUpModule, which stand for the file


class Result(unittest.TestResult):
    def __init__(self, file):
        super().__init__()
        self.file, self.buffer, self.notes = file, True, None

    def startTest(self, test):
        super().startTest(test)
        self.notes = {"failed": [], "skipped": [], "passed": []}
        write(file=self.file, name=name_of(test), status="started")

    def stopTest(self, test):
        super().stopTest(test)
        status = next((s for s in ("failed", "passed") if self.notes[s]), "skipped")
        write(file=self.file, name=name_of(test), status=status, output="\n".join(self.notes[status]))
        self.notes = None

    def note(self, test, status, text):
        if self.notes is None:
            write(file=self.file, name=name_of(test), status=status, output=text)
        else:
            self.notes[status].append(text)

    def addSuccess(self, test):
        self.note(test, "passed", "")

    def addError(self, test, err):
        self.note(test, "failed", self._exc_info_to_string(err, test))

    addFailure = addError

    def addSubTest(self, test, subtest, err):
        if err:
            self.note(test, "failed", "%s\n%s" % (subtest._subDescription(), self._exc_info_to_string(err, test)))
        else:
            self.addSuccess(test)

    def addSkip(self, test, reason):
        self.note(test, "skipped", reason)

    def addUnexpectedSuccess(self, test):
        self.note(test, "failed", "the test is marked as an expected failure, but it passed")


def main():
    with open(os.path.join(HERE, "files"), encoding="utf-8") as listing:
        files = listing.read().splitlines()
    sys.path[0] = ROOT
    for file in files:
        try:
            unittest.defaultTestLoader.loadTestsFromModule(load(file)).run(Result(file))
        except unittest.SkipTest as reason:
            write(file=file, status="skipped", output=str(reason))
        except BaseException as error:  # SystemExit too: one file must not end the others
            frames = traceback.format_exception(type(error), error, error.__traceback__)
            write(file=file, status="failed", output="".join(f for f in frames if HERE not in f))
    write(status="end")
    sys.exit(1 if "failed" in STATUSES else 0)  # as python -m unittest does, which the report names


if __name__ == "__main__":
    main()
