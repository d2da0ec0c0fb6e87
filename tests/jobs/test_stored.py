"""What results hold, and that those of every release still open."""

import json
import re
import shutil
import stat

import pytest

from harness import ROOT, TESTS, mpirun

STORED = sorted(path.parent for path in TESTS.glob("results/*/*/report.json"))
STORED_SCHEMAS = [*ROOT.glob("common/model/*.c"), ROOT / "merge/result.c",
                  ROOT / "merge/analysis/books.c"]


def assert_holds(found, expected, where="report"):
    """Later releases may add keys, but lose or change none."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for index, value in enumerate(expected):
            assert_holds(found[index], value, f"{where}[{index}]")
    else:
        assert found == pytest.approx(expected, rel=1e-6), where


def test_each_format_version_has_samples():
    header = (ROOT / "common/codec/block.h").read_text()
    latest = int(re.search(r"FORMAT_VERSION (\d+)", header)[1])
    assert {path.parent.name for path in STORED} == {
        f"version-{number}" for number in range(1, latest + 1)}


@pytest.mark.parametrize(
    "sample", STORED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_stored_result_opens_whole(site, sample):
    shutil.copytree(sample, site.directory / "result")
    assert_holds(site.json("result"),
                 json.loads((sample / "report.json").read_text()))
    assert (site.report("result", "--format", "folded")
            == (sample / "report.folded").read_text())
    assert "</html>" in site.report("result", "--format", "html")


def test_every_stored_key_is_documented():
    documented = re.findall(r"`(\w+)", (ROOT / "docs/formats.md").read_text())
    keys = {key for path in STORED_SCHEMAS for key in re.findall(
        r"(?:FIELD|NESTED)\(\w+,\s+(\w+)", path.read_text())}
    assert "start_unix_ns" in keys
    assert keys - set(documented) == set()


def test_results_follow_the_umask_and_hold_no_environment(site):
    zstandard = pytest.importorskip("zstandard")
    site.run(*mpirun(2), site.hpcprof, "sleep", "0.1", umask=0o027,
             env={"API_TOKEN": "open-sesame"})
    (result,) = site.results()
    assert stat.S_IMODE(result.stat().st_mode) == 0o750
    contents = b""
    for path in result.iterdir():
        assert stat.S_IMODE(path.stat().st_mode) == 0o640
        data = path.read_bytes()
        if path.suffix == ".hpcprof":
            data = zstandard.ZstdDecompressor().stream_reader(
                data, read_across_frames=True).read()
            assert b"sleep" in data
        contents += data
    assert b"open-sesame" not in contents and b"API_TOKEN" not in contents
