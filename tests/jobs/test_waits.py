"""Waits and their causes, against the truth of the same run."""

import json
import re
from pathlib import Path

import pytest

from harness import TESTS, given_its_cores, mpirun, need
from oracle import Oracle

pytestmark = pytest.mark.statistical

# Each rank's clock is some milliseconds off, and drifts by 50 ppm more.
SKEWED = ["sh", "-c", 'n=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-$SLURM_NODEID}}; '
          'export HPCPROF_TEST_CLOCK=$((n % 3 * 7000000)),$((n % 3 * 50)); '
          'exec "$@"', "sh"]

# Ranks, steps, microseconds, the tolerance in points, and who is at fault.
SCENARIOS = {
    "slow": (2, 12000, 20, 2, [1], "extra_work"),
    # Its steps must be longer than the interruption that a sample is.
    "rotating": (2, 4000, 200, 2, [0, 1], "extra_work"),
    "stall": (2, 10**6, 10**6, 2, [1], "extra_work"),
    "chain": (4, 600, 300, 2, [1], "extra_work"),
    "sleeper": (2, 6000, 30, 2, [1], "nap"),
    "polling": (2, 8000, 40, 2, [1], "extra_work"),
    "anysource": (2, 8000, 30, 2, [1], "extra_work"),
    "neighbours": (8, 600, 400, 3, [1], "extra_work"),
    "tags": (2, 8000, 40, 3, [1], "extra_work"),
    # It sleeps between polls, and the time to wake blurs the clocks' offset.
    "polite": (2, 200, 1000, 3, [1], "extra_work"),
}
FURTHER = ["testall", "probing", "receiver", "persistent", "broadcast",
           "reduce", "intercomm", "fence"]
SCENARIOS.update({name: (2, 6000, 40, 2, [1], "extra_work")
                  for name in FURTHER})
EVERY_TIME = [("slow", False), ("rotating", True), ("stall", False),
              ("chain", True), ("sleeper", False), ("polling", False),
              ("anysource", True), ("neighbours", False), ("tags", True),
              ("receiver", True), ("persistent", False), ("intercomm", False),
              ("polite", False), ("fence", False)]
POLLS = [("iprobe", "single"), ("test", "single"), ("iprobe", "multiple")]
SMALL_SAMPLE = {"HPCPROF_MPI_SAMPLE": "4096"}


def run_planted(site, launcher, planted, *words, env=SMALL_SAMPLE):
    """The report, and what each rank measured for itself."""
    job = site.run(*launcher, site.hpcprof, planted, *words, env=env,
                   timeout=300)
    truths = [json.loads(line) for line in job.stdout.splitlines()]
    return site.json(), sorted(truths, key=lambda truth: truth["rank"])


def finalize_wait_s(report):
    return sum(row["wait_s"] or 0 for row in report["mpi"]
               if row["call"] == "MPI_Finalize")


def check_waits(report, truths, points):
    """The programs do not count the wait at MPI_Finalize."""
    assert len(report["ranks"]) == len(truths)
    for rank, truth in zip(report["ranks"], truths):
        slack_s = points / 100 * truth["run_s"]
        with given_its_cores(report):
            assert -slack_s < rank["wait_s"] - truth["wait_s"] < (
                slack_s + finalize_wait_s(report)), (rank, truth)
            assert rank["unclassified_s"] < slack_s


def first_imbalance(report):
    """A busy machine adds findings of its own, about cores that were lost."""
    return next(((found["ranks"], found["function"])
                 for found in report["findings"]
                 if found["kind"] == "imbalance"
                 and found["function"] not in (None, "common_work")), None)


def check_scenario(site, launcher, planted, name, longer=1, env=SMALL_SAMPLE):
    ranks, steps, unit_us, points, culprits, function = SCENARIOS[name]
    if ranks > 2:  # Their work may be sleep, which is sampled more sparsely.
        env = {**env, "HPCPROF_FREQUENCY": "250"}
    steps *= 1 if name == "stall" else longer
    report, truths = run_planted(site, launcher, planted, name, steps, unit_us,
                                 env=env)
    check_waits(report, truths, points)
    with given_its_cores(report):
        assert first_imbalance(report) == (culprits, function)


@pytest.mark.parametrize("name, skewed", EVERY_TIME)
def test_a_planted_delay_is_measured_and_traced(site, program, name, skewed):
    launcher = mpirun(SCENARIOS[name][0]) + (SKEWED if skewed else [])
    check_scenario(site, launcher, program("mpi/planted.c", mpi="openmpi"),
                   name)


