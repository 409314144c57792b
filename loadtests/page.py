"""A thousand photographs through the workbench, in headless Chromium."""

import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from loadtests import photographs
from loadtests.servers import GATEWAY, running

# The longest that the page went without running a timer.
_WATCH = """() => {
  let last = performance.now();
  window.stall = 0;
  setInterval(() => { stall = Math.max(stall, -last + (last = performance.now())); }, 10);
}"""


def main() -> None:
    with (
        running(GATEWAY) as server,
        sync_playwright() as play,
        tempfile.TemporaryDirectory() as scratch,
    ):
        folder = photographs.folder_of(photographs.crops(), 1000, Path(scratch, "marks"))
        profile = Path(scratch, "profile")
        browser = play.chromium.launch_persistent_context(
            profile, executable_path=shutil.which("chromium")
        )
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{server.port}")
        page.wait_for_selector("#model table")
        page.evaluate(_WATCH)
        start = time.perf_counter()
        page.set_input_files("#folder", folder)
        page.wait_for_selector(".mark")
        first = time.perf_counter() - start
        page.locator("#count", has_text="1000 marks").wait_for(timeout=300_000)
        last, stall = time.perf_counter() - start, page.evaluate("stall")
        print(f"First result {first:.1f} s, last {last:.1f} s, longest stall {stall:.0f} ms")


if __name__ == "__main__":
    main()
