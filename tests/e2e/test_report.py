"""clrecords report, on stores that tests/support/report/store.c writes by a known rule."""

import json
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
from programs import BUILD, run, run_json

HOSTILE = "</script><img src=x onerror=window.hit=1><!--<script>{{data}}\"'&amp;\u2028"


def make_store(*args):
    subprocess.run([BUILD / "tests/report_store", "store", *map(str, args)], check=True)


class Report(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.data = [], None
        self.feed(Path("report.html").read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.data is None and self.tags and self.tags[-1][1].get("id") == "data":
            self.data = json.loads(data)


def test_the_page_holds_the_store_and_needs_nothing_else():
    make_store("hostile", 100)
    counts = run_json("clrecords", "report", "store", "--out", "report.html")
    assert counts == {"out": "report.html", "records": 3, "trials": 101, "damaged": 0}
    report = Report()
    assert [tag for tag, _ in report.tags].count("script") == 2
    assert not any("src" in attrs or "href" in attrs for _, attrs in report.tags)
    searches = {search["shape"][0][1]: search for search in report.data["searches"]}
    assert {rows: len(s["trials"]) for rows, s in searches.items()} == {
        "1080": 100,
        "720": 1,
        "480": 0,
    }
    assert searches["1080"]["device"] == HOSTILE
    assert searches["1080"]["record"]["timeNs"] == 250000
    assert report.data["logs"][0] == f"building\nk.cl:24: error: {HOSTILE}\n\ufffd"


def test_damage_is_left_out_and_said():
    make_store(10)
    (journal,) = Path("store").rglob("*.jsonl")
    journal.write_text(journal.read_text().replace('"launches":7', '"launches":8', 1))
    done = run("clrecords", "report", "store", "--json")
    assert "line 1" in done.stderr
    assert json.loads(done.stdout)["trials"] == 10
    assert Report().data["damaged"] == 1


def test_nothing_is_written_without_something_to_show():
    run("clrecords", "report", "store", code=3)
    make_store(1)
    assert "sharpen" in run("clrecords", "report", "store", "--name", "sharpen", code=3).stderr
    assert "not a folder" in run("clrecords", "report", "store", "--out", "store", code=1).stderr
    assert not Path("report.html").exists()


def test_out_means_what_it_does_for_export():
    make_store(1)
    run("clrecords", "report", "store", "--out", "new/folder/a.html")
    page = run("clrecords", "report", "store", "--out", "-").stdout
    assert page == Path("new/folder/a.html").read_text() and not Path("-").exists()
    assert not run("clrecords", "report", "store", "--out", "-", "--json", code=2).stdout


@pytest.fixture
def open_report():
    """Opens the store's report in Chromium. Any script error or request fails the test."""
    from playwright.sync_api import sync_playwright

    chromium, faults = shutil.which("chromium"), []
    assert chromium, "install Debian's chromium"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("request", lambda r: r.url.endswith("/report.html") or faults.append(r.url))

        def opened():
            run("clrecords", "report", "store")
            page.goto(Path("report.html").resolve().as_uri())
            return page

        yield opened
    assert faults == []


def column(page, name):
    number = page.locator("#trials th").all_text_contents().index(name) + 1
    return page.locator(f"#trials td:nth-child({number})").all_text_contents()


@pytest.mark.heavy
def test_a_hundred_thousand_trials_in_chromium(open_report):
    make_store(100_000)
    page = open_report()
    assert page.locator("#winners tbody tr").count() == 3
    assert "4.00 TFLOP/s" in page.inner_text("#figures")
    assert page.locator("#importance th").all_text_contents()[:3] == ["TILE", "WX", "STAGE"]
    assert page.locator("#importance .number").all_text_contents()[3:] == ["0%"] * 3
    assert (page.input_value("#heat-y"), page.input_value("#heat-x")) == ("TILE", "WX")
    bars = page.locator("#spread title").all_text_contents()
    assert sum(int(bar.split()[0].replace(",", "")) for bar in bars) == 96_000
    assert page.get_attribute("#progress svg", "aria-label") == "The best time falls to 250 µs"
    assert page.locator("#failures > details > summary").all_text_contents() == [
        "build_failed 3,000 did not compile",
        "crashed 1,000 crashed the worker",
    ]
    assert page.locator("*").count() < 3000

    assert set(column(page, "TILE")) == {"4"}
    page.click("#trials th button:text-is('Time')")
    assert set(column(page, "TILE")) == {"8"}
    page.click("#trials th button:text-is('#')")
    page.click("#next")
    assert column(page, "#")[0] == "51"
    page.click("#heat button[title^='TILE=2 WX=16:']")
    assert set(zip(column(page, "TILE"), column(page, "WX"), strict=True)) == {("2", "16")}
    page.click("#cell-filter")
    page.select_option("#outcome-filter", "crashed")
    page.fill("#trial-filter", "k.cl:199: SALT=33")
    assert column(page, "#") == ["200"]


@pytest.mark.heavy
def test_hostile_text_stays_text_in_both_themes(open_report):
    make_store("hostile", 200)
    page = open_report()
    page.select_option("#heat-x", label=HOSTILE)
    page.select_option("#outcome-filter", "crashed")
    for place in ("winners", "title", "subtitle", "importance", "heat", "failures", "trials"):
        assert HOSTILE in page.text_content(f"#{place}"), place
    colours = set()
    for row in range(3):
        page.locator("#winners tbody button").nth(row).click()
        page.click("#theme")
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert not any(word in page.inner_html("main") for word in ("NaN", "undefined", "Infinity"))
        assert page.locator("img").count() == 0
    assert len(colours) == 2
    assert page.evaluate("window.hit") is None
