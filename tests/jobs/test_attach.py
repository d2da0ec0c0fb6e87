"""-p and -a: measuring what hpcprof did not start."""

import os
import re
import signal
import subprocess
import time

import pytest

from harness import as_ordinary_user, mpirun

pytestmark = pytest.mark.statistical


@pytest.fixture(scope="module")
def costs(program):
    return program("counters/costs.c")


def require(site, ability, user=()):
    doctor = site.run(*user, site.hpcprof, "doctor").stdout
    refusal = re.search(f"^no +{ability}.*\n +(.*)", doctor, re.M)
    if refusal:
        pytest.skip(refusal[1])


def await_true(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_journal(site):
    return any(site.directory.glob("hpcprof-*/*.journal"))


def functions(site, *words):
    return {name for stack in site.folded(*words) for name in stack}


def test_a_huge_process_is_sampled_and_left_as_it_was(site, program):
    user = as_ordinary_user()
    require(site, "Perf events, for", user)
    huge = site.start(*user, program("counters/huge.c"), stdin=subprocess.PIPE)
    print("ready", file=huge.stdin, flush=True)
    if huge.stdout.readline() != "ready\n":
        pytest.skip("400 GB or 60,000 mappings are not to be had here")
    site.run(*user, site.hpcprof, "-p", huge.pid, "--duration", 1.5)
    assert huge.communicate("still there\n")[0] == "still there\n"
    assert huge.returncode == 0
    report = site.json()
    assert report["job"]["state"] == "finished"
    assert 1.5 <= report["job"]["wall_s"] < 5
    assert any(stack[-2:] == ("work_steadily", "crunch")
               for stack in site.folded())


def test_ctrl_c_keeps_the_data_of_several_processes(site, costs):
    require(site, "Perf events, for")
    busy = site.start(costs, "touch", 20000, "spin", 60)
    idle = site.start(costs, "nap", 60000)
    watcher = site.start(site.hpcprof, "-p", f"{busy.pid},{idle.pid}")
    await_true(lambda: has_journal(site))
    watcher.send_signal(signal.SIGINT)
    assert watcher.wait(timeout=10) == 0
    assert busy.poll() is None
    first, second = site.json()["ranks"]
    assert first["label"] == f"costs pid {busy.pid}"
    # The counters and the wall clock are not read in the same instant.
    assert first["wall_s"] + 0.01 > first["cpu_s"] > second["cpu_s"]
    assert second["counters"]["context-switches"]["value"] > 20
    assert "spin" in functions(site, "--rank", 0)
    assert "nap" in functions(site, "--rank", 1)


def test_a_wrapper_scripts_running_child_is_included(site, costs):
    require(site, "Perf events, for")
    script = site.start("sh", "-c", f"{costs} spin 60 & echo started; wait")
    assert script.stdout.readline() == "started\n"
    site.run(site.hpcprof, "-p", script.pid, "--duration", 0.7)
    rank = site.json()["ranks"][0]
    assert 0.02 < rank["cpu_s"] < rank["wall_s"] + 0.05
    assert "spin" in functions(site)


def test_attaching_ends_with_the_process_or_the_command(site, costs):
    brief = site.start(costs, "spin", 0.6)
    site.run(site.hpcprof, "-p", brief.pid, timeout=20)
    assert 0 < site.json()["ranks"][0]["cpu_s"] < 0.7
    idle = site.start("sleep", 60)
    site.run(site.hpcprof, "-p", idle.pid, "--", "sh", "-c",
             "sleep 0.2; exit 3", status=3)
    assert site.json()["job"]["command"] == ["sleep", "60"]


@pytest.mark.parametrize("words, complaint", [
    (["-p", "2147483647"], "no process 2147483647"),
    (["-p", "init"], "process ids"),
    (["-p", "1", "-a"], "exclude each other"),
    (["-a", "-e", "cylces"], "did you mean 'cycles'"),
])
def test_bad_usage_is_one_line(site, words, complaint):
    run = site.run(site.hpcprof, *words, status=125)
    assert complaint in run.stderr and len(run.stderr.splitlines()) == 1
    assert site.results() == []


def test_another_users_process_is_refused(site):
    if not as_ordinary_user():
        pytest.skip("it takes root to have two users")
    idle = site.start("sleep", 60)
    run = site.run(*as_ordinary_user(), site.hpcprof, "-p", idle.pid,
                   status=125)
    assert "another user's" in run.stderr


def test_the_whole_node_without_permission_says_what_it_takes(site, program):
    run = site.run(program("counters/deny_perf.c"), site.hpcprof, "-a",
                   status=125)
    assert "CAP_PERFMON" in run.stderr


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_the_whole_node_groups_ranks_and_survives_a_kill(site, program, costs,
                                                         mpi):
    require(site, "The whole node")
    barrier = site.directory / f"{mpi}{os.getpid()}"
    barrier.symlink_to(program("counters/barrier.c", mpi=mpi))
    job = site.start(*mpirun(2, mpi), "sh", "-c", f"{barrier} forever; true")
    assert job.stdout.readline() == "started\n"
    watcher = site.start(site.hpcprof, "-a", "-F", 500)
    other = site.start(costs, "spin", 60)
    await_true(lambda: has_journal(site))
    await_true(lambda: site.json()["job"]["wall_s"] > 1)
    watcher.kill()
    watcher.wait()
    rows = site.json()["ranks"]
    ranks = [row for row in rows if row["label"].startswith(barrier.name)]
    assert len(ranks) == 2, [row["label"] for row in ranks]
    worker, waiter = ranks
    assert worker["label"].endswith("rank 0")
    assert waiter["label"] == worker["label"][:-1] + "1"
    assert waiter["mpi_s"] > 0.5 * waiter["cpu_s"]
    assert (worker["mpi_s"] or 0) < 0.3 * worker["cpu_s"]
    mine, = (row for row in rows if row["label"] == f"costs pid {other.pid}")
    assert "spin" in functions(site, "--rank", mine["rank"])


@pytest.mark.long
def test_the_whole_nodes_result_is_bounded(site, costs):
    require(site, "The whole node")
    site.run(site.hpcprof, "-a", "-F", 1000, "--", "sh", "-c",
             f"for i in $(seq 1500); do {costs} spin 0.003; done")
    labels = [row["label"] for row in site.json()["ranks"]]
    assert "costs (several)" in labels and len(labels) < 520
