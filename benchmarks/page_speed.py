"""How fast pages open, search and scroll in headless Chromium. Several pages take turns, to be compared.

python benchmarks/page_speed.py chat.html [other.html ...]
"""

import shutil
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import sync_playwright

ROUNDS = 5
MEASURE = """async () => {
  const [search, log] = ["search", "log"].map((id) => document.getElementById(id));
  const timed = (action) => {
    const start = performance.now();
    action();
    log.offsetHeight;
    return performance.now() - start;
  };
  const type = (value) => () => Object.assign(search, { value }).dispatchEvent(new Event("input"));
  const keys = ["t", "th", "the", "the b", ""].map((value) => timed(type(value)));
  const start = performance.now();
  for (let frame = 0; frame < 60; frame++) {
    log.scrollTop += 120;
    await new Promise(requestAnimationFrame);
  }
  return {
    "open": performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd,
    "a key in search": keys.reduce((sum, time) => sum + time) / keys.length,
    "a frame of scrolling": (performance.now() - start) / 60,
  };
}"""


def main() -> None:
    times: dict[Path, list[dict[str, float]]] = defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        tab = browser.new_page()
        for path in [Path(name).resolve() for name in sys.argv[1:]] * ROUNDS:
            tab.goto("about:blank")
            tab.goto(path.as_uri())
            times[path].append(tab.evaluate(MEASURE))
    for path, rounds in times.items():
        medians = (f"{name} {statistics.median(own[name] for own in rounds):.0f} ms" for name in rounds[0])
        print(f"{path.name}, {path.stat().st_size / 1e6:.1f} MB: {', '.join(medians)}")


if __name__ == "__main__":
    main()
