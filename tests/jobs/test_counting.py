"""What --stat counts, against perf stat and against planted costs."""

import os
import time

import pytest

from harness import as_ordinary_user, need

pytestmark = pytest.mark.statistical

USERS = pytest.mark.parametrize("user", ["as invoked", "ordinary"])


def words_for(user):
    return as_ordinary_user() if user == "ordinary" else []


@pytest.fixture(scope="module")
def costs(program):
    return program("counters/costs.c")


def counts(site):
    counters = site.json()["ranks"][0]["counters"]
    return {name: counter["value"] for name, counter in counters.items()}


@USERS
@pytest.mark.parametrize(
    "source", ["perf", pytest.param("accounts", marks=pytest.mark.long)])
def test_stat_agrees_with_perf_stat_children_included(site, program, costs,
                                                      user, source):
    """Both tools watch one run, so that the machine's noise cancels."""
    deny = [program("counters/deny_perf.c")] if source == "accounts" else []
    script = (f"{costs} spin 0.3 touch 30000 & "
              f"{costs} fork 0 touch 30000 spin 0.5; wait")
    perf = [*words_for(user), need("perf"), "stat", "-x,", "-e",
            "task-clock,page-faults"]
    if site.run(*perf, "true", status=None).returncode != 0:
        pytest.skip("perf stat does not work here")
    os.mkfifo(site.directory / "gate")
    (site.directory / "gate").chmod(0o666)
    # perf attaches to the waiting shell, and so leaves hpcprof itself out.
    job = site.start(*words_for(user), *deny, site.hpcprof, "--stat", "sh",
                     "-c", f"echo $$; read go < gate; {script}; echo done")
    pid = job.stdout.readline().strip()
    watch = site.run(*perf, "-p", pid, "--", "sh", "-c",
                     f"echo > gate; while [ -d /proc/{pid} ]; do sleep .05; "
                     "done")
    assert job.wait(timeout=30) == 0
    theirs = {row[2].split(":")[0]: float(row[0]) for row in
              (line.split(",") for line in watch.stderr.splitlines())}
    ours = counts(site)
    print("hpcprof", ours, "perf", theirs)
    assert ours["page-faults"] == pytest.approx(theirs["page-faults"], 0.02)
    assert ours["task-clock"] / 1e6 == pytest.approx(theirs["task-clock"],
                                                     0.02)


@USERS
def test_planted_costs_are_counted(site, costs, user):
    pages = 10000
    run = site.run(*words_for(user), site.hpcprof, "--stat", costs, "nap", 100,
                   "hop", 50, "touch", pages, "write", 500, "spin", 0.1)
    report = site.json()
    rank, ours = report["ranks"][0], counts(site)
    assert rank["cpu_s"] == pytest.approx(float(run.stdout), abs=0.015)
    assert 0 < rank["peak_rss_bytes"] - pages * os.sysconf("SC_PAGESIZE") < 9e6
    assert pages <= ours["page-faults"] < pages + 1000
    assert ours["context-switches"] >= 100
    if len(os.sched_getaffinity(0)) > 1:
        assert ours["cpu-migrations"] >= 49
    assert 500 <= ours["io.write-calls"] < 510
    assert 500_000 <= ours["io.write-bytes"] < 501_000
    assert report["warnings"] == []


def test_a_running_job_counts_its_running_child(site, costs):
    site.start(site.hpcprof, "--stat", costs, "fork", 0, "spin", 0.2, "nap",
               30000)
    deadline = time.monotonic() + 20
    cpu_s = 0
    while cpu_s < 0.2:
        assert time.monotonic() < deadline
        time.sleep(0.3)
        if any(site.directory.glob("hpcprof-*/*.journal")):
            cpu_s = sum(rank["cpu_s"] or 0 for rank in site.json()["ranks"])
    assert site.json()["job"]["state"] == "running"


def test_delay_leaves_the_start_out(site, costs):
    began = time.monotonic()
    job = site.start(site.hpcprof, "--delay", 1, "sh", "-c",
                     f"{costs} touch 5000 write 100 warm 0.04 & sleep 1.3; "
                     f"wait; {costs} spin 0.15")
    assert float(job.stdout.readline()) >= 0.04
    if time.monotonic() - began > 0.95:
        pytest.skip("this machine is too busy to start within the delay")
    assert job.wait(timeout=30) == 0
    ours = counts(site)
    assert ours["page-faults"] < 2500
    assert ours["io.write-calls"] < 50
    functions = {name for stack in site.folded() for name in stack}
    assert "spin" in functions and "warm_up" not in functions


def test_a_run_that_ends_within_the_delay_is_not_a_zero(site):
    run = site.run(site.hpcprof, "--stat", "--delay", 30, "true")
    assert "before --delay" in " ".join(run.stderr.split())
    assert counts(site)["task-clock"] is None


def test_a_wrapper_scripts_binding_is_not_the_ranks(site, costs):
    cpu = max(os.sched_getaffinity(0))
    site.run(site.hpcprof, "--stat", "sh", "-c",
             f"{need('taskset')} -c {cpu} {costs} spin 0.2; true")
    assert site.json()["ranks"][0]["cpus"] == str(cpu)
