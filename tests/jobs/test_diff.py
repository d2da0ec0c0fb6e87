"""'hpcprof diff' on real runs."""

import csv
import io
import json

import pytest

from harness import TESTS, mpirun, need
from lopsided import lopsided

pytestmark = pytest.mark.statistical


@pytest.fixture
def job(new_site, program):
    return lopsided(new_site, program)


@pytest.fixture
def cured(new_site, program):
    return lopsided(new_site, program, steps_ms=(62, 62))


def diff(a, b, *words, status=0):
    return a.run(a.hpcprof, "diff", a.result, b.result, *words, status=status)


def changes(a, b):
    document = json.loads(diff(a, b, "--format", "json").stdout)
    return document, {(row["name"], row["figure"]): row
                      for row in document["changes"]}


def skip_if_starved(*jobs):
    if min(job.json()["trust"]["core_share"] for job in jobs) < 0.9:
        pytest.skip("other processes took the cores, so the runs are noise")


def test_a_cure_is_told(job, cured):
    document, rows = changes(job, cured)
    assert rows["wall", "value"]["a"] == job.json()["job"]["wall_s"]
    assert rows["wall", "value"]["b"] == cured.json()["job"]["wall_s"]
    table = diff(job, cured, "--format", "csv").stdout
    assert len(list(csv.DictReader(io.StringIO(table)))) == len(
        document["changes"])

    skip_if_starved(job, cured)
    assert rows["load_balance", "value"]["verdict"] == "rose"
    assert rows["MPI_Sendrecv", "wait"]["verdict"] == "fell"
    assert rows["solve", "mean"]["verdict"] == "same"
    assert rows["solve", "max"]["change"] < -0.2
    text = diff(job, cured).stdout
    assert "Load balance rose" in text and "\nGone " in text


def test_equal_runs_show_no_change(job, new_site, program):
    again = lopsided(new_site, program, repeat=1)
    assert "No change" in diff(job, job).stdout
    skip_if_starved(job, again)
    assert changes(job, again)[0]["changed"] is False


def test_more_ranks_show_what_fails_to_scale(job, new_site, program):
    alone = lopsided(new_site, program, ranks=1)
    document, rows = changes(alone, job)
    assert document["scaling_efficiency"] == pytest.approx(
        document["speedup"] / 2)
    skip_if_starved(job, alone)
    assert "MPI_Sendrecv in main does not scale" in document["verdict"]


def test_what_one_run_lacks_is_not_compared(job, site):
    site.run(site.hpcprof, "--stat", "true")
    (site.result,) = site.results()
    text = diff(job, site).stdout
    assert "B has no samples" in text and "B has no timed MPI calls" in text
    assert changes(job, site)[1]["solve", "mean"]["b"] is None


def test_fail_if_gates_on_a_change(job, cured):
    held = diff(cured, job, "--fail-if", "useful>-99%", status=1)
    assert "holds" in held.stderr and held.stdout
    diff(job, job, "--fail-if", "wall>+5%", status=0)
    diff(job, cured, "--fail-if", "wall>", status=2)
    run = job.run(job.hpcprof, "diff", job.result, status=2)
    assert "two results" in run.stderr


def test_a_run_that_failed_early_does_not_pass_for_fast(job, site):
    site.run(site.hpcprof, "-q", "false", status=1)
    (site.result,) = site.results()
    refused = diff(job, site, "--fail-if", "wall>+5%", status=2)
    assert "did not finish" in refused.stderr
    diff(site, job, "--fail-if", "wall>+5%", status=1)


@pytest.mark.long
def test_balancing_lammps_is_told_as_a_cure(new_site):
    runs = []
    for balanced in "001":
        site = new_site()
        site.run(*mpirun(2), site.hpcprof, need("lmp"), "-in",
                 TESTS / "in.slab", "-var", "bal", balanced, timeout=120)
        (site.result,) = site.results()
        runs.append(site)
    skip_if_starved(*runs)
    verdict = changes(runs[0], runs[2])[0]["verdict"]
    for part in ("less time", "Load balance rose", "PairLJCut::compute fell"):
        assert part in verdict
    first_s, again_s = (run.json()["ranks"][0]["wall_s"] for run in runs[:2])
    if again_s != pytest.approx(first_s, rel=0.08):
        pytest.skip("the machine's speed changed between the two like runs")
    assert changes(runs[0], runs[1])[0]["changed"] is False
