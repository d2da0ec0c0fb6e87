"""One merged report from three nodes, under each launcher, as a user."""

import json
import os
import re
import shutil
import subprocess

import pytest

from batch import RANKS, Batch, launch_words
from harness import ROOT
from launching import codes, summaries, until


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


def check_whole(report):
    job = report["job"]
    assert (job["state"], job["nodes"], job["missing_ranks"]) == \
        ("finished", 3, [])
    assert [rank["rank"] for rank in report["ranks"]] == list(range(RANKS))


@pytest.mark.parametrize(
    "launcher", ["pmix", "pmi2", "none", "openmpi", "hydra", long("openmpi5")])
def test_a_shared_directory(site, cluster, program, launcher):
    words, fate = launch_words(launcher, program)
    job = Batch(site, cluster, f"{words} hpcprof {fate} finish 0.1")
    assert job.await_status() == 0
    assert summaries(job.text(".err")) == 1
    [result] = site.results()
    assert len(os.listdir(result)) == 3
    assert not list(site.directory.glob(".hpcprof*"))
    check_whole(site.json())


def without_sharing(site, cluster, command):
    """Runs with the output on each node's own /tmp, and reads the first's."""
    local = f"/tmp/{site.directory.name}"
    job = Batch(site, cluster, f"export HPCPROF_OUTPUT={local}\n{command} &&\n"
                f"hpcprof report {local} --format json > report.json")
    assert job.await_status() == 0, job.text(".err")
    report = json.loads((site.directory / "report.json").read_text())
    check_whole(report)
    assert "ranks_not_seen" not in codes(report)
    return job


@pytest.mark.parametrize(
    "launcher", ["pmix", long("openmpi"), long("openmpi5")])
def test_pmix_carries_the_journals(site, cluster, program, launcher):
    words, fate = launch_words(launcher, program)
    job = without_sharing(site, cluster, f"{words} hpcprof {fate} finish 0.1")
    assert summaries(job.text(".err")) == 1
    assert "error:" not in job.text(".err")


@pytest.mark.long
@pytest.mark.parametrize("launcher", ["pmix", "openmpi", "openmpi5"])
def test_pmix_carries_a_job_without_mpi(site, cluster, program, launcher):
    words, _ = launch_words(launcher, program)
    without_sharing(site, cluster, f"{words} hpcprof sleep 3.2")


@pytest.mark.long
@pytest.mark.parametrize("launcher", ["pmix", "openmpi", "openmpi5"])
@pytest.mark.parametrize("late", ["-ge 4", "-lt 2"])
def test_nodes_end_too_far_apart_for_pmix(site, cluster, program, launcher,
                                          late):
    words, _ = launch_words(launcher, program)
    without_sharing(
        site, cluster, f"{words} hpcprof -q sh -c "
        f"'[ $PMIX_RANK {late} ] && sleep 10; true' &&\n"
        'srun --mpi=pmix hpcprof merge "$HPCPROF_OUTPUT"')


@pytest.mark.parametrize("launcher", ["hydra", long("pmi2"), long("none")])
def test_merge_gathers_the_journals(site, cluster, program, launcher):
    words, fate = launch_words(launcher, program)
    job = without_sharing(
        site, cluster, f"{words} hpcprof -q {fate} finish 0.1 &&\n"
        'srun --mpi=pmix hpcprof merge "$HPCPROF_OUTPUT"/hpcprof-*')
    assert job.text(".err").count("srun --mpi=pmix hpcprof merge") == 1
    assert summaries(job.text(".out")) == 1


def test_a_mistake_is_said_once_for_all_nodes(site, cluster):
    job = Batch(site, cluster, "srun hpcprof ./missing")
    assert job.await_status() == 127
    assert job.text(".err").count("hpcprof: ") == 1
    assert not list(site.directory.glob(".hpcprof*"))


def test_steps(site, cluster):
    """In a row, at once, heterogeneous, and outside any step."""
    job = Batch(site, cluster, """export HPCPROF_QUIET=1
        srun hpcprof true
        srun --overlap hpcprof sleep 0.2 & srun --overlap hpcprof sleep 0.2
        wait
        srun -N1 -n2 hpcprof true : -N2 -n4 hpcprof sleep 0.1
        hpcprof true""")
    assert job.await_status() == 0 and job.text(".err") == ""
    steps = site.json(*site.results())
    assert sorted(len(step["ranks"]) for step in steps) == [1] + [RANKS] * 4
    assert len({step["job"]["launch_id"] for step in steps}) == 5


