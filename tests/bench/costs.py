"""What a job pays for being profiled. Each yields (what, target, figures)."""

import json
import re
import shutil
import time

import processes
from harness import TESTS
from tools import BARE, OURS, above_bare, medians

LEADER = "hpcprof-leader"
SLAB = ["lmp", "-in", TESTS / "in.slab", "-log", "none"]


def printed_json(output):
    return json.loads(re.search(r'^\{".*\}$', output, re.M)[0])


def calls(bench):
    program = bench.compile("calls")
    runs = bench.in_turns(
        5, lambda words: printed_json(bench.run(*words, program, ranks=1)))
    # Each figure is a difference of two minima, so the least would flatter.
    limit = 2 * medians(runs, "clock")[BARE]
    yield "Added per MPI call, ns", f"< {limit:.0f}", medians(runs, "call")
    yield ("Added per empty poll, ns", f"< {0.6 * limit:.0f}",
           medians(runs, "poll"))


def sampling(bench):
    program = bench.compile("gaps")

    def shares(words):
        job = bench.start(*words, program, ranks=1)
        beside = {}
        for part, pause_s in ("early", 0.7), ("late", 5.8):
            time.sleep(pause_s)
            helpers = [pid for pid, name
                       in processes.descendants(job.pid).items()
                       if name != program.name]
            before = processes.cpu_s(helpers)
            time.sleep(2)
            beside[part] = (processes.cpu_s(helpers) - before) / 2
        lost = printed_json(bench.finish(job))[
            "to_signals" if words == bench.tools[OURS] else "lost"]
        return {part: 100 * (lost[part] + beside[part]) for part in beside}

    tools = {name: words for name, words in bench.tools.items()
             if name in (BARE, OURS, "perf")}
    runs = bench.in_turns(3, shares, tools)
    for part, what in (("late", "CPU for sampling at 100 Hz, %"),
                       ("early", "The same in a job's first seconds, %")):
        figures = medians(runs, part)
        # perf sends no signals, so it can only be set against the bare runs.
        yield what, "< 0.5", {**above_bare(figures), OURS: figures[OURS]}


def start(bench):
    stat = {BARE: [], OURS: [*bench.tools[OURS], "--stat"]}
    if "perf" in bench.tools:
        stat["perf"] = ["perf", "stat"]
    yield ("Counting `true`, ms", "< perf", bench.least(
        40, lambda words: 1e3 * bench.wall_s(*words, "true"), stat))
    program = bench.compile("idle")
    yield ("Added start and stop, ms", "< 50", above_bare(bench.least(
        15, lambda words: 1e3 * bench.wall_s(*words, program, ranks=2))))


def memory(bench):
    def per_rank_mb(words):
        job = bench.start(*words, *SLAB, "-var", "steps", 750, ranks=2)
        time.sleep(2)
        used = processes.pss_bytes(
            pid for pid, name in processes.descendants(job.pid).items()
            if name != LEADER)
        if "lmp" not in processes.descendants(job.pid).values():
            raise RuntimeError("LAMMPS ended before it was measured")
        bench.finish(job)
        return used / 2e6

    yield ("Added memory per LAMMPS rank, MB", "< 5",
           above_bare(bench.least(1, per_rank_mb)))


def ending(bench):
    def closing_s(words):
        job = bench.start(*words, "stdbuf", "-oL", *SLAB, "-var", "steps",
                          "100", ranks=2)
        next(line for line in job.stdout if "Total wall time" in line)
        ended = time.perf_counter()
        bench.finish(job)
        return time.perf_counter() - ended

    yield ("From LAMMPS's last line to the end, s", "< 0.3",
           bench.least(2, closing_s))


def size(bench):
    def per_rank_kb(words, steps):
        bench.run(*words, *SLAB, "-var", "steps", steps, ranks=2)
        for report in bench.directory.glob("hpcprof-*/report.*"):
            report.unlink()
        return bench.stored_bytes() / 2e3

    short = above_bare(bench.least(1, lambda words: per_rank_kb(words, 250)))
    yield "Stored per LAMMPS rank, kB", "< 64", short
    yield ("The same, ten times as long, kB", f"< {2 * short[OURS]:.0f}",
           {OURS: per_rank_kb(bench.tools[OURS], 2500)})


def files(bench):
    if not shutil.which("strace"):
        return
    log = bench.scratch / "strace.log"
    bench.run("strace", "-f", "-y", "-ttt", "--seccomp-bpf", "-o", log, "-e",
              "trace=%file,%desc", *bench.tools[OURS], "sleep", "121")
    lines = log.read_text(errors="replace").splitlines()
    began = float(lines[0].split()[1])
    minutes = [int((float(line.split()[1]) - began) // 60) for line in lines
               if "hpcprof-sleep-" in line]
    for minute, name in enumerate(["first", "second"]):
        yield (f"A node's file operations, {name} minute", "",
               {OURS: minutes.count(minute)})
