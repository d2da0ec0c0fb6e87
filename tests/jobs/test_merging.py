"""The merger at scale, and on results that cannot be trusted."""

import json
import shutil
import struct

import pytest

from harness import need

zstandard = pytest.importorskip("zstandard")

MAGIC = b"\x50\x2a\x4d\x18\x20\0\0\0hpcprof\0"
PROFILE, COMMON = 1, 2
MEMORY_CAP = ["sh", "-c", 'ulimit -v 400000 && exec "$@"', "sh"]


def block(kind, payload, version=1):
    header = MAGIC + struct.pack("<5I", version, kind, 0, 0, len(payload))
    check = 0xcbf29ce484222325
    for byte in header:
        check = (check ^ byte) * 0x100000001b3 % 2**64
    return header + struct.pack("<I", check % 2**32) + payload


def zeros(mebibytes):
    """A zstd frame that unpacks to this much, made without holding it."""
    packer = zstandard.ZstdCompressor(level=1).compressobj(mebibytes << 20)
    parts = [packer.compress(bytes(1 << 20)) for _ in range(mebibytes)]
    return b"".join(parts) + packer.flush()


def long_array(length, present):
    """A map with one array, of which 'present' elements are really there."""
    return zstandard.compress(b"\x81\xa5ranks\xdd" + struct.pack(">I", length)
                              + b"\xc0" * present)


@pytest.fixture(scope="module")
def real(new_site):
    site = new_site()
    site.run(site.hpcprof, "-q", need("awk"),
             "BEGIN { for (i = 0; i < 4e6; i++) x += i }")
    return site.results()[0]


@pytest.fixture
def synthesise(site, build, real):
    def make(*words):
        made = site.run(build / "tests/bench/hpcprof-synth", *words, real,
                        "big")
        return json.loads(made.stdout)
    return make


@pytest.mark.parametrize(
    "nodes", [300, pytest.param(2000, marks=pytest.mark.long)])
def test_journals_outnumber_descriptors(site, synthesise, nodes):
    planted = synthesise("--ranks", nodes, "--per-node", 1)
    site.run("sh", "-c", 'ulimit -n 64 && exec "$@"', "sh",
             site.hpcprof, "merge", "big")
    assert sorted(path.name for path in (site.directory / "big").iterdir()) \
        == ["profile.hpcprof", "report.html", "report.txt"]
    report = site.json("big")
    assert (report["job"]["ranks"], report["job"]["nodes"]) == (nodes, nodes)
    assert report["findings"][0]["kind"] == "imbalance"
    assert report["findings"][0]["ranks"] == [planted["culprit"]]
    waits = [rank["wait_s"] for rank in report["ranks"]]
    assert sum(waits) / nodes == pytest.approx(planted["mean_wait_s"], 0.02)
    culprit = report["ranks"][planted["culprit"]]
    assert culprit["caused_wait_s"] == pytest.approx(sum(waits), rel=0.02)
    alone = site.json("big", "--rank", planted["culprit"])
    assert alone["ranks"] == [culprit]


def test_ranks_dealt_round_the_nodes_merge_in_order(site, synthesise):
    planted = synthesise("--ranks", 2500, "--cyclic", 1)
    site.run(site.hpcprof, "merge", "big")
    report = site.json("big")
    assert [(rank["rank"], rank["host"]) for rank in report["ranks"]] == [
        (rank, f"node{rank % 50:05}") for rank in range(2500)]
    assert sum(rank["wait_s"] for rank in report["ranks"]) / 2500 == \
        pytest.approx(planted["mean_wait_s"], 0.02)
    assert report["findings"][0]["ranks"] == [planted["culprit"]]


def test_a_full_disk_costs_the_files_but_not_the_summary(site, synthesise):
    synthesise("--ranks", 4)
    before = sorted((site.directory / "big").iterdir())
    ended = site.run("sh", "-c", 'ulimit -f 1 && exec "$@"', "sh",
                     site.hpcprof, "merge", "big", status=2)
    assert "4 ranks on 1 node" in ended.stdout
    assert "not stored" in " ".join(ended.stdout.split())
    assert sorted((site.directory / "big").iterdir()) == before


def test_ranks_that_turn_up_late_are_joined_in_full(site, synthesise):
    synthesise("--ranks", 6, "--per-node", 2)
    whole = site.json("big")
    late = sorted((site.directory / "big").iterdir())[1]
    (site.directory / "local").mkdir()
    shutil.move(late, site.directory / "local")
    site.run(site.hpcprof, "merge", "big")
    assert site.json("big")["job"]["missing_ranks"] == [2, 3]
    site.run(site.hpcprof, "merge", "big", "local")
    joined = site.json("big")
    assert joined["warnings"] == whole["warnings"]
    assert [rank["wait_s"] for rank in joined["ranks"]] == pytest.approx(
        [rank["wait_s"] for rank in whole["ranks"]])


@pytest.mark.parametrize("name, kind",
                         [("profile.hpcprof", COMMON), ("a.journal", PROFILE)])
@pytest.mark.parametrize("make, reason", [
    (lambda kind: b"#!/bin/sh\n" * 9, "not hpcprof's data"),
    (lambda kind: block(kind, b"", version=99), "use a newer hpcprof"),
    (lambda kind: block(kind, b"garbage"), "damaged"),
    (lambda kind: block(kind, zeros(512)), "over the limit"),
    (lambda kind: block(kind, long_array(2**32 - 1, 1)), "block"),
    (lambda kind: block(kind, long_array(60 << 20, 60 << 20)), "block"),
], ids=["foreign", "newer", "damaged", "bomb", "lying-array", "huge-array"])
def test_bad_data_is_refused_in_one_line(site, name, kind, make, reason):
    (site.directory / "bad").mkdir()
    data = make(kind)
    (site.directory / "bad" / name).write_bytes(data)
    for command in ("report", "merge"):
        refused = site.run(*MEMORY_CAP, site.hpcprof, command, "bad",
                           status=2, timeout=10)
        assert refused.stdout == ""
        assert refused.stderr.count("\n") == 1
        assert f"bad/{name}" in refused.stderr and reason in refused.stderr
    assert (site.directory / "bad" / name).read_bytes() == data


@pytest.mark.parametrize("words, reason", [
    (["--rank", "7"], "there is no rank 7"),
    (["--event", "dtlb-misses"], "was not recorded"),
])
def test_what_a_result_lacks_is_named(site, real, words, reason):
    refused = site.run(site.hpcprof, "report", real, *words, status=2)
    assert reason in refused.stderr
