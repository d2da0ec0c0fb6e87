"""The job finishes unharmed whatever happens to hpcprof's own parts."""

import os
import signal
import subprocess
import time

import pytest

from harness import mpirun, need
from launching import codes, processes_in, read_line, send, summaries, until

WAITER = ["sh", "-c",
          "echo ready; until [ -e go ]; do sleep 0.05; done; echo done"]


def start_waiters(site, *options):
    job = site.start(*mpirun(2, "mpich"), site.hpcprof, *options, *WAITER)
    assert [read_line(job), read_line(job)] == ["ready"] * 2
    until(lambda: list(site.directory.glob("hpcprof-*/*.journal")))
    return job


def finish_waiters(site, job):
    (site.directory / "go").touch()
    out, err = job.communicate(timeout=40)
    assert (job.returncode, out) == (0, "done\n" * 2)
    until(lambda: not processes_in(site.directory), timeout=2)
    return err


@pytest.mark.parametrize("part, how, code", [
    ("agent", signal.SIGSEGV, "agent_lost"),
    ("agent", signal.SIGKILL, "agent_lost"),
    ("agent", signal.SIGSTOP, None),
    ("leader", signal.SIGKILL, "leader_lost"),
    ("leader", signal.SIGSTOP, "leader_lost"),
])
def test_a_part_is_killed_or_stopped(site, part, how, code):
    job = start_waiters(site)
    parts = until(lambda: processes_in(site.directory, "hpcprof-" + part))
    send(parts[:1], how)
    assert summaries(finish_waiters(site, job)) == 1
    report = site.json()
    assert (report["job"]["state"], len(report["ranks"])) == ("finished", 2)
    assert code is None or code in codes(report)
    assert len(os.listdir(site.results()[0])) == 3


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_the_merger_is_killed_or_stopped(site, program, how):
    strike = program("launch/bad_merger.c", "-shared", "-fPIC")
    result = site.run(*mpirun(2, "mpich"), site.hpcprof, "--deadline", "2",
                      "echo", "done", timeout=10,
                      env={"LD_PRELOAD": strike, "BAD_MERGER": str(int(how))})
    assert result.stdout == "done\n" * 2
    [line] = result.stderr.splitlines()
    assert line.endswith(f"hpcprof report {site.results()[0]}")
    assert len(site.json()["ranks"]) == 2
    assert not processes_in(site.directory)


@pytest.mark.parametrize("fault, cause", [
    ("full", "No space left"), ("hung", "hangs")])
def test_the_journal_cannot_be_written(site, program, fault, cause):
    disk = program("launch/bad_disk.c", "-shared", "-fPIC", "-ldl")
    result = site.run(*mpirun(2, "mpich"), site.hpcprof, "--deadline", "3",
                      "echo", "done", timeout=10,
                      env={"LD_PRELOAD": disk, "BAD_DISK": fault})
    assert result.stdout == "done\n" * 2
    assert summaries(result.stderr) == 1 and "2 ranks" in result.stderr
    assert cause in " ".join(result.stderr.split())
    until(lambda: not processes_in(site.directory), timeout=2)


def test_a_really_full_disk(site):
    private = [need("unshare"), "--mount"]
    if subprocess.run([*private, "true"]).returncode != 0:
        pytest.skip("a mount namespace cannot be made here")
    result = site.run(
        *private, "sh", "-c", 'mkdir d; mount -t tmpfs -o size=4k none d; '
        'echo > d/filler; exec "$@"', "sh",
        *mpirun(2, "mpich"), site.hpcprof, "-o", "d", "echo", "done")
    assert result.stdout == "done\n" * 2
    assert summaries(result.stderr) == 1 and "not stored" in result.stderr


def test_only_some_ranks_are_wrapped(site, program):
    fate = [program("launch/fate.c", mpi="openmpi"), "finish", "0.2"]
    launch = mpirun(2)
    launch[2] = "1"
    result = site.run(*launch, *fate, ":", "-n", "1", site.hpcprof, *fate)
    assert summaries(result.stderr) == 1
    report = site.json()
    assert report["job"]["missing_ranks"] == [0]
    assert "ranks_not_seen" in codes(report)


def test_ranks_that_end_far_apart(site):
    """The first is not held, and the last outlasts its deadline."""
    job = site.start(
        *mpirun(2, "mpich"), "sh", "-c",
        '"$0" --deadline 2 sleep $((3 * PMI_RANK)); echo $PMI_RANK',
        site.hpcprof)
    assert read_line(job) == "0"
    report = until(lambda: (seen := site.json())["job"]["missing_ranks"] == []
                   and seen)
    assert report["job"]["state"] == "running"
    assert summaries(job.communicate(timeout=20)[1]) == 1
    first, last = site.json()["ranks"]
    assert first["wall_s"] < 1 and last["wall_s"] >= 3


def launch_many(site, count):
    shared_before = set(os.listdir("/dev/shm"))
    for i in range(count):
        result = site.run(*mpirun(4, ["mpich", "openmpi"][i % 2]),
                          site.hpcprof, "true", timeout=20)
        assert summaries(result.stderr) == 1, result.stderr
        assert "4 ranks" in result.stderr and "finished" in result.stderr
        assert "left no data" not in result.stderr
        assert not processes_in(site.directory)
    assert len(os.listdir(site.directory)) == len(site.results()) == count
    assert all(len(os.listdir(made)) == 3 for made in site.results())
    assert not [name for name in set(os.listdir("/dev/shm")) - shared_before
                if "hpcprof" in name]


def test_short_launches_in_a_row(site):
    launch_many(site, 6)


@pytest.mark.long
def test_200_short_launches_in_a_row(site):
    launch_many(site, 200)


@pytest.mark.long
def test_a_kill_late_in_a_run_loses_under_a_tenth(site):
    job = start_waiters(site)
    began = time.monotonic()
    for _ in range(10):
        time.sleep(4.3)
        age = time.monotonic() - began
        assert site.json()["job"]["wall_s"] > age - max(2, age / 10)
    finish_waiters(site, job)