def test_a_late_node_joins_the_result_of_another_program(site, cluster):
    job = Batch(site, cluster, """srun -N3 -n3 sh -c 'case $SLURM_PROCID in
        0) exec hpcprof true;;
        1) sleep 0.2; exec hpcprof sleep 1;;
        2) sleep 0.8; exec hpcprof echo;; esac'""")
    assert job.await_status() == 0
    assert len(site.results()) == 1 and len(site.json()["ranks"]) == 3
    assert not list(site.directory.glob(".hpcprof*"))


def test_an_array(site, cluster):
    job = Batch(site, cluster, "srun hpcprof sleep 0.2", "--array=1-2")
    until(lambda: job.text(".status") == "0\n0\n")
    assert len(site.results()) == summaries(job.text(".err")) == 2
    for result in site.results():
        check_whole(site.json(result))


@pytest.mark.long
def test_a_requeued_job(site, cluster):
    job = Batch(site, cluster, """srun hpcprof sh -c \
        'echo ready; [ "$SLURM_RESTART_COUNT" ] || sleep 60'""", "--requeue")
    job.await_ready(RANKS)
    until(lambda: len(list(site.directory.glob("hpcprof-*/*.journal"))) == 3)
    job.slurm("scontrol", "requeue", job.id)
    # Slurm holds it back until the first run's credential has expired.
    until(lambda: job.text(".status").endswith("0\n"), timeout=240)
    first, second = (site.json(result) for result in site.results())
    assert first["job"]["state"] != "finished" and len(first["ranks"]) == RANKS
    check_whole(second)


@pytest.mark.long
@pytest.mark.parametrize("launcher, bare, wrapped", [
    ("pmix", "-N1 -n2", "-N2 -n4"), ("openmpi", "-n 2", "-n 4"),
    ("hydra", "-n 2", "-n 4")])
@pytest.mark.parametrize("first_is_wrapped", [False, True])
def test_only_some_nodes_are_wrapped(site, cluster, program, launcher, bare,
                                     wrapped, first_is_wrapped):
    words, fate = launch_words(launcher, program)
    one, other = ("hpcprof", "") if first_is_wrapped else ("", "hpcprof")
    job = Batch(site, cluster, f"{words} {bare} {one} {fate} finish 0.1 : "
                f"{wrapped} {other} {fate} finish 0.1")
    assert job.await_status() == 0, job.text(".err")
    assert "not every rank" in " ".join(job.text(".err").split())
    assert site.json()["job"]["missing_ranks"] == \
        ([2, 3, 4, 5] if first_is_wrapped else [0, 1])


def submit_recipe(site, cluster, *command):
    recipes = site.directory / "slurm"
    shutil.copytree(ROOT / "contrib" / "slurm", recipes)
    path = {"PATH": f"{site.prefix}/bin:{os.environ['PATH']}"}
    job = site.run(*cluster.head, "sbatch", "--parsable",
                   recipes / "job.sbatch", *command,
                   env=path).stdout.strip()
    return job, recipes, path


def test_the_template_and_the_report_after_it(site, cluster):
    job, recipes, path = submit_recipe(
        site, cluster, "sh", "-c", "sleep 0.$((SLURM_PROCID == 2 ? 6 : 1))")
    site.run(*cluster.head, recipes / "report-after", job, env=path)
    report = site.directory / f"imbalance-{job}.txt"
    until(lambda: report.exists() and "parallel<0.8" in report.read_text())
    assert summaries(report.read_text()) == 1
    assert re.search(r"[Rr]ank 2\b", report.read_text())


def test_the_epilog_finishes_a_killed_jobs_result(site, cluster):
    job, recipes, _ = submit_recipe(site, cluster, "sleep", "60")
    folder = site.directory / "profiles" / job
    until(lambda: len(list(folder.glob("hpcprof-*/*.journal"))) == 2)
    site.run(*cluster.head, "scancel", "--signal=KILL", f"{job}.0")
    [result] = folder.glob("hpcprof-*")
    until(lambda: not site.run(*cluster.head, "squeue", "-hj", job).stdout)
    epilog = recipes / "epilog"
    epilog.write_text(epilog.read_text().replace("/usr/local/bin/hpcprof",
                                                 site.hpcprof))
    as_root = [word for word in cluster.head if "CLUSTER_USER" not in word]
    owner = result.stat()
    subprocess.run(
        [*as_root, "env", f"SLURM_JOB_ID={job}", "SLURM_JOB_NODELIST=n[1-2]",
         "SLURMD_NODENAME=n1", f"SLURM_JOB_UID={owner.st_uid}",
         f"SLURM_JOB_GID={owner.st_gid}", epilog],
        check=True, cwd=site.directory, timeout=60)
    assert "4 ranks" in (result / "report.txt").read_text()
    assert (result / "report.txt").stat().st_uid == owner.st_uid != 0
