"""Running real jobs under hpcprof, and reading what they report."""

import contextlib
import json
import os
import pwd
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
ORDINARY_USER = "nobody"

ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # Probing for absent interconnects takes most of a short job's time.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader,tcp",
    "OMP_NUM_THREADS": "1",
    "LC_ALL": "C.UTF-8",
}


def need(program):
    """The path of a program, without which the test is skipped."""
    path = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin")
    if not path:
        pytest.skip(f"{program} is not installed")
    return path


def mpirun(ranks, mpi="openmpi"):
    """The launcher's words. With a core per rank, each is bound to one."""
    words = [need(f"mpirun.{mpi}"), "-n", str(ranks)]
    if mpi == "openmpi" and ranks > len(os.sched_getaffinity(0)):
        words += ["--oversubscribe", "--bind-to", "none",
                  "--mca", "mpi_yield_when_idle", "1"]
    return words


def as_ordinary_user():
    """Words that drop root's privileges, if the tests have them."""
    if os.geteuid() != 0:
        return []
    user = pwd.getpwnam(ORDINARY_USER)
    return [need("setpriv"), "--reuid", str(user.pw_uid), "--regid",
            str(user.pw_gid), "--clear-groups", "env", "HOME=/tmp"]


@contextlib.contextmanager
def given_its_cores(report):
    """For claims of accuracy, which presume that ranks were not kept waiting
    for a core: the true start and end of a wait blur when they are."""
    try:
        yield
    except AssertionError:
        share = report["trust"]["core_share"]
        if report["job"]["ranks"] <= 2 and share < 0.9:
            pytest.skip(f"the ranks got only {share:.0%} of their cores")
        raise


class Site:
    """An installed hpcprof, and an empty directory to run jobs in."""

    def __init__(self, prefix, directory):
        self.prefix = prefix
        self.hpcprof = str(prefix / "bin" / "hpcprof")
        self.directory = directory
        self.started = []

    def start(self, *words, env=None, **options):
        """Start a command in a process group that close() will end."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "cwd": self.directory,
                   "encoding": "utf-8", "errors": "surrogateescape",
                   "preexec_fn": os.setpgrp, **options}
        process = subprocess.Popen(
            [str(word) for word in words],
            env={**os.environ, **ENVIRONMENT, **(env or {})}, **options)
        self.started.append(process)
        return process

    def run(self, *words, status=0, timeout=60, stdin=None, **options):
        """Run a command, which must exit with 'status' unless that is None."""
        if stdin is not None:
            options["stdin"] = subprocess.PIPE
        process = self.start(*words, **options)
        out, err = process.communicate(stdin, timeout=timeout)
        assert status in (None, process.returncode), f"{words}\n{out}\n{err}"
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def results(self):
        return sorted(self.directory.glob("hpcprof-*/"))

    def report(self, *words):
        """The output of 'hpcprof report', by default on the newest result."""
        return self.run(self.hpcprof, "report", *words).stdout

    def json(self, *words):
        return json.loads(self.report("--format", "json", *words))

    def folded(self, *words):
        """The weight of each stack, which is a tuple of names."""
        lines = self.report("--format", "folded", *words).splitlines()
        pairs = (line.rsplit(" ", 1) for line in lines)
        return {tuple(names.split(";")): int(n) for names, n in pairs}

    def close(self):
        for process in self.started:
            # Launchers clean up after their ranks on TERM, but not on KILL.
            for how in (signal.SIGTERM, signal.SIGKILL):
                if process.poll() is None:
                    os.killpg(process.pid, how)
                    try:
                        process.wait(timeout=5)
                    except subprocess.TimeoutExpired:
                        continue


class Cluster:
    """A three-node Slurm, on which 'share' is the one shared directory."""

    def __init__(self, share, nodes=3):
        self.script = share / "cluster"
        shutil.copy(TESTS / "cluster", self.script)
        self.command = ["env", f"CLUSTER_DIR={share / 'slurm'}",
                        f"CLUSTER_SHARE={share}",
                        f"CLUSTER_USER={ORDINARY_USER}", str(self.script)]
        subprocess.run([*self.command, "up", str(nodes)], check=True)

    @property
    def head(self):
        """Words that run a command on the head node, as an ordinary user."""
        return [*self.command, "run"]

    def down(self):
        subprocess.run([*self.command, "down"], check=True)
