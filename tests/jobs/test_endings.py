"""Whatever ends a job on the cluster, the report shows all of its ranks."""

import re
import signal
import time

import pytest

from batch import LAUNCHERS, RANKS, Batch, launch_words
from harness import mpirun
from launching import processes_in, read_line, send, summaries, until

EVERY_RUN = {("pmix", "abort"), ("hydra", "segv"), ("openmpi", "kill")}
ENDINGS = ["segv", "abort", "exit", "deadlock", "ctrl-c", "scancel", "kill"]
NOTICES = {"segv": "rank 1 had a process crash with signal 11",
           "abort": "rank 1 called MPI_Abort",
           "exit": "rank 1 exited with status 3"}
MAY_LOSE_S = 2


def processes_named(site, *names):
    return [pid for name in names
            for pid in processes_in(site.directory, name)]


def notices(text):
    """What each line that points to the result says has happened, and where
    the result is."""
    return re.findall(r"hpcprof: (.*); see: hpcprof report (\S+)", text)


def interrupt(site, launcher):
    if LAUNCHERS[launcher][0].startswith("srun"):
        # The first only asks for the status; the lowest id is not its helper.
        srun = processes_named(site, "srun")[:1]
        send(srun, signal.SIGINT)
        time.sleep(0.2)
        send(srun, signal.SIGINT)
    else:
        send(processes_named(site, "mpirun.openmpi", "mpirun.mpich"),
             signal.SIGINT)


def kill_all(site):
    """Stopped first, so that none of them sees another die."""
    victims = processes_named(site, "hpcprof", "hpcprof-agent", "fate",
                              "hpcprof-leader", "signal-witness")
    send(victims, signal.SIGSTOP)
    send(victims, signal.SIGKILL)


def run_to_end(site, cluster, command, launcher, ending, seconds):
    """Returns the launcher's status."""
    fate = ending if ending in ENDINGS[:4] else "forever"
    job = Batch(site, cluster, f"{command} {fate} {seconds}")
    if ending != "abort":  # Hydra may then drop what the ranks have printed.
        job.await_ready()
    if ending in ("deadlock", "scancel"):
        time.sleep(0.5)
        job.slurm("scancel", job.id)
    elif ending == "ctrl-c":
        interrupt(site, launcher)
    elif ending == "kill":
        kill_all(site)
    elif (launcher, ending) == ("hydra", "exit"):
        time.sleep(1)  # Hydra may leave the other nodes' ranks running.
        job.slurm("scancel", job.id)
    status = job.await_status()
    job.await_gone()
    until(lambda: not processes_in(site.directory), timeout=10)
    return status


def check_all_ranks(site, seconds):
    report = site.json()
    assert report["job"]["missing_ranks"] == []
    assert len(report["ranks"]) == RANKS
    for rank in report["ranks"]:
        assert rank["wall_s"] > seconds - MAY_LOSE_S
    return report


@pytest.mark.parametrize("launcher, ending", [
    pytest.param(launcher, ending, marks=[] if (launcher, ending) in EVERY_RUN
                 else [pytest.mark.long])
    for launcher in LAUNCHERS for ending in ENDINGS])
def test_ending(site, cluster, program, pytestconfig, launcher, ending):
    words, fate = launch_words(launcher, program)
    thorough = pytestconfig.getoption("long")
    seconds = 3.5 if thorough else 0.7
    status = run_to_end(site, cluster, f"{words} hpcprof {fate}", launcher,
                        ending, seconds)
    report = check_all_ranks(site, seconds)
    end = report["ranks"][1]["end"]
    said = notices((site.directory / "job0.err").read_text())
    # scancel may first kill whatever passes the ranks' output on.
    if said or ending in NOTICES:
        [(what, where)] = said
        assert [where] == [str(result) for result in site.results()]
        assert what.startswith(NOTICES.get(ending, "rank 0 "))
    if ending == "segv":
        assert end["signal"] == signal.SIGSEGV and "meet_fate" in end["stack"]
    if ending == "abort":
        assert end["in_mpi"] == "MPI_Abort"
    if ending == "ctrl-c" and words.startswith("srun"):
        assert status in (130, 137)  # Its SIGKILL races with the ranks' ends.
    # Across nodes, Hydra's own status varies from run to run, or it hangs.
    elif launcher != "hydra" and (thorough or ending != "kill"):
        assert any(status == run_to_end(site, cluster, f"{words} {fate}",
                                        launcher, ending, 0.1)
                   for _ in range(3))


@pytest.mark.parametrize("ending", [
    "segv", *(pytest.param(ending, marks=pytest.mark.long)
              for ending in ["abort", "ctrl-c"])])
def test_hydras_status_on_one_node(site, program, ending):
    def status(*wrapper):
        job = site.start(*mpirun(3, "mpich"), *wrapper,
                         program("launch/fate.c", mpi="mpich"),
                         "forever" if ending == "ctrl-c" else ending, "0.1")
        if ending == "ctrl-c":
            read_line(job)
            job.send_signal(signal.SIGINT)
        job.communicate(timeout=30)
        return job.returncode

    profiled = {status(site.hpcprof) for _ in range(2)}
    assert any(status() in profiled for _ in range(5))
    until(lambda: not processes_in(site.directory))
    assert len(site.json()["ranks"]) == 3


@pytest.mark.parametrize("mpi", ["mpich", "openmpi"])
def test_ctrl_c_gets_a_summary_before_mpirun_returns(site, program, mpi):
    if "(Open MPI) 5" in site.run(mpirun(2, mpi)[0], "--version").stdout:
        pytest.skip("Open MPI 5 drops the ranks' output after Ctrl-C")
    job = site.start(*mpirun(2, mpi), site.hpcprof,
                     program("launch/fate.c", mpi=mpi), "forever", "0.1")
    read_line(job)
    job.send_signal(signal.SIGINT)
    err = job.communicate(timeout=30)[1]
    assert len(notices(err)) == summaries(err) == 1


def test_ranks_that_fail_alike_point_to_the_result_once(site):
    result = site.run(*mpirun(4, "mpich"), site.hpcprof, "sh", "-c",
                      "sleep 0.$PMI_RANK; exit 1", status=1)
    assert len(notices(result.stderr)) == summaries(result.stderr) == 1
    assert not list(site.directory.glob("hpcprof-*/.*"))


def test_a_failed_job_without_a_shared_directory_says_what_to_run(
        site, cluster, program):
    words, fate = launch_words("pmix", program)
    job = Batch(site, cluster, f"""
        {words} hpcprof -o /tmp/{site.directory.name} {fate} abort 0.7 2> err
        eval "$(sed -n 's/.*run on them: \\(.*\\))$/\\1/p' err)" """)
    assert job.await_status() == 0
    assert f"{RANKS} ranks on 3 nodes" in job.text(".out")


@pytest.mark.long
def test_the_time_limit_and_its_warning(new_site, cluster, program):
    """All at once, because no limit is shorter than a minute."""
    jobs = {}
    for launcher in ["pmix", "pmi2", "openmpi", "hydra"]:
        words, fate = launch_words(launcher, program)
        warning = ["--signal=USR1@60"] if words.startswith("srun") else []
        jobs[launcher] = Batch(new_site(), cluster,
                               f"{words} hpcprof {fate} forever 0", "--time=1",
                               *warning)
    for launcher, job in jobs.items():
        job.await_gone(timeout=180)
        report = check_all_ranks(job.site, 0.9 * 58)
        assert "time limit" in report["job"]["end_reason"].replace("_", " ")
        if launcher.startswith("pmi"):
            assert job.text(".out").count("got USR1") == RANKS
