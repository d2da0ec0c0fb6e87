"""Each MPI call counts once and works as it did, however it is made."""

import csv
import os
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from harness import TESTS, mpirun, need

PROGRAMS = TESTS / "programs" / "mpi"
MPIS = ["openmpi", "mpich"]
LIBRARY = ("-shared", "-fPIC")
# Probing for other ways to do I/O and one-sided calls takes long.
QUICK = {"OMPI_MCA_osc": "sm", "OMPI_MCA_io": "ompio"}


def totals(report, key):
    found = Counter()
    for row in report["mpi"]:
        found[row["call"]] += row[key]
    return found


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


def check_families(report):
    calls = totals(report, "calls")
    assert calls["MPI_Testsome"] >= 2
    expected = {"Send": 3, "Recv": 3, "Irecv": 10, "Issend": 2, "Isend": 4,
                "Mprobe": 2, "Mrecv": 2, "Barrier": 8, "Waitall": 4,
                "Comm_idup": 2, "Comm_free": 6, "Win_fence": 4, "Bcast": 2,
                "File_open": 2, "Init": 2, "Finalize": 2, "Allreduce": 0}
    assert {name: calls[f"MPI_{name}"] for name in expected} == expected
    sent = totals(report, "sent_bytes")
    expected = {"Send": 4, "Issend": 24, "Alltoall": 32,
                "Bcast": 12, "Scatterv": 12, "Gather": 4, "Allgatherv": 12,
                "Iallreduce": 8, "Neighbor_allgather": 16, "Put": 8,
                "File_write_at_all": 8, "File_read_at": 0}
    assert {name: sent[f"MPI_{name}"] for name in expected} == expected
    late, = (row for row in report["mpi"] if row["call"] == "MPI_Recv"
             and row["site"]["function"] == "late_message")
    assert late["wait_s"] > 0.5 * late["time_s"] > 0.02


def check_fortran(report):
    assert totals(report, "calls") == {
        "MPI_Init": 2, "MPI_Allreduce": 20, "MPI_Irecv": 20, "MPI_Isend": 20,
        "MPI_Waitall": 20, "MPI_Sendrecv": 4, "MPI_File_open": 2,
        "MPI_File_close": 2, "MPI_Finalize": 2}
    assert totals(report, "sent_bytes")["MPI_Allreduce"] == 80
    assert {Path(row["site"]["file"]).name for row in report["mpi"]} == {
        "bindings.f90"}


@pytest.mark.parametrize("mpi", MPIS)
def test_every_family_is_counted_and_unchanged(site, program, mpi):
    families = program("mpi/families.c", mpi=mpi)
    bare = site.run(*mpirun(2, mpi), families, env=QUICK)
    wrapped = site.run(*mpirun(2, mpi), site.hpcprof, families, env=QUICK)
    assert wrapped.stdout == bare.stdout
    check_families(site.json())
    matrix = site.report("--view", "matrix", "--format", "csv")
    links = {(row["from"], row["to"]): (row["messages"], row["sent_bytes"])
             for row in csv.DictReader(matrix.splitlines())}
    assert links == {("0", "1"): ("6", "40"), ("1", "0"): ("7", "44")}


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("binding", [1, 2, 3], ids=["mpif", "mpi", "f08"])
def test_fortran_calls_count_once(site, program, mpi, binding):
    bindings = program("mpi/bindings.f90", "-cpp", f"-DBINDING={binding}",
                       "-fallow-argument-mismatch", "-w", mpi=mpi)
    site.run(*mpirun(2, mpi), site.hpcprof, "--stat", bindings, env=QUICK)
    check_fortran(site.json())
    assert (site.directory / "bindings.data").exists()


@pytest.mark.long
@pytest.mark.parametrize("prefix_name", os.environ.get(
    "HPCPROF_TEST_MPI_PREFIXES", "").split(":"))
