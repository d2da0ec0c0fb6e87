"""The probe hangs and disturbs nothing, and still gets its samples."""

import resource

import pytest

from harness import as_ordinary_user
from stacks import complete_share, need_perf_events, seconds, warning_codes

STORMS = ["storm_dlopen", "storm_iterate", "storm_throw", "storm_malloc",
          "short_life"]


@pytest.mark.parametrize("habit", [
    "block_all", "reset_all", "use_sigurg", "use_sigprof", "close_all",
    "tiny_stack", "small_signal_stack", "used_signal_stack", "c11_thread",
    "mend_faults"])
def test_habit_behaves_as_without_hpcprof(site, program, habit):
    awkward = program("probe/awkward.c", "-Wl,-z,now")
    site.run(awkward, habit)
    site.run(site.hpcprof, awkward, habit)
    assert seconds(site.folded(), "work", "burn") == pytest.approx(
        0.1, abs=0.05)
    report = site.json()
    assert not warning_codes(report)
    assert "crash" not in {finding["kind"] for finding in report["findings"]}


@pytest.mark.parametrize("user", ["as invoked", "ordinary"])
def test_mlockall_locks_the_programs_memory_alone(site, program, user):
    if 0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < 8 << 20:
        pytest.skip("ulimit -l is under 8 MB here")
    limited = [*(as_ordinary_user() if user == "ordinary" else []),
               "sh", "-c", 'ulimit -l 8192; exec "$@"', "-"]
    command = [program("probe/awkward.c", "-Wl,-z,now"), "lock_memory"]
    site.run(*limited, *command)
    site.run(*limited, site.hpcprof, *command)
    assert seconds(site.folded(), "work", "burn") == pytest.approx(
        0.1, abs=0.05)


@pytest.mark.parametrize("how", [[], ["--no-preload"]], ids=["probe", "perf"])
def test_stacks_are_whole_after_the_main_thread_ends(site, program, how):
    if how:
        need_perf_events(site)
    site.run(site.hpcprof, *how, program("probe/awkward.c", "-Wl,-z,now"),
             "end_main_first")
    folded = site.folded()
    assert seconds(folded, "work_and_nap", "burn") == pytest.approx(
        0.1, abs=0.05)
    assert seconds(folded, "work_and_nap", "nap", asleep=True) > 0.1


@pytest.mark.parametrize("duration_s, trigger", [
    (2, "timer"), pytest.param(30, "timer", marks=pytest.mark.long),
    pytest.param(30, "perf", marks=pytest.mark.long)])
def test_storms_at_the_highest_rate(site, program, duration_s, trigger):
    run = site.run(site.hpcprof, "-F", 10000, program("probe/storms.cpp"),
                   duration_s, program("probe/library.c", "-shared", "-fPIC"),
                   env={"HPCPROF_TRIGGER": trigger})
    assert run.stdout == "calm\n"
    report, folded = site.json(), site.folded()
    assert sum(seconds(folded, storm) > 0 for storm in STORMS) >= 3
    assert complete_share(report) > 0.95
    assert len(report["threads"]) < 1000


def test_child_without_the_probe_is_not_left_out_in_silence(site, program):
    site.run(site.hpcprof, "env", "-i", program("probe/abyss.c"), 0.6)
    assert warning_codes(site.json()) == {"threads_unsampled"}
    assert seconds(site.folded(), "[unsampled]") == pytest.approx(0.6, abs=0.1)


def test_sanitized_program_behind_a_script_runs_unchanged(site, program):
    sanitized = program("probe/awkward.c", "-fsanitize=address")
    site.run(site.hpcprof, "sh", "-c", f"{sanitized} use_sigurg && true")
    assert "sanitizer_child" in warning_codes(site.json())
