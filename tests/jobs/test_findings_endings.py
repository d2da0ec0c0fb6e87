"""What the findings say of jobs that crash, are killed or hang."""

import signal
import time

import pytest

from harness import TESTS, mpirun

MPIS = ["mpich", pytest.param("openmpi", marks=pytest.mark.long)]


def line_of(comment):
    lines = (TESTS / "programs/findings/fail.c").read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if comment in line)


def command(site, program, how, mpi, ranks=2):
    return [*mpirun(ranks, mpi), site.hpcprof,
            program("findings/fail.c", mpi=mpi), how]


def fail(site, program, how, mpi):
    """The report and its first finding, which must blame the last rank."""
    run = site.run(*command(site, program, how, mpi), status=None)
    assert run.returncode != 0
    report = site.json()
    finding = report["findings"][0]
    assert (finding["kind"], finding["ranks"]) == ("crash", [1]), finding
    return report, finding


def await_hang(site):
    """The hang finding of the running job, as soon as there is one."""
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        time.sleep(0.5)
        if not any(site.directory.glob("hpcprof-*/*.journal")):
            continue
        report = site.json()
        if any(f["kind"] == "hang" for f in report["findings"]):
            assert report["job"]["state"] == "running"
            return report["findings"][0]
    pytest.fail(f"no hang was found:\n{site.report()}")


@pytest.mark.parametrize("mpi", ["mpich", "openmpi"])
def test_a_segfault_has_its_rank_function_and_line(site, program, mpi):
    report, finding = fail(site, program, "segv", mpi)
    assert finding["function"] == "write_nowhere"
    assert "main" in finding["stack"]
    assert f"fail.c:{line_of('the crash')}" in finding["text"]
    assert report["job"]["end_reason"] == "rank 1 crashed with SIGSEGV"


@pytest.mark.parametrize("mpi", MPIS)
def test_a_stack_overflow_is_named(site, program, mpi):
    _, finding = fail(site, program, "overflow", mpi)
    assert finding["function"] == "recurse"
    assert "stack overflow" in finding["text"]


@pytest.mark.parametrize("mpi", MPIS)
def test_an_abort_has_its_code_and_caller(site, program, mpi):
    _, finding = fail(site, program, "abort", mpi)
    assert finding["function"] == "give_up"
    assert "MPI_Abort with code 7" in finding["text"]
    assert f"fail.c:{line_of('the abort')}" in finding["text"]


@pytest.mark.parametrize("mpi", MPIS)
def test_an_exit_without_finalize_is_a_crash(site, program, mpi):
    _, finding = fail(site, program, "exit", mpi)
    assert "status 3 without calling MPI_Finalize" in finding["text"]


@pytest.mark.parametrize("mpi", MPIS)
def test_a_killed_rank_is_told_from_those_killed_after(site, program, mpi):
    _, finding = fail(site, program, "kill", mpi)
    assert "SIGKILL" in finding["text"]
    # Its last sample may have fallen in a helper that is inlined there.
    assert "get_killed" in finding["stack"]
    assert finding["function"] in ("get_killed", "clock_read_ns")


@pytest.mark.parametrize("mpi", MPIS)
def test_a_running_job_names_the_rank_that_never_came(site, program, mpi):
    site.start(*command(site, program, "absent", mpi))
    finding = await_hang(site)
    assert (finding["ranks"], finding["function"]) == ([1], "never_return")
    assert "MPI_Barrier" in finding["text"]


@pytest.mark.parametrize("mpi", MPIS)
def test_a_deadlock_is_still_first_after_ctrl_c(site, program, mpi):
    job = site.start(*command(site, program, "deadlock", mpi))
    await_hang(site)
    job.send_signal(signal.SIGINT)
    job.communicate(timeout=30)
    finding = site.json()["findings"][0]
    assert (finding["kind"], finding["ranks"]) == ("hang", [0, 1])
    assert finding["function"] == "receive_first"
    assert "rank 0 waits for 1, which waits for 0" in finding["text"]
