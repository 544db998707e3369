"""Recording runs, and reading what was recorded."""

from __future__ import annotations

import contextlib
import functools
import gzip
import html
import json
import os
import pathlib
import sys
import threading
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from . import _core

Record = dict[str, Any]
Metric = Literal["work", "cpu", "counts"]

_recordings: list[_core.Recording] = []


@contextlib.contextmanager
def profile(detail: Literal["passes", "rewrites", "all"] = "rewrites") -> Iterator[Profile]:
    """Records all that the process parses, verifies, runs and prints in the block, on any thread.

    `rewrites` adds the totals of each pattern and fold to `passes`, and `all` records every action.
    """
    recording, result = _core.Recording(detail, sys.argv), Profile()
    _recordings.append(recording)
    try:
        yield result
    finally:
        _recordings.remove(recording)
        if finished := recording.finish():
            # The first event gives the thread count, which is known only once the runs have chosen theirs.
            result._trace = finished[0].replace(b'"threads":1', b'"threads":%d' % finished[1], 1)


@contextlib.contextmanager
def span(name: str, *, tag: str = "python") -> Iterator[None]:
    """Shows a block, or a decorated function, in the profiles that are being recorded."""
    recordings, thread, failed = list(_recordings), threading.get_ident(), True
    for recording in recordings:
        recording.begin_span(tag, name)
    try:
        yield
        failed = False
    finally:
        if threading.get_ident() == thread:
            for recording in recordings:
                recording.end_span(failed)


def compare(
    base: Iterable[Profile], new: Iterable[Profile], *, fail_over: float | None = None, metric: Metric = "work"
) -> Comparison:
    """Compares two sets of runs of one workload. Five a side separate most changes from noise.

    A slowdown is a regression if it is more than noise and over `fail_over` percent. `metric` says of what:
    the threads' work, their CPU time, or the exact counts of ops, rewrites and runs.
    """
    return Comparison(*_core.compare([run.trace for run in base], [run.trace for run in new], fail_over, metric))


class Report:
    """Findings and tables, as `docs/report-format.md` lists them. `str` gives the first rows as text."""

    def __init__(self, rendered: tuple[str, str]) -> None:
        content, self._text = json.loads(rendered[0]), rendered[1]
        self.findings: list[Record] = content["findings"]
        self.tables: dict[str, list[Record]] = content["tables"]
        self.warnings: list[str] = content["warnings"]

    def __getitem__(self, table: str) -> list[Record]:
        """The rows of a table, which `pandas.DataFrame` and `polars.DataFrame` take as they are."""
        if table not in self.tables:
            raise KeyError(f"there is no table '{table}', only {', '.join(self.tables)}")
        return self.tables[table]

    def __str__(self) -> str:
        return self._text


class Comparison(Report):
    def __init__(self, rendered: tuple[str, str], regressed: bool) -> None:
        super().__init__(rendered)
        self.regressed = regressed


class Profile:
    """A recorded trace. It is ready once its `with` block has ended."""

    def __init__(self, trace: bytes | None = None) -> None:
        self._trace = trace

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Profile:
        """Reads a trace of isopass or of another tool, or a report of `--mlir-timing`."""
        data = pathlib.Path(path).read_bytes()
        return Profile(gzip.decompress(data) if os.fspath(path).endswith(".gz") else data)

    @property
    def trace(self) -> bytes:
        """The trace, as Chrome Trace Event JSON."""
        if self._trace is None:
            raise RuntimeError("the profile is still being recorded, or belongs to the parent of this process")
        return self._trace

    @functools.cached_property
    def report(self) -> Report:
        return Report(_core.report(self.trace))

    @property
    def tables(self) -> dict[str, list[Record]]:
        return self.report.tables

    @property
    def findings(self) -> list[Record]:
        return self.report.findings

    def __getitem__(self, table: str) -> list[Record]:
        return self.report[table]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the trace, with gzip if the name ends in `.gz`."""
        data = gzip.compress(self.trace, compresslevel=1) if os.fspath(path).endswith(".gz") else self.trace
        pathlib.Path(path).write_bytes(data)

    def compare(self, new: Profile, *, fail_over: float | None = None, metric: Metric = "work") -> Comparison:
        """What changed from this run to `new`."""
        return compare([self], [new], fail_over=fail_over, metric=metric)

    def html(self) -> str:
        """One page with the timeline, the flame graph and the tables. It loads nothing from the network."""
        return _core.page(self.trace)

    def _repr_html_(self) -> str:
        style = "width:100%;height:720px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html())}"></iframe>'

    def __str__(self) -> str:
        return str(self.report)
