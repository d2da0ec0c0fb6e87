"""What the findings say of jobs that lose time other than by a late rank."""

import os
import sys

import pytest

from harness import mpirun, need

pytestmark = pytest.mark.statistical

CPUS = sorted(os.sched_getaffinity(0))
two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")


def of_kind(report, kind):
    return [f for f in report["findings"] if f["kind"] == kind]


def skip_if_starved(report):
    """Other processes make the ranks late, and the report rightly says so."""
    for finding in of_kind(report, "placement"):
        if "other processes" in finding["text"]:
            pytest.skip(f"the machine is busy: {finding['text']}")


@pytest.fixture
def steps(program):
    return program("findings/steps.c", mpi="mpich")


def run(site, *words, ranks=2, **options):
    site.run(*mpirun(ranks, "mpich"), *words, **options)
    return site.json()


@two_cpus
def test_a_balanced_job_has_no_imbalance(site, steps):
    report = run(site, site.hpcprof, steps, "compute", 10, 60000)
    skip_if_starved(report)
    assert not of_kind(report, "imbalance")


@two_cpus
def test_large_messages_are_communication(site, steps):
    report = run(site, site.hpcprof, steps, "swap", 150, 0)
    skip_if_starved(report)
    first = report["findings"][0]
    assert (first["kind"], first["function"]) == ("communication",
                                                  "swap_blocks")
    assert not of_kind(report, "imbalance")


@two_cpus
def test_one_stall_is_told_from_steady_work(site, program):
    planted = program("mpi/planted.c", mpi="mpich")
    report = run(site, site.hpcprof, planted, "stall", 200, 1000000)
    finding = of_kind(report, "imbalance")[0]
    assert (finding["ranks"], finding["function"]) == ([1], "extra_work")
    assert any("one stall" in line["text"] for line in finding["evidence"])


def test_small_writes_are_io(site, steps):
    report = run(site, site.hpcprof, steps, "log", 5, 100000, ranks=1)
    (finding,) = of_kind(report, "io")
    assert (finding["ranks"], finding["function"]) == ([0], "write_log")


def test_ranks_on_one_cpu_share_a_core(site, steps):
    report = run(site, need("taskset"), "-c", CPUS[0], site.hpcprof, steps,
                 "compute", 10, 30000)
    first = report["findings"][0]
    assert (first["kind"], first["ranks"]) == ("placement", [0, 1])
    assert "ranks share cores" in first["text"]
    assert not of_kind(report, "imbalance")
    assert not of_kind(report, "communication")


@two_cpus
def test_a_rank_that_loses_its_cpu_has_no_more_work(site, steps):
    # The kernel shares a CPU by session, and Hydra gives each rank its own.
    site.start(need("taskset"), "-c", CPUS[1], "sh", "-c",
               "while :; do :; done", preexec_fn=os.setsid)
    rank = [site.hpcprof, steps, "compute", 10, 40000]
    report = run(site, "taskset", "-c", CPUS[0], *rank, ":", "-n", 1,
                 "taskset", "-c", CPUS[1], *rank, ranks=1)
    first = report["findings"][0]
    assert first["kind"] == "placement" and 1 in first["ranks"]
    assert "other processes" in first["text"]
    assert not of_kind(report, "imbalance")


@two_cpus
def test_programs_are_judged_apart(site, steps):
    other = site.directory / "other"
    other.write_bytes(steps.read_bytes())
    other.chmod(0o755)
    report = run(site, site.hpcprof, steps, "doze", 10, 1000, ":", "-n", 1,
                 site.hpcprof, other, "doze", 10, 50000, ranks=1)
    assert not of_kind(report, "imbalance")
    finding = of_kind(report, "communication")[0]
    assert finding["ranks"] == [1]
    assert "steps waits for program other" in finding["text"]


def test_without_mpi_the_longest_run_is_at_fault(site):
    script = ("import os, time; "
              "time.sleep(0.8 if os.environ['PMI_RANK'] == '2' else 0.1)")
    report = run(site, site.hpcprof, sys.executable, "-c", script, ranks=3)
    (finding,) = of_kind(report, "imbalance")
    assert (finding["ranks"], finding["function"]) == ([2], None)


@two_cpus
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("how", ["serial", "uneven"])
def test_idle_threads_name_the_busy_one(site, program, compiler, how):
    need(compiler)
    hybrid = program("findings/hybrid.c", "-fopenmp", f"-cc={compiler}",
                     mpi="mpich")
    report = run(site, site.hpcprof, hybrid, how, ranks=1)
    if not of_kind(report, "threads"):
        skip_if_starved(report)
    (finding,) = of_kind(report, "threads")
    assert finding["function"] == f"{how}_part"
    assert ("serial" in finding["text"]) == (how == "serial")


def test_threads_on_one_cpu_share_a_core(site, program):
    hybrid = program("findings/hybrid.c", "-fopenmp", "-cc=gcc", mpi="mpich")
    report = run(site, need("taskset"), "-c", CPUS[0], site.hpcprof, hybrid,
                 "even", ranks=1)
    assert "threads share cores" in report["findings"][0]["text"]
