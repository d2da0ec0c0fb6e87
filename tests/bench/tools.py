"""The tools that are compared, and how a job is run under each."""

import os
import shutil
import statistics
import subprocess
import time

from harness import ENVIRONMENT, ROOT, TESTS, mpirun

BARE = "bare"
OURS = "hpcprof"


def find_tools(build, mpip, talp):
    """For each tool that is here, the words that go before a program."""
    tools = {BARE: [], OURS: [str(build / "bin" / "hpcprof")]}
    if shutil.which("perf"):
        tools["perf"] = [
            "sh", "-c", 'exec perf record -q -F 100 --call-graph dwarf '
            '-o "perf.$$.data" "$@"', "perf"]
    if shutil.which("eztrace"):
        tools["EZTrace"] = ["eztrace", "-t", "openmpi"]
    if mpip:
        tools["mpiP"] = ["env", f"LD_PRELOAD={mpip.resolve()}"]
    if talp:
        tools["TALP"] = ["env", f"LD_PRELOAD={talp.resolve()}",
                         "DLB_ARGS=--talp"]
    return tools


class Bench:
    """Runs jobs, each in an emptied directory."""

    def __init__(self, build, scratch, tools):
        self.build = build
        self.scratch = scratch
        self.tools = tools
        self.directory = scratch / "job"
        self.started_s = 0.0

    def compile(self, name):
        path = self.scratch / name
        subprocess.run(
            ["mpicc.openmpi", "-O2", "-g", "-D_GNU_SOURCE", "-I", ROOT,
             TESTS / "programs/bench" / f"{name}.c", "-o", path, "-lm"],
            check=True)
        return path

    def start(self, *words, ranks=0):
        shutil.rmtree(self.directory, ignore_errors=True)
        self.directory.mkdir()
        self.directory.chmod(0o777)
        self.started_s = time.perf_counter()
        return subprocess.Popen(
            (mpirun(ranks) if ranks else []) + [str(word) for word in words],
            cwd=self.directory, env={**os.environ, **ENVIRONMENT},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, text=True, errors="replace")

    def finish(self, process):
        output = process.communicate(timeout=600)[0]
        if process.returncode != 0:
            raise RuntimeError(f"{process.args} failed:\n{output}")
        return output

    def run(self, *words, ranks=0):
        return self.finish(self.start(*words, ranks=ranks))

    def wall_s(self, *words, ranks=0):
        self.run(*words, ranks=ranks)
        return time.perf_counter() - self.started_s

    def stored_bytes(self):
        return sum(path.stat().st_size for path in self.directory.rglob("*")
                   if path.is_file())

    def in_turns(self, rounds, measure, tools=None):
        """Each tool's figures. Tools take turns, to share the noise."""
        tools = tools or self.tools
        figures = {name: [] for name in tools}
        for _ in range(rounds):
            for name, words in tools.items():
                figures[name].append(measure(words))
        return figures

    def least(self, rounds, measure, tools=None):
        return {name: min(values) for name, values
                in self.in_turns(rounds, measure, tools).items()}


def medians(runs, key):
    return {name: statistics.median(run[key] for run in made)
            for name, made in runs.items()}


def above_bare(figures):
    return {name: value - figures[BARE] for name, value in figures.items()
            if name != BARE}
