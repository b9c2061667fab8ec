"""Runs tests with pytest or unittest, and writes a line of JSON for each.

The arguments are FRAMEWORK REPORT FILE... -- TEST... With no TEST, every test runs.
"""

from __future__ import annotations

import importlib.util
import json
import os
import sys
import time
import traceback
import unittest
from collections.abc import Iterator
from typing import Any

FOLDER = os.getcwd()
MAX_TEXT = 8000
NO_PYTEST = (
    f"pytest is not installed for {sys.executable}: install it with "
    "`python3 -m pip install pytest` in a virtual environment, or on Debian or Ubuntu "
    "with `apt install python3-pytest`"
)


class Report:
    def __init__(self, path: str) -> None:
        self.descriptor = os.open(path, os.O_WRONLY | os.O_APPEND)
        os.unlink(path)
        # Tests may replace any of these with a mock.
        self.write, self.encode, self.get_pid = os.write, json.dumps, os.getpid
        self.clocks = (time.process_time, time.monotonic)
        self.pid = os.getpid()
        self.start()

    def start(self) -> None:
        self.started = [clock() for clock in self.clocks]

    def send(self, **event: object) -> None:
        # A child that the code under test has forked must not report too.
        if self.get_pid() == self.pid:
            self.write(self.descriptor, self.encode(event).encode() + b"\n")

    def result(self, name: str, **fields: object) -> None:
        cpu, wall = (
            1000 * (now() - then) for now, then in zip(self.clocks, self.started)
        )
        self.send(result={"name": name, "cpu_ms": cpu, "wall_ms": wall, **fields})


def text(value: object) -> str:
    return str(value)[:MAX_TEXT].encode("utf-8", "backslashreplace").decode()


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def first_line(doc: str | None) -> str | None:
    lines = (doc or "").strip().splitlines()
    return text(lines[0]) if lines else None


