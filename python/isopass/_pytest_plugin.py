"""The pytest fixture `isopass_baseline`, which fails a test whose compiles do more work than they used to."""

from __future__ import annotations

import pathlib
import re
from collections.abc import Generator

import pytest

FIXTURE = "isopass_baseline"
UPDATE = "--isopass-update-baselines"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(UPDATE, action="store_true", help=f"store the profile of each test that uses {FIXTURE}")


class Baseline:
    """Where a test's profile is stored, and by how many percent a count may grow. The test may change both."""

    def __init__(self, path: pathlib.Path) -> None:
        self.path = path
        self.fail_over = 0.0


@pytest.fixture
def isopass_baseline(request: pytest.FixtureRequest) -> Baseline:
    """Profiles the test, and fails it if an exact count of ops, rewrites or runs is above the stored one."""
    name = re.sub(r"[^\w.-]", lambda odd: f"%{ord(odd[0]):02X}", request.node.nodeid.partition("::")[2])
    return Baseline(request.path.parent / "baselines" / request.path.stem / f"{name}.json.gz")


# A fixture's own teardown could only report an error, and would also record other fixtures' work.
@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    baseline = getattr(item, "funcargs", {}).get(FIXTURE)
    if baseline is None:
        return (yield)
    # Every pytest run beside this package loads the plug-in, and should not pay for these.
    from ._profiling import Profile, profile

    with profile() as new:
        yield
    if item.config.getoption(UPDATE):
        baseline.path.parent.mkdir(parents=True, exist_ok=True)
        new.save(baseline.path)
    elif not baseline.path.exists():
        pytest.fail(f"there is no baseline {baseline.path}; {UPDATE} stores one", pytrace=False)
    else:
        comparison = Profile.load(baseline.path).compare(new, fail_over=baseline.fail_over, metric="counts")
        if comparison.regressed:
            pytest.fail(f"counts are above those in {baseline.path}; {UPDATE} accepts them\n\n{comparison}", False)
    return None
