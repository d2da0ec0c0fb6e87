"""A crash leaves its signal and stack, and takes its usual course."""

import signal

import pytest

from harness import TESTS, mpirun
from stacks import warning_codes

FAULTING_LINE = 1 + [
    "the faulting line" in line for line in
    (TESTS / "programs/probe/crash.c").read_text().splitlines()].index(True)


def crash_of(site):
    (finding,) = (f for f in site.json()["findings"] if f["kind"] == "crash")
    return finding


@pytest.mark.parametrize("words, function", [
    ("segv", "go_wrong"), ("call", "go_wrong"), ("abort", "go_wrong"),
    ("segv raise", "go_wrong"), ("segv exit", "go_wrong"),
    ("segv return", "go_wrong"), ("abort return", "go_wrong"),
    ("overflow", "descend"), ("overflow exit", "descend"),
    ("overflow exit onstack", "descend"), ("thread", "descend")])
def test_crash_is_recorded_and_ends_as_ever(site, program, words, function):
    command = [program("probe/crash.c"), *words.split()]
    bare = site.run(*command, status=None)
    run = site.run(site.hpcprof, *command, status=bare.returncode)
    assert run.stdout == bare.stdout
    crash = crash_of(site)
    assert crash["function"] == function
    if function == "descend":
        assert "stack overflow" in site.report().lower()
    else:
        assert "main" in crash["stack"] and "on_crash" not in crash["stack"]


def test_stat_also_gives_file_and_line(site, program):
    run = site.run(site.hpcprof, "--stat", program("probe/crash.c"), "segv",
                   status=-signal.SIGSEGV)
    assert f"crash.c:{FAULTING_LINE}" in run.stderr


def test_gfortran_still_prints_its_backtrace(site, program):
    run = site.run(site.hpcprof, program("probe/crash.f90", "-fstack-arrays"),
                   "now", status=-signal.SIGSEGV)
    assert "Backtrace for this error" in run.stderr
    assert crash_of(site)["function"] == "solver::go_wrong"


@pytest.mark.parametrize("mpi, handler", [("openmpi", []),
                                          ("mpich", ["raise"])])
def test_crashed_rank_is_named_under_mpi(site, program, mpi, handler):
    crash = program("probe/crash.c", "-DWITH_MPI", mpi=mpi)
    run = site.run(*mpirun(2, mpi), site.hpcprof, crash, "segv", *handler,
                   status=None)
    assert run.returncode != 0
    if mpi == "openmpi":
        assert "Process received signal" in run.stderr
    assert crash_of(site)["ranks"] == [1]
    end = site.json()["ranks"][1]["end"]
    assert (end["signal"], end["stack"][-1]) == (signal.SIGSEGV, "go_wrong")


def test_mended_fault_is_not_blamed_for_a_later_failure(site, program):
    site.run(site.hpcprof, "sh", "-c",
             f"{program('probe/awkward.c')} mend_faults; exit 1", status=1)
    assert "SIGSEGV" not in site.report()


def test_crash_of_a_child_is_not_the_ranks(site, program):
    site.run(site.hpcprof, "sh", "-c", f"{program('probe/crash.c')} segv; :")
    report = site.json()
    assert "crash" not in {finding["kind"] for finding in report["findings"]}
    assert warning_codes(report) == {"child_crashed"}
