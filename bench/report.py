"""The report of a store, in Chromium: python3 bench/report.py [STORE] [--picture FILE.png]

Prints how long writing, opening and sorting take. Without a store it makes one of 100,000 trials.
`--picture docs/report.png` takes the README's picture.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import FloatRect, sync_playwright

BUILD = Path(os.environ.get("CLPROBE_BUILD", "build"))
WIDTH = 1280


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what:8}{time.perf_counter() - start:6.2f} s")


def visit(report: Path, args: argparse.Namespace) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": WIDTH, "height": 900}, color_scheme="dark" if args.dark else "light"
        )
        with timed("opening"):
            page.goto(report.as_uri())
            page.wait_for_selector("#trials th")
        if args.picture:
            end = page.evaluate("byId('heat').parentNode.getBoundingClientRect().bottom + 12")
            top: FloatRect = {"x": 0, "y": 0, "width": WIDTH, "height": end}
            page.screenshot(path=args.picture, full_page=True, clip=None if args.whole else top)
        with timed("sorting"):
            page.locator("#trials th button").nth(4).dispatch_event("click")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", nargs="?", type=Path)
    parser.add_argument("--picture", type=Path)
    parser.add_argument("--whole", action="store_true", help="picture the tables below too")
    parser.add_argument("--dark", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store, report = args.store or Path(folder) / "store", Path(folder) / "report.html"
        if not args.store:
            subprocess.run([BUILD / "tests/report_store", store, "100000"], check=True)
        with timed("writing"):
            subprocess.run([BUILD / "bin/clrecords", "report", store, "--out", report], check=True)
        print(f"size    {report.stat().st_size / 1e6:6.2f} MB")
        visit(report, args)


if __name__ == "__main__":
    main()
