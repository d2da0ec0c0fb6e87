"""-e, sampling without the probe, and life without privileges."""

import re
from pathlib import Path

import pytest

from harness import as_ordinary_user, mpirun

pytestmark = pytest.mark.statistical


@pytest.fixture(scope="module")
def costs(program):
    return program("counters/costs.c")


@pytest.fixture(scope="module")
def static_costs(program):
    return program("counters/costs.c", "-static")


@pytest.fixture(scope="module")
def deny_perf(program):
    return program("counters/deny_perf.c")


@pytest.fixture(scope="module")
def usable(new_site):
    """The events that an ordinary user can sample here."""
    site = new_site()
    listing = site.run(*as_ordinary_user(), site.hpcprof, "list").stdout
    return set(re.findall(r"^  ([\w-]+)(?: +also.*)?$", listing, re.M))


@pytest.fixture
def with_perf(usable):
    if "page-faults" not in usable:
        pytest.skip("perf events are denied here")


def share(stacks, *names):
    """The part of the weight in the stacks that have all these names."""
    inside = sum(weight for stack, weight in stacks.items()
                 if set(names) <= set(stack))
    return inside / sum(stacks.values())


def on_cpu(stacks):
    return {s: weight for s, weight in stacks.items() if s[-1] != "[off-cpu]"}


def warnings(site):
    return [warning["text"] for warning in site.json()["warnings"]]


def test_an_unknown_event_is_one_line_and_runs_nothing(site):
    run = site.run(site.hpcprof, "-e", "cycles,page-fualts", "touch", "ran",
                   status=125)
    assert len(run.stderr.splitlines()) == 1
    assert "did you mean 'page-faults'" in run.stderr
    assert list(site.directory.iterdir()) == []


def test_several_events_are_sampled_in_one_run(site, costs, with_perf):
    site.run(*as_ordinary_user(), site.hpcprof, "-e",
             "{Page-Faults,alignment-faults}", "-e",
             "cpu-clock,minor-faults/period=5000,name=rare/,"
             "minor-faults/period=9999999,name=never/",
             costs, "touch", 40000, "spin", 0.3)
    faults = site.folded("--event", "PAGE-FAULTS")
    count = site.json()["ranks"][0]["counters"]["page-faults"]["value"]
    assert share(faults, "main", "touch_pages") > 0.9
    assert count / 2 < sum(faults.values()) <= count
    assert share(site.folded("--event", "cpu-clock"), "spin") > 0.5
    assert 30000 <= sum(site.folded("--event", "rare").values()) <= 40000
    for event, reason in [("alignment-faults", "never happened"),
                          ("never", "too short")]:
        run = site.run(site.hpcprof, "report", "--view", "functions",
                       "--event", event, status=None)
        assert reason in " ".join((run.stdout + run.stderr).split())


def test_cycles_are_counted_or_cpu_time_stands_in(site, costs, usable):
    site.run(*as_ordinary_user(), site.hpcprof, "-e", "cycles", costs, "spin",
             0.2)
    cycles = site.json()["ranks"][0]["counters"]["cycles"]
    assert share(site.folded("--event", "cycles"), "spin") > 0.7
    if "cycles" in usable:
        assert cycles["value"] > 1e7
    else:
        assert cycles["value"] is None
        assert len(warnings(site)) == 1
        assert "CPU time instead" in warnings(site)[0]


def test_an_event_that_may_only_be_counted_says_so(site, costs, usable):
    if "context-switches" in usable or "page-faults" not in usable:
        pytest.skip("kernel.perf_event_paranoid is not 2")
    site.run(*as_ordinary_user(), site.hpcprof, "-e", "cs", costs, "nap", 20)
    assert site.json()["ranks"][0]["counters"]["cs"]["value"] >= 20
    assert "perf_event_paranoid is 2" in "".join(warnings(site))


@pytest.mark.parametrize("how", ["static", "--no-preload"])
def test_perf_events_stand_in_for_the_probe(site, costs, static_costs, how,
                                            with_perf):
    command = [static_costs] if how == "static" else [how, costs]
    site.run(*as_ordinary_user(), site.hpcprof, *command, "warm", 0.2, "fork",
             0, "spin", 0.4)
    stacks = on_cpu(site.folded())
    assert share(stacks, "main", "warm_up") == pytest.approx(1 / 3, abs=0.12)
    assert share(stacks, "main", "spin") == pytest.approx(2 / 3, abs=0.12)
    rank = site.json()["ranks"][0]
    assert rank["complete_stacks"] >= 0.95 * rank["samples"]


def test_only_the_chosen_ranks_are_sampled(site, costs):
    site.run(*mpirun(2), site.hpcprof, "--sample-ranks", 1, costs, "spin", 0.2)
    first, second = site.json()["ranks"]
    assert not first["samples"] and second["samples"] > 5
    assert first["cpu_s"] >= 0.2


def test_a_seccomp_filter_costs_one_notice(site, program, deny_perf):
    run = site.run(*as_ordinary_user(), deny_perf, *mpirun(2), site.hpcprof,
                   program("counters/barrier.c", mpi="openmpi"))
    report = site.json()
    assert len(warnings(site)) == 1
    assert "no hardware counters" in warnings(site)[0]
    assert len(re.findall("seccomp|paranoid", run.stderr)) == 1
    assert report["job"]["mpi_source"] == "intercepted"
    assert report["ranks"][1]["mpi_s"] > 0.1
    assert share(site.folded("--rank", 0), "main", "spin") > 0
    for rank in report["ranks"]:
        for name in ("task-clock", "page-faults", "context-switches"):
            assert rank["counters"][name]["value"] > 0
        assert rank["counters"]["cpu-migrations"]["value"] is not None
        assert rank["counters"]["cycles"]["value"] is None


def test_a_static_program_without_perf_events_says_why(site, static_costs,
                                                       deny_perf):
    run = site.run(deny_perf, site.hpcprof, static_costs, "spin", 0.1)
    assert re.search("seccomp|paranoid", run.stderr)
    assert site.json()["ranks"][0]["cpu_s"] >= 0.1


def test_little_locked_memory_costs_one_notice(site, costs, with_perf):
    if Path("/proc/sys/kernel/perf_event_mlock_kb").read_text() != "516\n":
        pytest.skip("kernel.perf_event_mlock_kb is not at its default")
    # One unbound rank takes the user's whole allowance.
    job = [*as_ordinary_user(), "sh", "-c", 'ulimit -l 64; exec "$@"', "-",
           *mpirun(2), "--bind-to", "none", site.hpcprof]
    work = [costs, "touch", 20000, "spin", 0.2]
    site.run(*job, *work)
    assert warnings(site) == []
    site.run(*job, "-e", "page-faults", *work, "nap", 200)
    assert ["ulimit -l" in text for text in warnings(site)] == [True]
    assert share(site.folded("--event", "page-faults"), "touch_pages") > 0.8
    for rank in site.json()["ranks"]:
        assert rank["counters"]["page-faults"]["value"] > 20000
        assert share(site.folded("--rank", rank["rank"]), "main", "spin") > 0


def test_list_and_doctor_tell_what_is_denied(site, deny_perf):
    listing = site.run(deny_perf, site.hpcprof, "list").stdout
    assert re.search(r"page-faults +counted, but cannot be sampled", listing)
    assert re.search(r"^  io +per rank", listing, re.M)
    doctor = site.run(deny_perf, site.hpcprof, "doctor").stdout
    assert re.search(r"^ok +Stacks of running threads", doctor, re.M)
    assert re.search(r"^no +Perf events.*\n.*(seccomp|paranoid)", doctor, re.M)
