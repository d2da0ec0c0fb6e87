"""Measure hpcprof's costs beside those of its peers, in one run."""

import argparse
import tempfile
from pathlib import Path

import costs
import scale
from harness import ROOT
from tools import Bench, find_tools

PARTS = {part.__name__: part for part in (
    costs.calls, costs.sampling, costs.start, costs.memory, costs.ending,
    costs.size, costs.files, scale.merge, scale.cluster)}


def print_row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def cell(figure):
    if figure is None:
        return ""
    return f"{figure:,.0f}" if abs(figure) >= 100 else f"{figure:.3g}"


def main():
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--mpip", type=Path, help="the path of libmpiP.so")
    parser.add_argument("--talp", type=Path, help="the path of libdlb_mpi.so")
    args = parser.parse_args()
    for part in set(args.parts) - set(PARTS):
        parser.error(f"no part is called '{part}'")
    for path in (args.build / "bin" / "hpcprof", args.mpip, args.talp):
        if path and not path.is_file():
            parser.error(f"{path} is not there")

    build = args.build.resolve()
    tools = find_tools(build, args.mpip, args.talp)
    print_row("What", "Target", *tools)
    print_row(*["---"] * (2 + len(tools)))
    with tempfile.TemporaryDirectory(prefix="hpcprof-bench.") as scratch:
        bench = Bench(build, Path(scratch), tools)
        for part in args.parts or PARTS:
            for what, target, figures in PARTS[part](bench):
                print_row(what, target,
                          *(cell(figures.get(name)) for name in tools))


if __name__ == "__main__":
    main()
