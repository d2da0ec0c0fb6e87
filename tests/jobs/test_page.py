"""report.html, driven in headless Chromium."""

import json
import subprocess

import pytest

from harness import need
from lopsided import lopsided

webdriver = pytest.importorskip("selenium.webdriver")


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, theme="light"):
        self.url = path.as_uri()
        self.driver.get("about:blank")
        self.driver.get_log("performance")
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": theme}]})
        self.driver.get(self.url)

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def one(self, selector, text=""):
        return self.all(selector)[
            [text in found for found in self.texts(selector)].index(True)]

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".map((found) => found.textContent)", selector)

    def share_of_graph(self, name):
        return (self.one(".frame", name).rect["width"]
                / self.one(".flame").rect["width"])

    def assert_quiet(self):
        assert self.driver.get_log("browser") == []
        events = (json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance"))
        urls = {event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"}
        assert urls - {"data:,"} == {self.url}


@pytest.fixture(scope="module")
def driver():
    options = webdriver.ChromeOptions()
    options.binary_location = need("chromium")
    for flag in ("--headless=new", "--no-sandbox", "--window-size=1200,900",
                 "--disable-dev-shm-usage", "--disable-background-networking",
                 "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs",
                           {"browser": "ALL", "performance": "ALL"})
    service = webdriver.chrome.service.Service(need("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as chromium:
        yield chromium


@pytest.fixture
def page(driver):
    opened = Page(driver)
    yield opened
    opened.assert_quiet()


@pytest.fixture
def job(page, new_site, program):
    site = lopsided(new_site, program)
    page.open(site.result / "report.html")
    return site


@pytest.fixture
def made_page(build, tmp_path):
    def make(*words):
        path = tmp_path / "made.html"
        path.write_bytes(subprocess.check_output(
            [build / "tests" / "made_page", *words]))
        return path

    return make


def test_findings_come_first_and_lead_to_the_calls(page, job):
    report = job.json()
    assert page.texts("h1") == [report["job"]["verdict"]]
    assert page.texts("h2")[0] == report["findings"][0]["text"]
    assert all(page.all(f"#{part} canvas")
               for part in ("timeline", "memory", "matrix"))
    page.one("#waits button.link", "solve").click()
    assert page.one("[name=rank]").get_attribute("value") == "0"
    assert page.texts(".frame.match") == ["solve"]


def test_flame_graph_zooms_searches_and_picks_a_rank(page, job):
    for rank in "01":
        stacks = job.folded("--rank", rank)
        share = sum(weight for stack, weight in stacks.items()
                    if "solve" in stack) / sum(stacks.values())
        page.one("[name=rank] option", f"rank {rank}").click()
        assert page.share_of_graph("solve") == pytest.approx(share, abs=0.01)

    page.one(".frame", "solve").click()
    assert page.share_of_graph("solve") > 0.98
    page.one(".frame", "all").click()
    assert page.share_of_graph("solve") == pytest.approx(share, abs=0.01)

    page.one("input[type=search]").send_keys("ODDLY")
    assert len(page.all(".frame.match")) == 1
    assert "Matches take" in page.texts("#calls .note")[0]


def test_flame_graph_colours_by_imbalance(page, made_page):
    page.open(made_page("4"))
    page.one("[name=colour] option", "imbalance").click()
    for name, even in (("main", True), ("solve", False)):
        colour = page.one(".frame", name).value_of_css_property(
            "background-color")
        red, green, _, _ = colour[len("rgba("):].split(", ")
        assert (red == green) == even


def test_functions_sort_and_show_their_lines(page, job):
    page.one("#functions td button", "solve").click()
    assert "lopsided.c:" in page.texts("tr.lines")[0]
    heading = page.one("#functions th button", "function")
    for falling in (False, True):
        heading.click()
        names = page.texts("#functions td.name")
        assert names == sorted(names, reverse=falling)


def test_page_follows_the_theme(page, job):
    colours = set()
    for theme in ("light", "dark"):
        page.open(job.result / "report.html", theme)
        colours.add(page.one("body").value_of_css_property("background-color"))
    assert len(colours) == 2


def test_hostile_names_stay_text(page, made_page):
    page.open(made_page("3", "hostile"))
    page.one("#functions td button", "solve").click()
    page.one("[name=by] option", "node").click()
    for part in ("header code", "h1", ".finding h2", ".lane", "#ranks td.text",
                 "tr.lines", ".warning", "#waits td.name"):
        assert 'script><script>alert("x")' in page.texts(part)[0]
    assert len(page.all("script")) == 2


def test_the_culprit_shows_among_100000_ranks(page, made_page):
    path = made_page("100000")
    assert path.stat().st_size < 5e6
    page.open(path)
    page.one("#ranks th button", "useful").click()
    page.one("#ranks td button").click()
    assert page.one("[name=rank]").get_attribute("value") == "99999"


def test_a_job_without_samples_or_mpi_says_so(page, site):
    site.run(site.hpcprof, "--stat", "true")
    page.open(site.results()[0] / "report.html")
    why = site.json()["trust"]["no_samples_why"]
    assert page.texts("#calls .note") == [why]
    assert not page.all("#waits") and page.all("#counters table")
