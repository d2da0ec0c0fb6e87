"""Comparing folded stacks with the times that a program measured itself."""

import pytest

from harness import need

OFF_CPU = "[off-cpu]"


def need_perf_events(site):
    if site.run(need("perf"), "stat", "-e", "task-clock:u", "true",
                status=None).returncode != 0:
        pytest.skip("perf events are denied here")


def planted(run):
    """The seconds that a program printed for each name."""
    pairs = (line.split() for line in run.stdout.splitlines())
    return {name: float(seconds) for name, seconds in pairs}


def seconds(folded, *names, asleep=False):
    """The time of the stacks that hold all the names."""
    return sum(microseconds for stack, microseconds in folded.items()
               if (stack[-1] == OFF_CPU) == asleep
               and set(names) <= set(stack)) / 1e6


def complete_share(report):
    ranks = report["ranks"]
    return (sum(rank["complete_stacks"] for rank in ranks)
            / sum(rank["samples"] for rank in ranks))


def warning_codes(report):
    """Of the warnings about sampling; others depend on the machine."""
    return {warning["code"] for warning in report["warnings"]} & {
        "threads_unsampled", "sleep_stacks_denied", "sanitizer_child",
        "sampling_slowed", "stack_table_full", "child_crashed"}
