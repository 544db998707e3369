import json
import pathlib

import pytest
from conftest import functions

import isopass
from isopass.passmanager import PassManager


def record(count: int) -> isopass.Profile:
    manager = PassManager.parse("builtin.module(func.func(canonicalize,cse))")
    manager.add(isopass.span("inside")(lambda op, _: None), name="own", op_name="func.func")
    with isopass.profile() as profile, isopass.span('job "1"'):
        manager.run(functions(count).operation)
    return profile


def test_tables_are_flat_records() -> None:
    profile = record(30)
    assert {row["pass"]: row["runs"] for row in profile["passes"]} == {"canonicalize": 30, "cse": 30, "own": 30}
    cells = (cell for rows in profile.tables.values() for row in rows for cell in row.values())
    assert all(cell is None or isinstance(cell, str | int | float) for cell in cells)
    assert "canonicalize" in str(profile) and "srcdoc=" in profile._repr_html_()


def test_python_spans_nest_with_the_run(tmp_path: pathlib.Path) -> None:
    record(3).save(tmp_path / "trace.json.gz")
    events = json.loads(isopass.Profile.load(tmp_path / "trace.json.gz").trace)
    assert events[0]["args"]["threads"] == 4
    spans = [event for event in events if event["ph"] == "X"]
    (job,) = (span for span in spans if span["name"] == 'job "1"')
    assert all(job["ts"] <= span["ts"] <= job["ts"] + job["dur"] for span in spans)
    assert sum(span["name"] == "inside" for span in spans) == 3


def test_a_comparison_tells_of_more_runs() -> None:
    rows = record(3).compare(record(5))["counts"]
    assert any((row["base"], row["new"]) == (3, 5) for row in rows)


def test_a_gate_on_counts_needs_one_run_a_side() -> None:
    base = record(3)
    assert base.compare(record(5), fail_over=10, metric="counts").regressed
    assert not base.compare(record(3), fail_over=0, metric="counts").regressed


def test_a_profile_is_ready_after_its_block_even_if_that_raised() -> None:
    with pytest.raises(ZeroDivisionError), isopass.profile() as profile:
        with pytest.raises(RuntimeError, match="still being recorded"):
            profile["passes"]
        with isopass.span("doomed"):
            raise ZeroDivisionError
    assert b'"failed":true' in profile.trace
