"""The Build view in Chromium, on `pitlink build`. Each step is timed from the click that starts it
until the page shows its result."""

import re
import shutil
import statistics
import time
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import Browser, Locator

from tools.benchmarks import panels
from tools.benchmarks.process import cpu_seconds, pitlink
from tools.benchmarks.report import heading, row
from tools.chromium import chromium

_ROUNDS = 5
_TIME_A_CLICK = """async (button, [selector, words]) => {
  const began = performance.now();
  const shown = () =>
    [...document.querySelectorAll(selector)].some((it) => it.textContent.includes(words));
  button.click();
  while (!shown() && performance.now() - began < 60000) await new Promise(requestAnimationFrame);
  return performance.now() - began;
}"""


def _measure_panel(browser: Browser, name: str, file: Path) -> None:
    file = Path(shutil.copy(file, panels.scratch() / "building.toml"))
    times: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with pitlink("build", file, "--bench", "--web=0", "--no-browser") as bridge:
        bridge.seconds_to("is live on")
        page = browser.new_page()
        page.goto(re.findall(r"http://\S+", bridge.said)[0].removesuffix("&view=build"))
        page.locator(".plate").wait_for()

        def button(words: str) -> Locator:
            return page.get_by_role("button", name=re.compile(f"^{words}")).last

        def timed(step: str, words: str, selector: str, shows: str) -> None:
            target = button(words).element_handle()
            time.sleep(0.5)
            before = cpu_seconds(bridge.process.pid)
            took = target.evaluate(_TIME_A_CLICK, [selector, shows])
            times[step].append((took, 1000 * (cpu_seconds(bridge.process.pid) - before)))

        timed("the Build view, until drawn", "Build", ".build-part", "")
        for number in range(_ROUNDS):
            page.locator(".build-part:has-text('switch ·') [aria-label^=Edit]").last.click()
            timed("the drawing of the pins", "pin", ".pin", "")
            page.keyboard.press("Escape")
            page.get_by_role("textbox", name="name", exact=True).fill(f"renamed{number}")
            timed("a part renamed, until it is listed", "Save", ".build-part", f"renamed{number}")
            began = time.perf_counter()
            bridge.seconds_to("is live on", number + 2)
            times["then, until its virtual board is live"].append(
                (1000 * (time.perf_counter() - began), 0)
            )
        page.close()
    for step, samples in times.items():
        wall, cpu = map(statistics.median, zip(*samples, strict=True))
        row(f"{name}: {step}", wall, "ms")
        if cpu:
            row(f"{name}: the bridge's CPU time for that", cpu, "ms")


def measure() -> None:
    heading("The Build view")
    large, controls = panels.write_large()
    with chromium() as browser:
        _measure_panel(browser, "the trainer", panels.TRAINER)
        _measure_panel(browser, f"{controls} controls", large)