@pytest.mark.long
@pytest.mark.parametrize("mpi, skewed", [("openmpi", True), ("mpich", False)])
@pytest.mark.parametrize("name", SCENARIOS)
def test_long_runs_keep_few_calls(site, program, name, mpi, skewed):
    ranks = SCENARIOS[name][0]
    if mpi == "mpich" and ranks > 2:
        pytest.skip("MPICH's ranks do not give way to each other on a core")
    launcher = mpirun(ranks, mpi) + (SKEWED if skewed else
                                     ["-bind-to", "core"])
    check_scenario(site, launcher, program("mpi/planted.c", mpi=mpi), name,
                   longer=3)


@pytest.mark.long
@pytest.mark.parametrize("name", ["slow", "polling", "anysource", "tags"])
def test_across_nodes_with_different_clocks(site, cluster, program, name):
    launcher = [*cluster.head, "env", "HPCPROF_MPI_SAMPLE=2048", "srun",
                "--mpi=pmix", "-N2", "-n2", f"--chdir={site.directory}",
                *SKEWED, "sh", "-c", 'exec taskset -c $SLURM_NODEID "$@"',
                "sh"]
    report, truths = run_planted(
        site, launcher, program("mpi/planted.c", mpi="openmpi"), name, 6000,
        100)
    assert report["job"]["nodes"] == 2
    check_waits(report, truths, SCENARIOS[name][3])
    assert first_imbalance(report) == ([1], "extra_work")


def test_large_messages_are_transfer(site, program):
    report, truths = run_planted(
        site, mpirun(2), program("mpi/planted.c", mpi="openmpi"), "bulk", 500)
    check_waits(report, truths, 3)
    for rank, truth in zip(report["ranks"], truths):
        assert rank["mpi_s"] > 0.9 * truth["run_s"]


def test_work_between_polls_is_useful(site, program):
    report, truths = run_planted(
        site, mpirun(2), program("mpi/planted.c", mpi="openmpi"), "overlap",
        300, 100)
    for rank, truth in zip(report["ranks"], truths):
        assert rank["mpi_s"] < (truth["mpi_s"] + finalize_wait_s(report)
                                + 0.03 * truth["run_s"])


def run_polls(site, program, *words):
    """The report, and the seconds of the loop and of the work in it."""
    job = site.run(*mpirun(1), site.hpcprof,
                   program("mpi/polls.c", mpi="openmpi"), *words)
    return site.json(), *map(float, job.stdout.split())


@pytest.mark.parametrize("call, threads", POLLS)
def test_an_empty_polling_loop_is_all_mpi(site, program, call, threads):
    report, loop_s, _ = run_polls(site, program, call, threads, 3000000, 0)
    with given_its_cores(report):
        assert report["ranks"][0]["mpi_s"] > 0.93 * loop_s


@pytest.mark.parametrize("call, threads", POLLS)
def test_brief_work_between_polls_is_not_mpi(site, program, call, threads):
    report, loop_s, work_s = run_polls(site, program, call, threads, 500000,
                                       300)
    assert 0 < report["ranks"][0]["mpi_s"] < loop_s - work_s


def test_a_balanced_job_blames_no_function(site, program):
    report, truths = run_planted(
        site, mpirun(2), program("mpi/planted.c", mpi="openmpi"), "balanced",
        500, 1000)
    check_waits(report, truths, 2)
    if max(truth["wait_s"] / truth["run_s"] for truth in truths) > 0.05:
        pytest.skip("other processes unbalanced the job")
    assert "imbalance" not in [found["kind"] for found in report["findings"]]


def test_an_unwrapped_partner_leaves_the_time_unclassified(site, program):
    planted = [program("mpi/planted.c", mpi="openmpi"), "anysource", 200, 300]
    site.run(*mpirun(1), site.hpcprof, *planted, ":", "-n", 1, *planted)
    rank, = site.json()["ranks"]
    assert rank["wait_s"] == 0
    assert rank["unclassified_s"] > 0.95 * rank["mpi_s"] > 0.05


def run_traced(site, program, ranks, *command):
    """The tracer comes first, so hpcprof measures the calls that it does."""
    tracer = program("mpi/trace.c", "-shared", "-fPIC", mpi="openmpi")
    job = site.run(*mpirun(ranks), site.hpcprof, "sh", "-c",
                   f'LD_PRELOAD={tracer}:$LD_PRELOAD exec "$@"', "sh",
                   *command, timeout=300)
    return job, site.json(), Oracle(site.directory)


