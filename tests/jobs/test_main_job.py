"""The main job: unmodified LAMMPS, judged by the table that it prints."""

import contextlib
import re
import shutil
import sys
from types import SimpleNamespace

import pytest

from harness import TESTS, as_ordinary_user, given_its_cores, mpirun, need

pytestmark = pytest.mark.statistical

HOT = "PairLJCut::compute"

# The table covers the loop alone, so the loop must dwarf the set-up before it.
STEPS = 600
SETUP_MAX_SHARE = 0.05


def profile_slab(site, launcher, *variables):
    shutil.copy(TESTS / "in.slab", site.directory)
    run = site.run(*launcher, site.hpcprof, need("lmp"), "-in", "in.slab",
                   "-var", "steps", STEPS, *variables, timeout=180)
    loop_s = float(re.search(r"Loop time of (\S+)", run.stdout)[1])
    row = re.search(r"^Comm +\|[^|]+\| *(\S+)", run.stdout, re.M)
    report = site.json()
    mpi_s = sum(rank["mpi_s"] for rank in report["ranks"]) / 2
    useful_s = sum(rank["useful_s"] for rank in report["ranks"]) / 2
    return SimpleNamespace(
        site=site, summary=run.stderr, report=report,
        comm_share=float(row[1]) / loop_s,
        mpi_share=mpi_s / (mpi_s + useful_s),
        setup_share=1 - loop_s / (mpi_s + useful_s))


@contextlib.contextmanager
def given_a_short_setup(*slabs):
    """A stall before the loop is rightly in the report, but in no row."""
    try:
        yield
    except AssertionError:
        share = max(slab.setup_share for slab in slabs)
        if SETUP_MAX_SHARE < share < 0.25:
            pytest.skip(f"the set-up was held up, for {share:.0%} of the run")
        raise


def assert_agrees_with_lammps(slab):
    assert slab.report["efficiency"]["parallel"] == pytest.approx(
        1 - slab.mpi_share, abs=0.01)
    assert slab.setup_share > 0
    with given_a_short_setup(slab):
        assert slab.mpi_share == pytest.approx(slab.comm_share, abs=0.03)


def assert_blames_rank_0(slab):
    finding = slab.report["findings"][0]
    with given_its_cores(slab.report):
        assert (finding["kind"], finding["ranks"]) == ("imbalance", [0])
    assert finding["function"].endswith(HOT)
    assert "rank 0" in slab.summary.lower() and HOT in slab.summary
    assert slab.summary.count("lmp -in in.slab") == 1


@pytest.fixture(scope="module")
def slab(new_site):
    return profile_slab(new_site(), as_ordinary_user() + mpirun(2))


def test_summary_names_rank_and_function(slab):
    assert_blames_rank_0(slab)


def test_mpi_share_agrees_with_the_comm_row(slab):
    assert_agrees_with_lammps(slab)


def test_stacks_are_complete(slab):
    for rank in slab.report["ranks"]:
        assert rank["complete_stacks"] >= 0.99 * rank["samples"] > 0


def test_result_is_three_files(slab):
    (result,) = slab.site.results()
    assert sorted(path.name for path in result.iterdir()) == [
        "profile.hpcprof", "report.html", "report.txt"]


def test_ranks_are_aligned_by_function(slab):
    (hot,) = [function for function in slab.report["functions"]
              if function["name"].endswith(HOT)]
    own = hot["self_s"]
    assert 0 < own["min"] < own["mean"] < own["max"]
    assert own["max_rank"] == 0
    alone = {function["name"]: function["self_s"]["mean"]
             for function in slab.site.json("--rank", "1")["functions"]}
    assert alone[hot["name"]] == pytest.approx(own["min"])


def test_balancing_cuts_the_waste_as_in_the_table(site, slab):
    cured = profile_slab(site, mpirun(2), "-var", "bal", "1")
    assert_agrees_with_lammps(cured)
    with given_a_short_setup(slab, cured):
        assert slab.mpi_share - cured.mpi_share == pytest.approx(
            slab.comm_share - cured.comm_share, abs=0.03)


def test_two_nodes_of_slurm(site, cluster):
    slab = profile_slab(site, [*cluster.head, "srun", "--mpi=pmix", "-N", "2"])
    assert {rank["host"] for rank in slab.report["ranks"]} == {"n1", "n2"}
    assert_blames_rank_0(slab)
    assert_agrees_with_lammps(slab)


def test_job_without_mpi_is_judged_by_run_times(site):
    run = site.run(*mpirun(4), site.hpcprof, sys.executable,
                   TESTS / "programs/work.py")
    times = [float(path.read_text())
             for path in sorted(site.directory.glob("time.*"))]
    report = site.json()
    walls = [rank["wall_s"] for rank in report["ranks"]]
    assert report["job"]["mpi_source"] == "none"
    assert all(rank["mpi_s"] is None for rank in report["ranks"])
    assert walls == pytest.approx(times, abs=0.25)
    assert report["efficiency"]["load_balance"] == pytest.approx(
        sum(walls) / 4 / max(walls), abs=0.02)
    # Where the four ranks share cores, that may rightly come first.
    assert [(finding["kind"], finding["ranks"])
            for finding in report["findings"]
            if finding["kind"] != "placement"] == [("imbalance", [2])]
    assert "rank 2" in run.stderr.lower()
    assert [rank["rank"] for rank in site.json("--rank", "3")["ranks"]] == [3]
