"""Sleep has its stacks, apart from CPU time and from waiting for a core."""

import time
from types import SimpleNamespace

import pytest

from harness import as_ordinary_user
from stacks import planted, seconds, warning_codes

pytestmark = pytest.mark.statistical

SLACK_S = 0.15  # a poll's interval at each end, on a crowded machine


@pytest.fixture(scope="module")
def sleeper(new_site, program):
    """It fails by itself if a call is interrupted or cut short."""
    site = new_site()
    run = site.run(*as_ordinary_user(), site.hpcprof, "-F", 250,
                   program("probe/sleeper.c"))
    return SimpleNamespace(truth=planted(run), folded=site.folded(),
                           report=site.json())


@pytest.mark.parametrize("name", ["in_sleep", "in_poll", "under_alloca",
                                  "in_bare_call", "in_read", "on_lock"])
def test_each_sleep_has_its_whole_stack(sleeper, name):
    assert seconds(sleeper.folded, "_start", "main", name, asleep=True) == (
        pytest.approx(sleeper.truth[name], abs=SLACK_S))
    assert seconds(sleeper.folded, name) < 0.02


def test_system_time_is_cpu_time(sleeper):
    assert seconds(sleeper.folded, "mix_work_and_calls") == pytest.approx(
        sleeper.truth["mix_work_and_calls"], abs=0.05)
    assert seconds(sleeper.folded, "mix_work_and_calls", "read") > 0.1


def test_waiting_for_a_core_is_not_sleep(sleeper):
    rivals = [t for t in sleeper.report["threads"] if t["name"] == "rival"]
    assert len(rivals) == 2
    for rival in rivals:
        off_s = sleeper.truth[f"rival_{rival['tid']}"] - 0.3
        assert rival["cpu_s"] == pytest.approx(0.3, abs=0.02)
        assert rival["runqueue_s"] == pytest.approx(off_s, rel=0.2, abs=0.1)
    assert seconds(sleeper.folded, "compete", asleep=True) == 0


def test_stacks_and_waiting_add_up_to_the_wall_time(sleeper):
    (main,) = (t for t in sleeper.report["threads"] if t["role"] == "main")
    in_stacks_s = (seconds(sleeper.folded, "main")
                   + seconds(sleeper.folded, "main", asleep=True))
    assert in_stacks_s + main["runqueue_s"] == pytest.approx(
        sleeper.report["ranks"][0]["wall_s"], rel=0.04)


def test_no_thread_outlives_its_rank(sleeper):
    longest_s = max(thread["wall_s"] for thread in sleeper.report["threads"])
    rank_s = sleeper.report["ranks"][0]["wall_s"]
    assert rank_s - SLACK_S < longest_s < rank_s + 1e-4


def test_no_frame_is_the_probes(sleeper):
    # Below clone and start_thread, which a stripped glibc does not name.
    assert {stack[2] for stack in sleeper.folded
            if len(stack) > 2} >= {"hold_up", "compete"}
    assert not any("probe" in function["module"]
                   for function in sleeper.report["functions"]
                   if function["module"])


def test_unoptimised_code_is_unwound_asleep(site, program):
    site.run(site.hpcprof, program("probe/sleeper.c", "-O0"), "briefly")
    assert seconds(site.folded(), "_start", "main", "in_sleep", "nap",
                   asleep=True) == pytest.approx(0.4, abs=SLACK_S)


def test_refusal_to_show_stacks_is_explained(site, program):
    site.run(*as_ordinary_user(), site.hpcprof, program("probe/sleeper.c"),
             "briefly", "undumpable")
    assert warning_codes(site.json()) == {"sleep_stacks_denied"}
    assert seconds(site.folded(), "[unsampled]", asleep=True) == (
        pytest.approx(0.4, abs=SLACK_S))


def test_delay_leaves_earlier_sleep_out(site):
    site.run(site.hpcprof, "--delay", 0.4, "sleep", 0.7)
    assert seconds(site.folded(), asleep=True) == pytest.approx(
        site.json()["ranks"][0]["wall_s"], abs=0.1)


def test_running_job_shows_where_its_child_hangs(site):
    site.start(site.hpcprof, "sh", "-c", "sleep 60; true")
    for _ in range(100):
        time.sleep(0.2)
        if site.results() and any(site.results()[0].glob("*.journal")):
            stack = site.json()["ranks"][0]["end"]["stack"]
            if stack and "nanosleep" in stack[-1]:
                return
    pytest.fail("the child's stack never appeared")