def check_against_oracle(report, oracle, points, blame_points):
    all_waits_s = sum(oracle.wait_s.values())
    for rank in report["ranks"]:
        window_s = rank["useful_s"] + rank["mpi_s"]
        assert rank["wait_s"] == pytest.approx(
            oracle.wait_s[rank["rank"]], abs=points / 100 * window_s)
        assert rank["caused_wait_s"] == pytest.approx(
            oracle.caused_wait_s[rank["rank"]],
            abs=blame_points / 100 * all_waits_s)


def test_first_causes_match_a_full_trace(site, program):
    _, report, oracle = run_traced(
        site, program, 4, program("mpi/planted.c", mpi="openmpi"), "chain",
        300, 500)
    check_against_oracle(report, oracle, 2, 10)


def lammps(*variables):
    words = [need("lmp"), "-in", TESTS / "in.slab", "-log", "none"]
    for name, value in variables:
        words += ["-var", name, value]
    return words


def loop_s(output):
    return float(re.search(r"Loop time of (\S+)", output)[1])


def test_lammps_waits_match_its_sync_row_and_a_full_trace(site, program):
    job, report, oracle = run_traced(site, program, 2,
                                     *lammps(("sync", 1), ("steps", 120)))
    check_against_oracle(report, oracle, 2, 10)
    sync_s = float(re.search(r"^Sync +\|[^|]+\| *(\S+)", job.stdout, re.M)[1])
    # LAMMPS times its loop alone, in which all waiting is at its barriers.
    barriers = sum(row["wait_s"] for row in report["mpi"]
                   if row["call"] == "MPI_Barrier")
    with given_its_cores(report):
        assert barriers / 2 == pytest.approx(sync_s,
                                             abs=0.02 * loop_s(job.stdout))


@pytest.mark.long
def test_the_predicted_gain_is_what_balancing_lammps_gains(site):
    runs = {0: [], 1: []}
    for balanced in (0, 1) * 4:
        site.run(*mpirun(2), site.hpcprof, *lammps(("bal", balanced)))
        report = site.json()
        first = report["ranks"][0]
        runs[balanced].append((first["useful_s"] + first["mpi_s"],
                               report["findings"]))
    (before_s, findings), (after_s, _) = (
        min(runs[balanced], key=lambda run: run[0]) for balanced in (0, 1))
    assert findings[0]["gain_s"] == pytest.approx(before_s - after_s, rel=0.15)


def check_believable(report):
    assert report["job"]["mpi_source"] == "intercepted"
    for rank in report["ranks"]:
        assert 0 < rank["wait_s"] <= rank["mpi_s"] < rank["wall_s"]
        assert rank["unclassified_s"] < 0.3 * rank["mpi_s"]


@pytest.mark.long
def test_hpcc_gives_the_same_results(site):
    example = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
    if not example.exists():
        pytest.skip("hpcc's example input is not installed")
    (site.directory / "hpccinf.txt").write_text(
        re.sub(r"(?m)^2( +Ps)", r"1\1", example.read_text()))
    results = []
    for wrapper in ([], [site.hpcprof]):
        site.run(*mpirun(2), *wrapper, need("hpcc"), timeout=300)
        output = site.directory / "hpccoutf.txt"
        results.append(re.findall(r"(?m)^(?:Success|HPL_N|MPIFFT_N|"
                                  r"MPIRandomAccess\w*_Errors)=.*",
                                  output.read_text()))
        output.unlink()
    assert results[0] == results[1] and "Success=1" in results[0]
    check_believable(site.json())


@pytest.mark.long
def test_gromacs_gives_the_same_results(site):
    gmx = need("gmx_mpi")
    (site.directory / "topol.top").write_text(
        '#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spce.itp"\n'
        "[ system ]\nwater\n[ molecules ]\n")
    (site.directory / "grompp.mdp").write_text(
        "nsteps = 500\ncoulombtype = PME\ngen-vel = yes\ngen-seed = 1\n")
    site.run(gmx, "solvate", "-cs", "spc216", "-box", 4, "-o", "conf.gro",
             "-p", "topol.top")
    site.run(gmx, "grompp", "-maxwarn", 2)
    for name, wrapper in (("bare", []), ("wrapped", [site.hpcprof])):
        site.run(*mpirun(2), *wrapper, gmx, "mdrun", "-reprod", "-ntomp", 1,
                 "-c", f"{name}.gro", timeout=300)
    assert (site.directory / "bare.gro").read_bytes() == (
        site.directory / "wrapped.gro").read_bytes()
    check_believable(site.json())
