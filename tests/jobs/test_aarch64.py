"""Judges here what contrib/test-aarch64 ran on an emulated machine."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from stacks import complete_share, planted, seconds


@pytest.fixture(params=["signed", "unsigned"])
def machine(request):
    if "HPCPROF_AARCH64_RESULTS" not in os.environ:
        pytest.skip("needs an emulated machine; run contrib/test-aarch64")
    return Path(os.environ["HPCPROF_AARCH64_RESULTS"]) / request.param


def outcome(folder, status=0):
    run = SimpleNamespace(**{name: (folder / name).read_text()
                             for name in ("stdout", "stderr", "status")})
    assert int(run.status) == status, run.stdout + run.stderr
    return run


def test_only_one_machine_signs_pointers(machine):
    features = outcome(machine / "cpuinfo").stdout.split()
    assert ("paca" in features) == (machine.name == "signed")


@pytest.mark.parametrize("name", ["rules", "unwinder"])
def test_unit_tests_pass(machine, name):
    outcome(machine / f"unit_{name}")


def test_stacks_are_whole(site, machine):
    truth = planted(outcome(machine / "shapes"))
    folded = site.folded(machine / "shapes")
    for name, spent_s in truth.items():
        assert seconds(folded, "_start", "main", name) == pytest.approx(
            spent_s, rel=0.1, abs=0.1), name
    assert seconds(folded, "first") > 0.3 < seconds(folded, "other")
    assert max(stack.count("recurse") for stack in folded) == 500
    assert complete_share(site.json(machine / "shapes")) > 0.995


def test_sleep_has_its_stacks(site, machine):
    truth = planted(outcome(machine / "sleeper"))
    folded = site.folded(machine / "sleeper")
    for name in ("in_sleep", "in_poll", "in_bare_call", "under_alloca",
                 "in_read", "on_lock"):
        assert seconds(folded, "_start", name, asleep=True) == pytest.approx(
            truth[name], abs=0.15), name
    assert not any("[truncated]" in stack and stack[-1] == "[off-cpu]"
                   for stack in folded)


@pytest.mark.parametrize("habit", ["block_all", "use_sigurg", "tiny_stack",
                                   "mend_faults", "fork_child"])
def test_awkward_programs_run_and_are_sampled(site, machine, habit):
    outcome(machine / habit)
    assert seconds(site.folded(machine / habit), "work", "burn") > 0.05


@pytest.mark.parametrize("way, function", [
    ("segv", "go_wrong"), ("call", "go_wrong"), ("overflow", "descend")])
def test_crashes_have_stacks(site, machine, way, function):
    outcome(machine / way, status=139)
    finding = site.json(machine / way)["findings"][0]
    assert (finding["kind"], finding["function"]) == ("crash", function)


def test_cycles_are_counted_and_sampled(site, machine):
    outcome(machine / "perf")
    cycles = site.json(machine / "perf")["ranks"][0]["counters"]["cycles"]
    assert cycles["status"] == "counted" and cycles["value"] > 1e8
    for words in ([], ["--event", "cycles"]):
        assert seconds(site.folded(machine / "perf", *words), "_start",
                       "copy_much") > 0
