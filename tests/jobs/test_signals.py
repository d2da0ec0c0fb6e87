"""Each signal reaches the application as often as it would without hpcprof."""

import os
import signal
import time
from pathlib import Path

import pytest

from harness import mpirun
from launching import processes_in, read_line, send, until

SIGNALS = [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1, signal.SIGRTMIN]


def to_process(job, site, number):
    os.kill(job.pid, number)


def to_group(job, site, number):
    os.killpg(job.pid, number)


def to_each_process(job, site, number):
    send(processes_in(site.directory), number)


def start_counter(site, program, *arguments, env=None):
    job = site.start(site.hpcprof, "-q", program("launch/signals.c"),
                     *arguments, env=env)
    return job, int(read_line(job).split()[1])


def has_pending(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return "ShdPnd:\t" + "0" * 16 not in status and "(stopped)" not in status


def check_each_arrives_once(site, job, deliveries):
    for deliver in deliveries:
        for number in SIGNALS:
            deliver(job, site, number)
            assert int(read_line(job)) == number
        time.sleep(0.01)
        # Two of a kind that are pending together count as one, in any process.
        until(lambda: not any(map(has_pending, [
            job.pid, *processes_in(site.directory, "signal-witness")])))
    # Signals are passed on in order, so any second copy comes before this.
    os.kill(job.pid, signal.SIGUSR2)
    assert job.communicate(timeout=20)[0] == ""
    assert job.returncode == 0


def test_to_the_process_or_its_group(site, program):
    job, _ = start_counter(site, program)
    check_each_arrives_once(site, job, [to_process, to_group] * 2)


def test_to_each_process_as_slurm_does(site, program):
    job, _ = start_counter(site, program, env={"SLURM_JOB_ID": "1"})
    check_each_arrives_once(site, job, [to_each_process, to_process])


def test_to_an_application_that_has_left_the_group(site, program):
    job, _ = start_counter(site, program, "alone")
    check_each_arrives_once(site, job, [to_group, to_process])


def test_a_burst_of_queued_signals(site, program):
    job, _ = start_counter(site, program)
    for _ in range(20):
        os.kill(job.pid, signal.SIGRTMIN)
        os.killpg(job.pid, signal.SIGRTMIN)
    for _ in range(40):
        assert int(read_line(job)) == signal.SIGRTMIN
    check_each_arrives_once(site, job, [])


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_after_the_witness_is_hit(site, program, how):
    job, _ = start_counter(site, program)
    witness = until(lambda: processes_in(site.directory, "signal-witness"))
    send(witness, how)
    if how == signal.SIGKILL:
        until(lambda: processes_in(site.directory, "signal-witness")
              not in ([], witness))
    check_each_arrives_once(site, job, [to_group, to_process])


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_forwarded_by_mpirun(site, program, mpi):
    job = site.start(*mpirun(2, mpi), site.hpcprof, "-q",
                     program("launch/signals.c"))
    ranks = [int(read_line(job).split()[1]) for _ in range(2)]
    os.kill(job.pid, signal.SIGUSR1)
    assert [int(read_line(job)) for _ in ranks] == [signal.SIGUSR1] * 2
    time.sleep(0.3)
    send(ranks, signal.SIGUSR2)
    assert job.communicate(timeout=20)[0] == ""


def test_ctrl_z_stops_the_job_as_its_shell_sees_it(site, program):
    job, _ = start_counter(site, program)
    os.killpg(job.pid, signal.SIGTSTP)
    stop = until(
        lambda: os.waitid(os.P_PID, job.pid, os.WSTOPPED | os.WNOHANG))
    assert stop.si_status == signal.SIGTSTP
    os.killpg(job.pid, signal.SIGCONT)
    check_each_arrives_once(site, job, [to_group])


def test_killing_the_launcher_leaves_no_process(site, program):
    job, _ = start_counter(site, program)
    until(site.results)
    job.kill()
    until(lambda: not processes_in(site.directory))
    assert site.json()["job"]["state"] == "interrupted"
