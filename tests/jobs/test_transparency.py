"""A job sees the same with hpcprof as without it."""

import os
import re
import resource
import signal
from pathlib import Path

import pytest

from harness import mpirun, need
from launching import codes, read_line, summaries


def both_ways(site, *words, **options):
    """Run a command bare and profiled; output and status must be equal."""
    bare = site.run(*words, status=None, **options)
    profiled = site.run(site.hpcprof, "--", *words, status=None, **options)
    assert (profiled.returncode, profiled.stdout) == \
        (bare.returncode, bare.stdout), profiled.stderr
    return profiled


@pytest.mark.parametrize("code", [0, 1, 42, 125, 255])
def test_exit_code(site, code):
    assert both_ways(site, "sh", "-c", f"exit {code}").returncode == code
    assert site.json()["ranks"][0]["end"]["exit_code"] == code


@pytest.mark.parametrize("name", ["SEGV", "ABRT", "KILL", "TERM", "PIPE"])
def test_death_by_a_signal_is_raised_again(site, name):
    number = signal.Signals["SIG" + name]
    result = both_ways(site, "sh", "-c", f"kill -{name} $$")
    assert result.returncode == -number
    assert site.json()["ranks"][0]["end"]["signal"] == number


def test_a_core_dump_is_the_applications_and_shows_in_the_status(site):
    if re.search("[/|@]", Path("/proc/sys/kernel/core_pattern").read_text()):
        pytest.skip("cores do not go to the working directory here")
    if resource.getrlimit(resource.RLIMIT_CORE)[1] != resource.RLIM_INFINITY:
        pytest.skip("the size of cores is limited here")
    (site.directory / "tmp").mkdir()
    job = site.start("sh", "-c", 'ulimit -c unlimited; exec "$@"', "sh",
                     site.hpcprof, "-o", "out", "sh", "-c", "kill -SEGV $$",
                     env={"TMPDIR": "tmp"})
    death = os.waitid(os.P_PID, job.pid, os.WEXITED | os.WNOWAIT)
    assert (death.si_code, death.si_status) == (os.CLD_DUMPED, signal.SIGSEGV)
    job.communicate(timeout=20)
    [core] = (path for path in site.directory.iterdir() if path.is_file())
    assert "from 'sh -c" in site.run(need("file"), core).stdout
    assert not os.listdir(site.directory / "tmp")


def test_a_hangup_under_nohup_does_not_explain_a_later_failure(site):
    job = site.start("nohup", site.hpcprof, "sh", "-c",
                     "echo ready; until [ -e go ]; do sleep 0.05; done; false")
    read_line(job)
    os.killpg(job.pid, signal.SIGHUP)
    (site.directory / "go").touch()
    assert job.wait(timeout=20) == 1
    assert site.json()["job"]["state"] == "failed"


def test_standard_input(site):
    text = "line\n" * 100000
    assert both_ways(site, "cat", stdin=text).stdout == text
    assert site.run(*mpirun(1), site.hpcprof, "cat", stdin="a\n").stdout \
        == "a\n"


def test_odd_arguments(site):
    odd = ["", " ", "--help", "-o", "--", "a\nb", "$x", "'\"", "\udcff", "*"]
    result = site.run(site.hpcprof, "printf", "[%s]", *odd)
    assert result.stdout == "".join(f"[{word}]" for word in odd)


def test_a_program_named_like_a_command_and_without_a_first_line(site):
    script = site.directory / "report"
    script.write_text("echo mine\n")
    script.chmod(0o755)
    assert site.run(site.hpcprof, "./report").stdout == "mine\n"


def test_descriptors(site):
    with open(os.devnull) as extra:
        both_ways(site, "ls", "/proc/self/fd", pass_fds=[extra.fileno()])
    closed = 'exec "$@" ls /proc/self/fd <&- 2>&-'
    assert site.run("sh", "-c", closed, "sh", site.hpcprof).stdout == \
        site.run("sh", "-c", closed, "sh").stdout


def test_closed_descriptors_are_seen_at_once(site):
    job = site.start("sh", "-c", 'exec "$@" 3>&1', "sh", site.hpcprof,
                     "sh", "-c", "exec >&- 3>&-; exec sleep 60")
    assert job.stdout.read() == ""
    assert job.poll() is None


def test_limits_binding_and_signal_dispositions(site):
    def prepare():
        os.setpgrp()
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 200))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, -1))
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})

    both_ways(site, "grep", "-hE", "^(Max |Cpus_allowed|SigBlk|SigIgn|Umask)",
              "/proc/self/limits", "/proc/self/status", preexec_fn=prepare)
    assert "not_preloaded" not in codes(site.json())


def test_a_launchers_binding(site):
    show = ["grep", "Cpus_allowed_list", "/proc/self/status"]
    assert sorted(site.run(*mpirun(2), site.hpcprof, *show).stdout.split()) \
        == sorted(site.run(*mpirun(2), *show).stdout.split())


@pytest.mark.parametrize("limit", ["-f 0", "-v 200000", "-n 32"])
def test_tight_limits_cost_neither_job_nor_summary(site, limit):
    result = site.run("sh", "-c", f'ulimit {limit}; exec "$0" echo fine',
                      site.hpcprof)
    assert result.stdout == "fine\n"
    assert summaries(result.stderr) == 1


def test_the_users_own_preload_stays(site):
    result = site.run(site.hpcprof, "printenv", "LD_PRELOAD",
                      env={"LD_PRELOAD": "libm.so.6"})
    assert result.stdout.endswith(":libm.so.6\n")


def test_no_preload_leaves_the_environment_alone(site):
    assert site.run(site.hpcprof, "--no-preload", "env").stdout == \
        site.run("env").stdout


def test_disabled(site):
    job = site.start(site.hpcprof, "-F", "50", "sh", "-c", "echo $$",
                     env={"HPCPROF_DISABLE": "1"})
    assert job.communicate(timeout=20) == (f"{job.pid}\n", "")
    assert not site.results()


@pytest.mark.parametrize("flag, code", [
    ("-static", "static_program"),
    ("-fsanitize=address", "sanitized_program"),
])
def test_programs_that_take_no_preload(site, program, flag, code):
    executable = program("launch/environment.c", flag)
    assert both_ways(site, executable).stdout == "no preload\n"
    assert code in codes(site.json())


def test_a_sanitized_program_behind_a_script(site, program):
    executable = program("launch/environment.c", "-fsanitize=address")
    site.run(site.hpcprof, "sh", "-c", f"{executable}; exit $?")


def test_a_container_runtime_is_not_preloaded(site, program):
    (site.directory / "apptainer").symlink_to(program("launch/environment.c"))
    result = site.run(site.hpcprof, "-q", "./apptainer", "exec", "a.sif", "b")
    assert result.stdout == "no preload\n"
    assert "inside" in result.stderr


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_a_job_without_mpi_under_an_mpi_launcher(site, mpi):
    """Hydra kills a job whose ranks used PMI and did not finalise it."""
    result = site.run(*mpirun(3, mpi), site.hpcprof, need("sh"), "-c",
                      "sleep 0.$((3 * ${PMI_RANK:-$PMIX_RANK})); echo done")
    assert result.stdout == "done\n" * 3
    assert summaries(result.stderr) == 1
    ranks = site.json()["ranks"]
    assert [rank["end"]["exit_code"] for rank in ranks] == [0] * 3