def describe(error: BaseException, is_assertion: bool) -> dict[str, object]:
    """The fields of a result. Only the frames in the working folder are kept."""
    places = [
        (it.filename, it.lineno) for it in traceback.extract_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    names = (
        (os.path.relpath(os.path.join(FOLDER, file), FOLDER), line)
        for file, line in places
    )
    frames = [
        (text(name), line) for name, line in names if line and not name.startswith(".")
    ]
    try:
        message = str(error).replace(FOLDER + "/", "")
    except Exception:  # noqa: BLE001 - a student may define __str__.
        message = ""
    if "reading from stdin while output is captured" in message:
        # pytest's own advice is a flag that students cannot give.
        error, message = EOFError(), "EOF when reading a line"
    if not (is_assertion and message):
        message = f"{type(error).__name__}: {message}".rstrip(": ")
    return {
        "status": "failed" if is_assertion else "error",
        "message": text(message),
        "frames": frames if len(frames) <= 40 else frames[:20] + frames[-20:],
    }


class PytestPlugin:
    def __init__(self, report: Report, wanted: set[str], assertions: Any) -> None:
        self.report, self.wanted, self.assertions = report, wanted, assertions
        self.fields: dict[str, object] = {}
        self.titles: dict[str, str | None] = {}

    @staticmethod
    def name(node_id: str) -> str:
        base, bracket, parameters = node_id.partition("[")
        path, *parts = base.split("::")
        return "/".join([stem(path), *parts]) + bracket + parameters

    def pytest_collectstart(self, collector: Any) -> None:
        if collector.nodeid.endswith(".py"):
            self.report.send(importing=self.name(collector.nodeid) + "/")

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        self.report.send(importing=None)
        items[:] = [
            it for it in items if not self.wanted or self.name(it.nodeid) in self.wanted
        ]
        for item in items:
            function = getattr(item, "function", None)
            self.titles[item.nodeid] = first_line(
                function.__doc__ if function else None
            )

    def pytest_runtest_logstart(self) -> None:
        self.fields = {}
        self.report.start()

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        error = call.excinfo.value
        if report.when == "collect":
            self.report.start()
            fields = describe(error.__cause__ or error, False)
            self.report.result(self.name(report.nodeid) + "/", **fields)
        elif "frames" not in self.fields:
            self.fields.update(describe(error, isinstance(error, self.assertions)))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not report.passed and "status" not in self.fields:
            self.fields["status"] = "skipped" if report.skipped else "failed"
        self.fields["printed"] = text(report.capstdout)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.report.result(
            self.name(nodeid), title=self.titles.get(nodeid), **self.fields
        )


def run_pytest(report: Report, files: list[str], wanted: set[str]) -> bool:
    try:
        pytest = importlib.import_module("pytest")
    except ImportError:
        report.send(broken=NO_PYTEST)
        return False
    # Only now, so that no student's module stands in for a part of pytest.
    sys.path.insert(0, FOLDER)
    plugin = PytestPlugin(report, wanted, (AssertionError, pytest.fail.Exception))
    flags = [
        "-c",
        os.devnull,
        "--rootdir=.",
        "--confcutdir=.",
        "-p",
        "no:cacheprovider",
    ]
    flags += ["--continue-on-collection-errors", "--tb=no", "-qq", "-rN"]
    # The other statuses mean that it was interrupted, or could not start.
    return pytest.main([*flags, *files], plugins=[plugin]) in (0, 1, 5)


class UnittestResult(unittest.TestResult):
    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report
        self.fields: dict[str, object] | None = None

    @staticmethod
    def name(test: unittest.TestCase) -> str:
        return test.id().replace(".", "/")

    def startTest(self, test: unittest.TestCase) -> None:
        self.fields = {}
        self.report.start()

    def stopTest(self, test: unittest.TestCase) -> None:
        title = first_line(test.shortDescription())
        self.report.result(self.name(test), title=title, **(self.fields or {}))
        self.fields = None

    def note(self, test: unittest.TestCase, fields: dict[str, object]) -> None:
        if self.fields is None:
            # Outside a test, the id is like "setUpClass (module.Class)".
            owner = test.id().partition("(")[2].rstrip(")")
            self.report.result(owner.replace(".", "/") + "/", **fields)
        elif not self.fields:
            self.fields = fields

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.note(test, describe(err[1], False))

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.note(test, describe(err[1], True))

    def addSubTest(self, test: unittest.TestCase, subtest: Any, err: Any) -> None:
        if err:
            self.note(test, describe(err[1], isinstance(err[1], AssertionError)))

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.note(test, {"status": "skipped", "message": text(reason)})

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.note(test, {"status": "skipped"})

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, {"status": "failed"})


def each_test(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for item in suite:
        yield from each_test(item) if isinstance(item, unittest.TestSuite) else [item]


def run_unittest(report: Report, files: list[str], wanted: set[str]) -> bool:
    sys.path.insert(0, FOLDER)
    for path in files:
        sys.path.append(os.path.join(FOLDER, os.path.dirname(path)))
        spec = importlib.util.spec_from_file_location(
            stem(path), os.path.join(FOLDER, path)
        )
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        report.send(importing=spec.name + "/")
        try:
            spec.loader.exec_module(module)
        except BaseException as error:  # noqa: BLE001 - sys.exit() counts too.
            report.start()
            report.result(spec.name + "/", **describe(error, False))
            continue
        finally:
            report.send(importing=None)
        tests = each_test(unittest.defaultTestLoader.loadTestsFromModule(module))
        picked = [it for it in tests if not wanted or UnittestResult.name(it) in wanted]
        unittest.TestSuite(picked).run(UnittestResult(report))
    return True


def main() -> None:
    framework, path, *rest = sys.argv[1:]
    del sys.argv[1:]
    files, wanted = rest[: rest.index("--")], set(rest[rest.index("--") + 1 :])
    # A file with no wanted test is not even imported.
    stems = {name.partition("/")[0] for name in wanted}
    files = [file for file in files if not wanted or stem(file) in stems]
    report = Report(path)
    run = run_pytest if framework == "pytest" else run_unittest
    report.send(done=run(report, files, wanted))
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream and not stream.closed:
            stream.flush()
    # A thread that a test has left running must not keep the process alive.
    os._exit(0)


main()
