"""Submitting batch scripts to the test cluster, under each launcher."""

import os
import shlex
from pathlib import Path

import pytest

from harness import need
from launching import until

RANKS = 6

# Each launcher's words inside a batch script, and the MPI that suits it.
LAUNCHERS = {
    "pmix": ("srun --mpi=pmix", "openmpi"),
    "pmi2": ("srun --mpi=pmi2 --kill-on-bad-exit", "mpich"),
    "none": ("srun --mpi=none --kill-on-bad-exit", "mpich"),
    "openmpi": ("mpirun.openmpi --bind-to none", "openmpi"),
    "hydra": ("mpirun.mpich", "mpich"),
}


def launch_words(launcher, program):
    """The launcher's words, and fate.c built for it."""
    if launcher in LAUNCHERS:
        words, mpi = LAUNCHERS[launcher]
        need(words.split()[0])
        return words, program("launch/fate.c", mpi=mpi)
    prefix = os.environ.get("HPCPROF_TEST_OPENMPI5")
    if not prefix:
        pytest.skip("HPCPROF_TEST_OPENMPI5 names no prefix of Open MPI 5")
    fate = program("launch/fate.c", f"-I{prefix}/include", f"-L{prefix}/lib",
                   f"-Wl,-rpath,{prefix}/lib", "-lmpi")
    return f"{prefix}/bin/mpirun --bind-to none", fate


class Batch:
    """A script of two ranks on each of three nodes, run by sbatch."""

    def __init__(self, site, cluster, script, *options):
        self.site = site
        self.cluster = cluster
        self.name = f"job{len(list(site.directory.glob('job*.sh')))}"
        self.file(".sh").write_text(
            f"#!/bin/bash\ntrap : TERM INT\n"
            f"PATH={shlex.quote(str(site.prefix / 'bin'))}:$PATH\n"
            f"{script}\necho $? >> {self.name}.status\n")
        self.id = self.slurm(
            "sbatch", "--parsable", "-N3", "--ntasks-per-node=2",
            "--open-mode=append", "-o", self.file(".out"), "-e",
            self.file(".err"), *options, self.file(".sh")).strip()

    def file(self, suffix) -> Path:
        return self.site.directory / (self.name + suffix)

    def text(self, suffix):
        path = self.file(suffix)
        return path.read_text(errors="replace") if path.exists() else ""

    def slurm(self, *words):
        return self.site.run(*self.cluster.head, *words).stdout

    def await_ready(self, count=1):
        until(lambda: self.text(".out").count("ready") >= count, timeout=60)

    def await_status(self, timeout=60):
        """The status of the script's last command."""
        return int(until(lambda: self.text(".status").strip(), timeout))

    def await_gone(self, timeout=60):
        until(lambda: not self.slurm("squeue", "-h", "-j", self.id), timeout)
