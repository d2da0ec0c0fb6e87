"""Large jobs. Each yields (what, target, figures)."""

import json
import os
import shutil
import subprocess
import time

from costs import SLAB, printed_json
from harness import Cluster
from tools import BARE, OURS

RANKS_PER_NODE = 50


def measured(bench, *words):
    """The seconds and peak megabytes of a command with 1,024 descriptors."""
    start = time.perf_counter()
    process = subprocess.Popen(
        ["prlimit", "--nofile=1024", *bench.tools[OURS], *map(str, words)],
        stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{words} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def merge_synthetic(bench, real, ranks, cyclic=0):
    """Merge that many ranks, and check that the planted culprit is found."""
    result = bench.scratch / f"synthetic-{ranks}-{cyclic}"
    planted = printed_json(bench.run(
        bench.build / "tests/bench/hpcprof-synth", "--ranks", ranks,
        "--per-node", RANKS_PER_NODE, "--cyclic", cyclic, real, result))
    seconds, megabytes = measured(bench, "merge", result)
    summary = (result / "report.txt").read_text().replace(",", "").lower()
    if f"rank {planted['culprit']} " not in summary:
        raise RuntimeError(f"the culprit {planted} was missed:\n{summary}")
    return result, planted, seconds, megabytes


def merge(bench):
    real = bench.scratch / "real"
    bench.run(*bench.tools[OURS], *SLAB, ranks=2)
    shutil.move(next(bench.directory.glob("hpcprof-*")), real)
    small_s = merge_synthetic(bench, real, 10_000)[2]
    result, planted, seconds, megabytes = merge_synthetic(bench, real, 100_000)
    dealt = merge_synthetic(bench, real, 100_000, cyclic=1)
    rows = [
        ("Merging 10,000 ranks, s", "", small_s),
        ("Merging 100,000 ranks from 2,000 journals, s",
         f"< {min(20, 12 * small_s):.0f}", seconds),
        ("Its peak memory, MB", "< 2,000", megabytes),
        ("The same with ranks dealt round the nodes, s", "< 20", dealt[2]),
        ("Its peak memory, MB", "< 2,000", dealt[3]),
        ("Calls kept per rank at that size", "", planted["kept_calls"]),
        ("Reducing one node of 50 ranks, ms", "",
         1e3 * planted["node_reduction_s"]),
        ("The summary of that result, s", "< 1",
         measured(bench, "report", result)[0]),
        ("One of its ranks, s", "< 1",
         measured(bench, "report", result, "--rank", 54321)[0]),
        ("Its report.html, MB", "< 5",
         (result / "report.html").stat().st_size / 1e6),
    ]
    for what, target, figure in rows:
        yield what, target, {OURS: figure}


def cluster(bench):
    if os.geteuid() != 0 or not shutil.which("slurmd"):
        print("(The live cluster is left out: it needs root and Slurm.)")
        return
    bench.scratch.chmod(0o755)
    bench.run("cmake", "--install", bench.build, "--prefix",
              bench.scratch / "prefix")
    hpcprof = bench.scratch / "prefix/bin/hpcprof"
    program = bench.compile("idle")
    slurm = Cluster(bench.scratch, nodes=8)
    try:
        srun = [*slurm.head, "env", "OMPI_MCA_mpi_yield_when_idle=1", "srun",
                "--mpi=pmix", "--overcommit", "-N", 8, "-n", 256]
        figures = {BARE: bench.wall_s(*srun, program, 2),
                   OURS: bench.wall_s(*srun, hpcprof, program, 2)}
    finally:
        slurm.down()
    (result,) = bench.directory.glob("hpcprof-*")
    job = json.loads(subprocess.check_output(
        [hpcprof, "report", result, "--format", "json"]))["job"]
    if (job["ranks"], job["nodes"], job["missing_ranks"]) != (256, 8, []):
        raise RuntimeError(f"ranks were lost: {job}")
    yield "A live job of 256 ranks on 8 nodes, s", "", figures
