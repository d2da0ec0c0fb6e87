"""'hpcprof report' in a terminal: views, sorting, styles, gates and errors."""

import csv
import io
import os
import pty
import re

import pytest

from harness import need
from lopsided import lopsided

pytestmark = pytest.mark.statistical

VIEWS = ("summary ranks functions tree callers mpi waits matrix threads "
         "counters timeline stacks").split()


@pytest.fixture
def job(new_site, program):
    return lopsided(new_site, program)


def rows(job, view, *words):
    text = job.report("--view", view, "--format", "csv", *words)
    return list(csv.DictReader(io.StringIO(text)))


def on_terminal(job, *words, **env):
    ours, theirs = pty.openpty()
    job.run(job.hpcprof, "report", *words, stdout=theirs,
            env={"TERM": "xterm", "NO_COLOR": "", **env})
    text = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return text


def test_summary_is_one_page_that_answers(job):
    lines = job.summary.splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) <= 80
    for part in ("2 ranks on 1 node", "rank 0  █", "solve", "\nTry ",
                 "--mem=", "of stacks complete", job.result.name):
        assert part in job.summary
    assert job.report() == job.summary


@pytest.mark.parametrize("view", VIEWS)
def test_view_has_the_same_rows_in_every_format(job, view):
    text = job.run(job.hpcprof, "report", "--view", view,
                   env={"LC_ALL": "C", "COLUMNS": "80"}).stdout
    assert text.isascii() and max(map(len, text.splitlines())) <= 80
    assert "rank 1 of 2" in job.report("--view", view, "--rank", "1")

    table = rows(job, view)
    report = job.json("--view", view)
    objects = report["findings" if view == "summary" else "view"]
    assert len(table) == len(objects) > 0
    for row, fields in zip(table, objects):
        for key, cell in row.items():
            if fields[key] is None:
                assert cell == ""
            elif not isinstance(fields[key], (str, list)):
                assert float(cell) == pytest.approx(fields[key])


def test_sort_goes_by_one_column(job):
    names = [row["name"] for row in rows(job, "functions", "--sort", "name")]
    assert names == sorted(names) and "solve" in names
    totals = [float(row["total_s"])
              for row in rows(job, "functions", "--sort", "total")]
    assert totals == sorted(totals, reverse=True)
    by_wait = job.report("--view", "ranks", "--sort", "wait")
    assert re.findall(r"^ +(\d) ", by_wait, re.M) == ["1", "0"]


def test_colour_is_for_terminals_that_want_it(job):
    assert "\033[" in on_terminal(job)
    assert "\033" not in on_terminal(job, NO_COLOR="1")
    assert "\033" not in on_terminal(job, TERM="dumb")
    assert "\033" not in job.report()


def test_numbers_ignore_the_locale(job, site):
    if not os.path.exists("/usr/share/i18n/locales/de_DE"):
        pytest.skip("the locales package is not installed")
    site.run(need("localedef"), "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE")
    german = {"LOCPATH": str(site.directory), "LC_ALL": "de_DE"}
    assert site.run("env", "printf", "%.1f", "1", env=german).stdout == "1,0"
    for format in ("text", "csv", "json", "html"):
        words = (job.hpcprof, "report", "--view", "functions", "--format",
                 format, "--fail-if", "parallel<0.01")
        assert (job.run(*words, env=german).stdout
                == job.run(*words, env={"LC_ALL": "C"}).stdout)


def test_fail_if_gates_on_a_measure(job):
    held = job.run(job.hpcprof, "report", "--fail-if", "wall>1h",
                   "--fail-if", "parallel<0.9", status=1)
    assert "'parallel<0.9' holds" in held.stderr and "wall" not in held.stderr
    assert held.stdout == job.summary
    job.run(job.hpcprof, "report", "--fail-if", "parallel<10%", status=0)


def test_fail_if_does_not_pass_what_was_not_measured(site):
    site.run(site.hpcprof, "true")
    run = site.run(site.hpcprof, "report", "--fail-if", "wait>1", status=2)
    assert "not measured" in run.stderr


def test_several_results_make_a_table_of_steps(job, new_site, program):
    even = lopsided(new_site, program, steps_ms=(62, 62))
    steps = rows(job, "summary", job.result, even.result)
    assert steps[0]["finding"] == job.json(job.result)["findings"][0]["kind"]
    assert float(steps[0]["load_balance"]) < float(steps[1]["load_balance"])
    assert [report["job"]["launch_id"]
            for report in job.json(job.result, even.result)] == [
                step["launch_id"] for step in steps]
    assert job.report(job.result, even.result).count("finished") == 2


def test_the_newest_result_is_named(job):
    assert job.result.name in job.run(job.hpcprof, "report").stderr
    assert job.run(job.hpcprof, "report", "-i", job.result).stderr == ""


@pytest.mark.parametrize("words, cause", [
    (["--view", "rank"], "ranks"),
    (["--view", "mpi", "--sort", "colour"], "sent_bytes"),
    (["--sort", "self"], "--view"),
    (["--rank", "7"], "7"),
    (["--event", "cache-misses"], "cache-misses"),
    (["--fail-if", "paralel<1"], "did you mean parallel"),
    (["--fail-if", "wall>+5%"], "diff"),
    (["-o", "/dev/full"], "No space"),
    (["-o", "absent/file"], "absent/file"),
    (["--format", "html", "."], "one result"),
    (["absent\033[0m"], "absent"),
])
def test_mistakes_get_one_clear_line(job, words, cause):
    run = job.run(job.hpcprof, "report", job.result, *words, status=2)
    assert run.stdout == "" and len(run.stderr.splitlines()) == 1
    assert cause in run.stderr and "\033" not in run.stderr
