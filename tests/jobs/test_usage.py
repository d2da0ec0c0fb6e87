"""Mistakes get one clear line, and a result never touches an earlier one."""

import os

import pytest

from harness import as_ordinary_user, mpirun
from launching import codes, processes_in, summaries, until


def complaints(result):
    return [line for line in result.stderr.splitlines()
            if line.startswith("hpcprof: ")]


@pytest.mark.parametrize("words, status, part", [
    (["--stat"], 125, "no program"),
    (["--quite", "true"], 125, "--quiet"),
    (["-e", "cyclez", "touch", "ran"], 125, "cyclez"),
    (["--duration", "1", "touch", "ran"], 125, "-p"),
    (["no-such-program"], 127, "no-such-program"),
    (["/dev/null"], 126, "/dev/null"),
    (["-S", "a.hpcstruct", "hpctoolkit-a-measurements"], 125, "HPCToolkit"),
    (["report", "nowhere"], 2, "nowhere"),
])
def test_one_line_and_nothing_left(site, words, status, part):
    result = site.run(site.hpcprof, *words, status=status)
    assert len(result.stderr.splitlines()) == 1 and part in result.stderr
    assert not os.listdir(site.directory)


@pytest.mark.parametrize("mpi, words, status", [
    ("openmpi", ["--stat"], 125),
    ("mpich", ["./missing"], 127),
])
def test_one_line_for_a_whole_job(site, mpi, words, status):
    result = site.run(*mpirun(3, mpi), site.hpcprof, *words, status=status)
    assert len(complaints(result)) == 1


def test_a_mistake_that_only_another_rank_makes(site):
    result = site.run(*mpirun(1, "mpich"), "true", ":", "-n", "1",
                      site.hpcprof, "./missing", status=127)
    assert len(complaints(result)) == 1


@pytest.mark.parametrize("typed, corrected", [
    ("srun -n 4 ./app", "srun -n 4 hpcprof ./app"),
    ("-- srun -n4 --exclusive ./app -x",
     "srun -n4 --exclusive hpcprof ./app -x"),
    ("--stat /usr/bin/mpirun.openmpi --mca btl self -np 2 sleep 1",
     "/usr/bin/mpirun.openmpi --mca btl self -np 2 hpcprof --stat sleep 1"),
    ("-o out mpiexec -n 2 app in", "mpiexec -n 2 hpcprof -o out app in"),
    ("srun -p test --mem 4G app", "srun -p test --mem 4G hpcprof app"),
    ("flux run -n 2 ./app", "flux run -n 2 hpcprof ./app"),
])
def test_a_launcher_as_the_command(site, typed, corrected):
    result = site.run(site.hpcprof, *typed.split(), status=125)
    assert result.stderr.endswith(f" {corrected}\n")
    assert not os.listdir(site.directory)


def test_a_launcher_can_be_forced(site):
    site.run(site.hpcprof, "--allow-launcher", *mpirun(1, "mpich"), "true")
    assert "launcher_inside" not in codes(site.json())


@pytest.mark.parametrize("options, mpi", [
    ([], "openmpi"), (["--stat"], "mpich"), (["--no-preload"], "mpich")])
def test_a_script_that_starts_a_launcher(site, options, mpi):
    line = " ".join(mpirun(1, mpi))
    result = site.run(site.hpcprof, "-q", *options, "sh", "-c",
                      f"{line} sleep 0.5; true")
    assert "started a launcher" in result.stderr


def test_help_and_version(site):
    assert "--sample-ranks" in site.run(site.hpcprof, "--help").stdout
    assert site.run(site.hpcprof, "--version").stdout.startswith("hpcprof 0.")


def test_an_unwritable_directory_costs_only_the_files(site):
    site.directory.chmod(0o555)
    result = site.run(*as_ordinary_user(), *mpirun(2), site.hpcprof,
                      "echo", "fine")
    assert result.stdout == "fine\n" * 2
    assert summaries(result.stderr) == 1 and "2 ranks" in result.stderr
    assert result.stderr.count("not stored") == 1
    assert not os.listdir(site.directory)


def test_an_ordinary_user_gets_three_files(site, program):
    result = site.run(*as_ordinary_user(), *mpirun(2), site.hpcprof,
                      "-o", "a/b",
                      program("launch/fate.c", mpi="openmpi"), "finish", "0.2")
    assert summaries(result.stderr) == 1
    [made] = (site.directory / "a/b").iterdir()
    assert made.name.startswith("hpcprof-fate-")
    assert sorted(os.listdir(made)) == \
        ["profile.hpcprof", "report.html", "report.txt"]
    assert site.json(made)["job"]["mpi_source"] == "intercepted"
    assert not processes_in(site.directory)


STEP = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_PROCID": "0",
        "SLURM_STEP_NUM_TASKS": "1"}


def test_a_reused_id_joins_no_earlier_result(site):
    site.run(site.hpcprof, "sh", "-c", "exit 1", env=STEP, status=1)
    site.run(site.hpcprof, "sh", "-c", "sleep 0.2; kill -9 $PPID; sleep 0.1",
             env=STEP, status=-9)
    until(lambda: not processes_in(site.directory))
    site.run(site.hpcprof, "sh", "-c", "exit 3", env=STEP, status=3)
    assert [(made.name, site.json(made)["ranks"][0]["end"]["exit_code"])
            for made in site.results()] == [
        ("hpcprof-sh-7.0", 1), ("hpcprof-sh-7.0-2", None),
        ("hpcprof-sh-7.0-3", 3)]


def test_a_link_planted_under_the_results_name_is_not_followed(site):
    (site.directory / "elsewhere").mkdir()
    (site.directory / "hpcprof-true-7.0").symlink_to("elsewhere")
    site.run(site.hpcprof, "true", env=STEP)
    assert not os.listdir(site.directory / "elsewhere")
    assert (site.directory / "hpcprof-true-7.0-2/report.txt").exists()


def test_two_runs_in_one_launch_get_two_results(site):
    result = site.run(*mpirun(2, "mpich"), "sh", "-c",
                      '"$0" sleep 0.$((2 * PMI_RANK)); "$0" sleep 0',
                      site.hpcprof)
    assert summaries(result.stderr) == 2
    assert [len(site.json(made)["ranks"]) for made in site.results()] == [2, 2]


def test_different_programs_get_one_result(site):
    site.run(*mpirun(1, "mpich"), site.hpcprof, "true", ":", "-n", "1",
             site.hpcprof, "sleep", "0.1")
    assert len(os.listdir(site.directory)) == 1
    assert len(site.json()["ranks"]) == 2


def test_a_launcher_of_another_mpi(site, program):
    """MPICH's ranks then each run alone, and nothing else says so."""
    result = site.run(*mpirun(2), site.hpcprof, "-q",
                      program("launch/fate.c", mpi="mpich"), "finish", "0")
    assert result.stderr.count("MPI sees each as a job of 1") == 1


def test_sample_ranks_and_delay(site):
    site.run(*mpirun(2, "mpich"), site.hpcprof, "--sample-ranks", "1",
             "--delay", "0.5", "sleep", "1")
    first, second = site.json()["ranks"]
    assert not first["samples"] and second["samples"]
    assert 0.4 < first["wall_s"] < 0.95