def test_other_versions_use_the_same_plugins(site, prefix_name):
    if not prefix_name:
        pytest.skip("HPCPROF_TEST_MPI_PREFIXES names no further MPIs")
    tools = Path(prefix_name) / "bin"
    env = {**QUICK, "OMPI_CC": "cc", "MPICH_CC": "cc", "OMPI_FC": "gfortran",
           "MPICH_FC": "gfortran", "OMPI_MCA_btl": "self,sm",
           "LD_LIBRARY_PATH": f"{prefix_name}/lib"}
    launch = [tools / "mpirun", "-n", 2, site.hpcprof, "./a.out"]
    site.run(tools / "mpicc", "-g", PROGRAMS / "families.c", env=env)
    site.run(*launch, env=env)
    check_families(site.json())
    site.run(tools / "mpicc", "-g", PROGRAMS / "planted.c", env=env)
    site.run(*launch, "tags", 100, 1000, env=env)
    assert totals(site.json(), "wait_s")["MPI_Waitall"] > 0.1
    for binding in (1, 2, 3):
        built = site.run(tools / "mpif90", "-g", "-cpp", "-w",
                         f"-DBINDING={binding}", "-fallow-argument-mismatch",
                         PROGRAMS / "bindings.f90", env=env, status=None)
        if "different version of GNU Fortran" in built.stderr:
            pytest.skip("all else passed, but its modules need another "
                        "gfortran")
        assert built.returncode == 0, built.stderr
        site.run(*launch, env=env)
        check_fortran(site.json())


def test_mpi4py_behind_a_script_and_beside_a_stand_in(site, program):
    if subprocess.run(["/usr/bin/python3", "-c", "import mpi4py"]).returncode:
        pytest.skip("mpi4py is not installed")
    stand_in = program("mpi/alien.c", *LIBRARY, "-DWITHOUT_INIT")
    site.run(*mpirun(2), site.hpcprof, "sh", "-c", '"$@"; exit $?', "sh",
             "/usr/bin/python3", PROGRAMS / "late.py", stand_in)
    report = site.json()
    calls = totals(report, "calls")
    assert (calls["MPI_Allreduce"], calls["MPI_Barrier"]) == (20, 2)
    assert totals(report, "wait_s")["MPI_Allreduce"] > 0.1


@pytest.mark.parametrize("mpi", MPIS)
def test_threads_in_mpi_at_once_count_once(site, program, mpi):
    site.run(*mpirun(2, mpi), site.hpcprof, program("mpi/control.c", mpi=mpi),
             "threads", env={"OMPI_MCA_mpi_yield_when_idle": "1"})
    report = site.json()
    assert totals(report, "calls")["MPI_Waitall"] == 2 * 4 * 200
    first = report["ranks"][0]
    assert totals(report, "time_s")["MPI_Waitall"] > 0.6
    assert 0.15 < first["wait_s"] <= first["mpi_s"] <= first["wall_s"]
    assert first["unclassified_s"] < 0.1 * first["mpi_s"]


def test_pcontrol_pauses_and_resumes(site, program):
    job = site.run(*mpirun(2), site.hpcprof,
                   program("mpi/control.c", mpi="openmpi"), "pause")
    report = site.json()
    barrier, = (row for row in report["mpi"] if row["call"] == "MPI_Barrier"
                and row["calls"])
    assert barrier["calls"] == 2
    assert float(job.stdout) - 0.01 < barrier["time_s"] < 0.3
    assert report["ranks"][1]["useful_s"] < 0.3


def test_a_jump_out_of_an_error_handler_ends_no_recording(site, program):
    site.run(*mpirun(2), site.hpcprof, program("mpi/control.c", mpi="openmpi"),
             "escape")
    assert totals(site.json(), "calls")["MPI_Barrier"] == 2


def test_a_fatal_error_comes_from_the_programs_own_call(site, program):
    words = [program("mpi/control.c", mpi="mpich"), "truncation"]
    bare = site.run(*words, status=None)
    assert bare.returncode != 0 and "Waitall" in bare.stderr
    wrapped = site.run(site.hpcprof, "-q", *words, status=bare.returncode)
    assert "get_status" not in wrapped.stderr


def test_a_second_tool_sees_every_call(site, program):
    tool = program("mpi/trace.c", *LIBRARY, mpi="openmpi")
    site.run(*mpirun(2), "env", f"LD_PRELOAD={tool}", site.hpcprof,
             program("mpi/planted.c", mpi="openmpi"), "tags", 50, 10)
    assert totals(site.json(), "calls")["MPI_Isend"] == 100
    lines = (site.directory / "trace.0").read_text().splitlines()
    assert Counter(line.split()[0] for line in lines) == {
        "send": 50, "receive": 50, "all": 2, "finalize": 1}


