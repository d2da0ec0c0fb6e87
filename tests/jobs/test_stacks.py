"""Time goes to the right callers, through every shape of stack."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from harness import TESTS, as_ordinary_user, mpirun, need
from stacks import (complete_share, need_perf_events, planted, seconds,
                    warning_codes)

pytestmark = pytest.mark.statistical

UNIT_S = 0.12
SLACK_S = 0.04  # a function gains or loses a sample at each end


@pytest.fixture(scope="module")
def libraries(program):
    """Twins, which the loader puts at one address, with no build id."""
    return [program("probe/library.c", "-shared", "-fPIC", f"-DWORK={name}",
                    "-Wl,--build-id=none") for name in ("first", "other")]


@pytest.fixture(scope="module")
def shapes(new_site, program, libraries):
    site = new_site()
    run = site.run(*as_ordinary_user(), site.hpcprof, "-F", 250,
                   program("probe/shapes.c"), UNIT_S, *libraries)
    return SimpleNamespace(site=site, truth=planted(run), folded=site.folded())


@pytest.mark.parametrize("caller, leaves", [
    ("copy", {"memcpy", "memmove"}), ("clock", {"clock_gettime"}),
    ("hop", {"strlen", "[plt]"})])
def test_leaf_time_is_split_between_its_callers(shapes, caller, leaves):
    much, little = f"{caller}_much", f"{caller}_little"
    seen = seconds(shapes.folded, much), seconds(shapes.folded, little)
    truth = shapes.truth[much], shapes.truth[little]
    assert seen[0] / sum(seen) == pytest.approx(truth[0] / sum(truth),
                                                abs=0.05)
    assert any(much in stack and any(leaf in stack[-1] for leaf in leaves)
               for stack in shapes.folded)


def test_callers_view_names_both_callers(shapes):
    rows = shapes.site.json("--view", "callers")["view"]
    callers = {row["caller"] for row in rows
               if "memcpy" in row["name"] or "memmove" in row["name"]}
    assert {"copy_much", "copy_little"} <= callers


@pytest.mark.parametrize("name", ["recurse", "huge_frame", "with_alloca",
                                  "signalled"])
def test_stacks_are_whole(shapes, name):
    assert seconds(shapes.folded, "_start", "main", name, "burn") == (
        pytest.approx(shapes.truth[name], abs=SLACK_S))


def test_all_500_frames_are_there(shapes):
    assert max(stack.count("recurse") for stack in shapes.folded) == 500


def test_unloaded_libraries_keep_their_own_names(shapes):
    for name in ("first", "other"):
        assert seconds(shapes.folded, "main", name) == pytest.approx(
            UNIT_S, abs=SLACK_S)


def test_nearly_no_stack_is_incomplete(shapes):
    assert complete_share(shapes.site.json()) > 0.995


@pytest.mark.parametrize("how", [[], ["--no-preload"]], ids=["probe", "perf"])
def test_samples_fall_in_step_with_no_loop(site, program, how):
    if how:
        need_perf_events(site)
    site.run(site.hpcprof, *how, "-F", 50, program("probe/rhythm.c"))
    folded = site.folded()
    assert sum(seconds(folded, f"beat_{i}") > 0 for i in range(5)) >= 4


def test_stripped_program_is_unwound(site, program):
    site.run(site.hpcprof, program("probe/shapes.c", "-s"), 0.02)
    assert complete_share(site.json()) == 1
    assert max(map(len, site.folded())) > 500


def test_fortran_stacks_are_whole(site, program):
    site.run(site.hpcprof, program("probe/crash.f90", "-fstack-arrays"))
    assert complete_share(site.json()) > 0.97
    assert seconds(site.folded(), "_start", "solver::relax") > 0.4


def test_children_are_followed_through_fork_and_exec(site, program):
    awkward = program("probe/awkward.c")
    site.run(site.hpcprof, "sh", "-c",
             f"{awkward} fork_child; exec {awkward} reset_all")
    folded = site.folded()
    for habit in ("fork_child", "reset_all"):
        assert seconds(folded, "main", habit, "work") == pytest.approx(
            0.1, abs=SLACK_S)


def test_perf_signal_stands_in_for_timers(site, program):
    need_perf_events(site)
    for habit in ("close_all", "block_all", "use_sigurg", "fork_child"):
        site.run(site.hpcprof, program("probe/awkward.c"), habit,
                 env={"HPCPROF_TRIGGER": "perf"})
        assert seconds(site.folded(), "work") == pytest.approx(0.1, abs=0.05)
    timers = site.run(site.hpcprof, "cat", "/proc/self/timers",
                      "/proc/self/maps", env={"HPCPROF_TRIGGER": "perf"})
    assert "[perf_event]" in timers.stdout and "ClockID" not in timers.stdout


def test_rate_drops_when_unwinding_is_dear(site, program):
    run = site.run(site.hpcprof, "-F", 250, program("probe/abyss.c"), 1.5)
    report = site.json()
    assert "sampling_slowed" in warning_codes(report)
    assert report["ranks"][0]["samples"] < 0.6 * 250 * 1.5
    # Its stacks pass the limit of depth too, and are labelled so.
    assert seconds(site.folded(), "[truncated]", "burn") + seconds(
        site.folded(), "[unsampled]") == pytest.approx(
            planted(run)["descend"], rel=0.2)


def test_probe_links_libc_alone_and_exports_little(prefix):
    probe = prefix / "lib" / "hpcprof" / "libhpcprof-probe.so"
    text = subprocess.check_output([need("objdump"), "-pT", probe], text=True)
    lines = [line.split() for line in text.splitlines()]
    assert {line[1].split(".")[0] for line in lines if "NEEDED" in line} <= {
        "libc", "libdl", "libpthread", "ld-linux-aarch64"}
    assert {line[-1] for line in lines if ".text" in line and "g" in line} == {
        "sigaction", "signal", "bsd_signal", "sysv_signal", "__sysv_signal",
        "sigaltstack", "sigprocmask", "pthread_sigmask", "pthread_create",
        "thrd_create", "mlockall", "__asan_default_options",
        "hpcprof_probe_api"}


def water_box(site):
    """The words that run GROMACS on a box of water, which this prepares."""
    (site.directory / "topol.top").write_text(
        '#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spc.itp"\n'
        "[ system ]\nwater\n[ molecules ]\n")
    (site.directory / "grompp.mdp").write_text(
        "nsteps=1500\ndt=0.002\ncoulombtype=PME\n")
    gmx = need("gmx_mpi")
    site.run(gmx, "solvate", "-cs", "spc216", "-box", 3.72412, "-o",
             "conf.gro", "-p", "topol.top")
    site.run(gmx, "grompp", "-maxwarn", 3)
    return [gmx, "mdrun", "-ntomp", 1]


@pytest.mark.long
@pytest.mark.parametrize("name", ["lammps", "gromacs", "python", "fortran"])
def test_real_programs_have_whole_stacks(site, program, name):
    launcher, *command = {
        "lammps": lambda: [mpirun(2), need("lmp"), "-in", TESTS / "in.slab"],
        "gromacs": lambda: [mpirun(2), *water_box(site)],
        "python": lambda: [[], sys.executable, "-c", "import json, re\n"
                           "for i in range(300000):"
                           " re.findall('[0-9]', json.dumps([i] * 50))"],
        "fortran": lambda: [[], "sh", "-c", "for i in $(seq 10); do $0; done",
                            program("probe/crash.f90", "-fstack-arrays")],
    }[name]()
    site.run(*launcher, site.hpcprof, "-F", 250, *command, timeout=300)
    assert complete_share(site.json()) >= 0.999
