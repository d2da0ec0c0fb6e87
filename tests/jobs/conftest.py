"""Fixtures for the tests that run real jobs."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import ROOT, TESTS, Cluster, Site, need

COMPILERS = {
    ".c": ("cc", "mpicc"),
    ".cpp": ("c++", "mpicxx"),
    ".f90": ("gfortran", "mpif90"),
}


def pytest_addoption(parser):
    parser.addoption("--build", default=ROOT / "build", type=Path,
                     help="the build directory to install and test")
    parser.addoption("--long", action="store_true",
                     help="also run the tests that take minutes")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: runs only with --long")
    config.addinivalue_line(
        "markers", "statistical: judges samples or times")


def pytest_runtest_setup(item):
    if "long" in item.keywords and not item.config.getoption("long"):
        pytest.skip("takes too long for every run; use --long")


@pytest.fixture(scope="session")
def share():
    """A directory that every user and every test node can reach."""
    path = Path(tempfile.mkdtemp(prefix="hpcprof-tests."))
    path.chmod(0o755)
    yield path
    shutil.rmtree(path)


@pytest.fixture(scope="session")
def build(pytestconfig):
    return pytestconfig.getoption("build").resolve()


@pytest.fixture(scope="session")
def prefix(share, build):
    """Where the build under test is installed."""
    subprocess.run(["cmake", "--install", build, "--prefix", share / "prefix"],
                   check=True, stdout=subprocess.DEVNULL)
    return share / "prefix"


@pytest.fixture(scope="session")
def new_site(share, prefix):
    """Makes a Site, for fixtures that share one job among several tests."""
    sites = []

    def make():
        directory = Path(tempfile.mkdtemp(prefix="job.", dir=share))
        directory.chmod(0o777)
        sites.append(Site(prefix, directory))
        return sites[-1]

    yield make
    for made in sites:
        made.close()


@pytest.fixture
def site(new_site):
    made = new_site()
    yield made
    made.close()


@pytest.fixture(scope="session")
def program(share):
    """Compiles a file of tests/programs once, and returns the executable."""
    built = {}

    def compile_once(name, *flags, mpi=None):
        source = TESTS / "programs" / name
        if (name, flags, mpi) not in built:
            plain, wrapper = COMPILERS[source.suffix]
            folder = share / "programs" / str(len(built))
            folder.mkdir(parents=True, exist_ok=True)
            subprocess.run(
                [need(f"{wrapper}.{mpi}" if mpi else plain), "-O2", "-g",
                 "-D_GNU_SOURCE", "-I", ROOT, "-pthread", source,
                 "-o", source.stem, *flags], check=True, cwd=folder)
            built[name, flags, mpi] = folder / source.stem
        return built[name, flags, mpi]

    return compile_once


@pytest.fixture(scope="session")
def cluster(share):
    if os.geteuid() != 0:
        pytest.skip("the test cluster needs root")
    for daemon in ("slurmctld", "slurmd", "munged", "ip"):
        need(daemon)
    if subprocess.run(["unshare", "--net", "--mount", "--pid", "--fork",
                       "true"]).returncode != 0:
        pytest.skip("namespaces cannot be made here")
    made = Cluster(share)
    yield made
    made.down()