def test_an_unknown_abi_runs_unharmed_and_is_named(site, program):
    alien = program("mpi/alien.c", *LIBRARY)
    job = site.run(site.hpcprof, need("python3"), "-c", "import ctypes, sys; "
                   "sys.exit(ctypes.CDLL(sys.argv[1]).use_alien())", alien)
    report = site.json()
    assert report["job"]["mpi_source"] == "estimated"
    assert "mpi_no_plugin" in codes(report) and "Alien" in job.stderr


@pytest.mark.parametrize("flags", [(), ("-Wl,-z,now",), ("-Wl,-z,norelro",)])
def test_a_serial_program_that_looks_for_mpi_finds_none(site, program, flags):
    optional = program("mpi/optional.c", "-fPIE", "-pie", "-ldl", *flags)
    assert site.run(site.hpcprof, optional).stdout == "0 0 0 0 0\n"


@pytest.mark.parametrize("mpi", MPIS)
def test_a_module_finds_only_the_calls_that_its_mpi_has(site, program, mpi):
    module = program("mpi/optional.c", *LIBRARY, "-Wl,--no-as-needed", mpi=mpi)
    words = [need("python3"), "-c", "import ctypes, os, sys; "
             "sys.exit(ctypes.CDLL(sys.argv[1], os.RTLD_GLOBAL).look())",
             module]
    bare = site.run(*mpirun(1, mpi), *words)
    assert bare.stdout.startswith("1 1 1 1 ")
    wrapped = site.run(*mpirun(1, mpi), site.hpcprof, *words)
    assert wrapped.stdout == bare.stdout
    assert totals(site.json(), "calls")["MPI_Finalize"] == 1


def test_calls_through_a_handle_are_estimated(site, program):
    site.run(*mpirun(2), site.hpcprof, program("mpi/control.c", mpi="openmpi"),
             "handle")
    report = site.json()
    assert report["job"]["mpi_source"] == "estimated"
    assert report["ranks"][0]["mpi_s"] > 0.2
    assert report["ranks"][0]["wait_s"] is None


def test_a_script_that_resets_the_preload_gets_no_silent_zero(site, program):
    site.run(*mpirun(2), site.hpcprof, "--stat", "env", "LD_PRELOAD=",
             program("mpi/planted.c", mpi="openmpi"), "slow", 200)
    report = site.json()
    assert "mpi_not_preloaded" in codes(report)
    assert report["ranks"][0]["mpi_s"] is None


def test_the_wrong_launcher_is_noticed(site, program):
    site.run(*mpirun(2), site.hpcprof, program("mpi/control.c", mpi="mpich"))
    assert "mpi_size_mismatch" in codes(site.json())


@pytest.mark.parametrize("mpi", MPIS)
def test_abort_is_recorded_before_the_kill(site, program, mpi):
    site.run(*mpirun(2, mpi), site.hpcprof, program("mpi/control.c", mpi=mpi),
             "abort", status=42)
    report = site.json()
    last = next(rank for rank in report["ranks"] if rank["rank"] == 1)
    assert last["end"]["in_mpi"] == "MPI_Abort"
    assert "42" in report["findings"][0]["text"]
    assert report["findings"][0]["function"] == "give_up"


@pytest.mark.parametrize("mode, calls", [
    ("mismatch", ["MPI_Barrier", None]),
    ("deadlock", ["MPI_Wait", "MPI_Test"]),
])
def test_a_stuck_rank_shows_its_open_call(site, program, mode, calls):
    job = site.start(*mpirun(2, "mpich"), site.hpcprof,
                     program("mpi/control.c", mpi="mpich"), mode)
    deadline = time.monotonic() + 30
    while not list(site.directory.glob("hpcprof-*/*.journal")) or [
            rank["end"]["in_mpi"] for rank in site.json()["ranks"]] != calls:
        assert time.monotonic() < deadline
        time.sleep(0.2)
    os.killpg(job.pid, signal.SIGTERM)


@pytest.mark.parametrize("calls", [
    10**7, pytest.param(10**8, marks=pytest.mark.long)])
def test_memory_does_not_grow_with_calls(site, program, calls):
    # A small sample is full by the first reading.
    job = site.run(*mpirun(1, "mpich"), site.hpcprof, "--stat",
                   program("mpi/control.c", mpi="mpich"), "many", calls,
                   env={"HPCPROF_MPI_SAMPLE": str(calls // 6000)})
    early_kb, late_kb = map(int, job.stdout.split())
    assert late_kb - early_kb < 200
    assert totals(site.json(), "calls")["MPI_Waitall"] == calls // 3
