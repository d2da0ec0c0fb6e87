"""The formats that programs read: their schemas, totals and hostile names."""

import collections
import csv
import io
import json
import re
import sys

import jsonschema
import pytest

from harness import ROOT
from lopsided import HOSTILE, lopsided


@pytest.fixture(params=[False, True], ids=["plain", "hostile"])
def job(request, new_site, program):
    if request.param:
        return lopsided(new_site, program, hostile=True)
    return lopsided(new_site, program)


def export(job, format, *words):
    return json.loads(job.report("--format", format, *words))


def solve_s(job):
    """The time in solve over both ranks, checked against the text report."""
    function = next(function for function in job.json()["functions"]
                    if function["name"] == "solve")
    row = re.search(r"^ *\S+% +(\S+) s .* solve$",
                    job.report("--view", "functions"), re.M)
    assert float(row[1]) == pytest.approx(function["self_s"]["mean"], abs=0.01)
    return pytest.approx(function["self_s"]["sum"], abs=1e-4)


def whole_s(job):
    sums = (function["self_s"]["sum"] for function in job.json()["functions"])
    return pytest.approx(sum(sums), abs=1e-3)


def closed(schema):
    """The schema, but refusing the keys that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "required" in schema else {}
    return {**{key: closed(part) for key, part in schema.items()}, **extra}


def test_json_is_what_its_schema_says(job, site):
    schema = json.loads((ROOT / "docs" / "report.schema.json").read_text())
    site.run(site.hpcprof, "--stat", "false", status=1)
    site.run(site.hpcprof, "-e", "page-faults", "sh", "-c", "kill -SEGV $$",
             status=None)
    for report in (job.json(), job.json("--view", "tree", "--rank", "1"),
                   site.json(*site.results()),
                   site.json("--event", "page-faults")):
        jsonschema.validate(report, closed(schema))


def test_folded_stacks_add_up(job):
    stacks = job.folded()
    assert sum(stacks.values()) / 1e6 == whole_s(job)
    assert sum(weight for stack, weight in stacks.items()
               if stack[-1] == "solve" or stack[-2:] == ("solve", "[off-cpu]")
               ) / 1e6 == solve_s(job)


def test_speedscope_profiles_add_up(job):
    document = export(job, "speedscope")
    names = [frame["name"] for frame in document["shared"]["frames"]]
    whole, *ranks = document["profiles"]
    assert [rank["name"] for rank in ranks] == ["rank 0", "rank 1"]
    assert whole["endValue"] / 1e6 == sum(whole["weights"]) / 1e6
    assert whole["endValue"] / 1e6 == whole_s(job)
    assert sum(rank["endValue"] for rank in ranks) / 1e6 == whole_s(job)
    heaviest = max(zip(whole["weights"], whole["samples"]))[1]
    assert names[heaviest[-1]] == "solve"


def test_speedscope_follows_its_published_schema(job, build):
    path = (build / "node" / "node_modules" / "speedscope" / "dist" / "release"
            / "file-format-schema.json")
    if not path.exists():
        pytest.skip("speedscope is not in build/node; contrib/check adds it")
    schema = json.loads(path.read_text())
    jsonschema.validate(export(job, "speedscope"), schema)


def test_perfetto_slices_nest_and_add_up(job):
    events = export(job, "perfetto")["traceEvents"]
    stacks = collections.defaultdict(list)
    ends_us = collections.defaultdict(float)
    for event in (event for event in events if event["ph"] in "BE"):
        assert event["ts"] >= ends_us[event["tid"]]
        ends_us[event["tid"]] = event["ts"]
        if event["ph"] == "B":
            stacks[event["tid"]].append(event["name"])
        else:
            assert stacks[event["tid"]].pop() == event["name"]
    mean_us, *ranks_us = ends_us.values()
    assert not any(stacks.values())
    assert 2 * mean_us / 1e6 == whole_s(job)
    assert sum(ranks_us) / 1e6 == whole_s(job)
    assert {event["name"] for event in events if event["ph"] == "C"} == {
        "CPU", "MPI", "memory"}


def test_hatchet_rows_add_up(job):
    document = export(job, "hatchet")
    nodes = document["nodes"]
    assert len(document["columns"]) == len(document["column_metadata"])
    assert all(node.get("parent", -1) < i for i, node in enumerate(nodes))
    rows = [dict(zip(document["columns"], row)) for row in document["data"]]
    assert {row["mpi.rank"] for row in rows} == {0, 1}
    assert sum(row["sum#time.duration"] for row in rows
               if nodes[row["path"]]["label"] == "solve") == solve_s(job)
    assert sum(row["inclusive#sum#time.duration"] for row in rows
               if "parent" not in nodes[row["path"]]) == whole_s(job)


def test_hostile_names_stay_text(new_site, program):
    job = lopsided(new_site, program, hostile=True)
    assert job.json()["job"]["command"][-1] == HOSTILE.decode(
        errors="backslashreplace")
    outputs = [job.summary, job.report("--view", "tree"),
               job.run(job.hpcprof, "diff", ".", ".").stdout]
    outputs += [job.report("--view", "functions", "--format", format)
                for format in ("text", "csv", "json", "html", "folded",
                               "speedscope", "perfetto", "hatchet")]
    for output in outputs:
        assert output.replace("\n", "").isprintable()
    assert all("cmd()" in output for output in outputs[3:])

    table = job.report("--view", "functions", "--format", "csv")
    (name,) = [row["name"] for row in csv.DictReader(io.StringIO(table))
               if "cmd()" in row["name"]]
    assert name.startswith("'-cmd()") and name.endswith(r"\x1b[31m\x0a\xff")
    stack = max(job.folded().items(), key=lambda item: item[1])[0]
    assert stack[-3] == "main" and stack[-2].startswith("-cmd()")


def test_an_event_is_counted_alike_in_every_format(site):
    site.run(site.hpcprof, "-e", "page-faults", sys.executable, "-c",
             "for _ in range(8): b'x' * 50_000_000")
    event = ("--event", "page-faults")
    functions = site.json(*event)["functions"]
    if not functions:
        pytest.skip("perf events cannot be sampled here")
    assert functions[0]["self_s"]["mean"] is None
    count = pytest.approx(sum(function["self_count"]["sum"]
                              for function in functions), rel=1e-3)
    assert sum(site.folded(*event).values()) == count
    table = site.report(*event, "--view", "functions", "--format", "csv")
    assert sum(float(row["self_count"])
               for row in csv.DictReader(io.StringIO(table))) == count
    profile = export(site, "speedscope", *event)["profiles"][0]
    assert (profile["unit"], profile["endValue"]) == ("none", count)
    assert "page-faults" in export(site, "hatchet", *event)["columns"]
