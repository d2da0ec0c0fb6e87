"""Counter plugins from outside the tree, sound and faulty."""

import csv
import shutil

import pytest

from harness import ROOT, mpirun


def test_the_example_builds_and_counts_once_per_node(site, program):
    shutil.copytree(ROOT / "contrib" / "plugin-example", site.directory / "vm")
    site.run("cmake", "-S", "vm", "-B", "built",
             f"-DCMAKE_PREFIX_PATH={site.prefix}")
    site.run("cmake", "--build", "built")
    env = {"HPCPROF_PLUGIN_PATH": str(site.directory / "built")}
    assert "per node: faults" in site.run(site.hpcprof, "list", env=env).stdout
    site.run(*mpirun(2), site.hpcprof, "--stat", program("counters/costs.c"),
             "nap", 300, "touch", 10000, env=env)
    assert "vm.pgfault" not in site.json()["ranks"][0]["counters"]
    table = site.report("--view", "counters", "--format", "csv")
    row = next(row for row in csv.DictReader(table.splitlines())
               if row["name"] == "vm.pgfault")
    assert float(row["sum"]) >= 20000
    assert row["sum"] == row["max"]


@pytest.mark.parametrize("reasons", [
    {"newer": "version 2", "nameless": "does not export", "junk": "junk.so"},
    {"busy": "the device is busy", "flaky": "went away", "wild": "crashed"},
], ids=["mismatched", "failing"])
def test_faulty_plugins_are_named_and_skipped(site, program, reasons):
    library = program("counters/faulty.c", "-shared", "-fPIC")
    for name in reasons:
        content = b"no library" if name == "junk" else library.read_bytes()
        (site.directory / f"{name}.so").write_bytes(content)
    run = site.run(site.hpcprof, "--stat", "echo", "hello",
                   env={"HPCPROF_PLUGIN_PATH": str(site.directory)})
    assert run.stdout == "hello\n"
    report = site.json()
    texts = [warning["text"] for warning in report["warnings"]]
    assert len(texts) == len(reasons)
    for name, reason in reasons.items():
        assert any(f"plugin {name} " in t and reason in t for t in texts)
    counters = report["ranks"][0]["counters"]
    assert "flaky.calls" not in counters
    assert counters["io.write-bytes"]["value"] == len("hello\n")
