"""The page in Chromium, on `pitlink demo`."""

import re
import statistics
import time
from pathlib import Path

from playwright.sync_api import Browser, Page

from tools.benchmarks import panels
from tools.benchmarks.process import Pitlink, cpu_seconds, pitlink
from tools.benchmarks.report import heading, row
from tools.chromium import chromium

_TIME_A_CLICK = """async (toggle) => {
  const [was, began] = [toggle.ariaChecked, performance.now()];
  toggle.click();
  while (toggle.ariaChecked === was && performance.now() - began < 30000)
    await new Promise(requestAnimationFrame);
  return performance.now() - began;
}"""

_TIME_A_SAVE = """async ([save, control, shows]) => {
  const began = performance.now();
  const label = () => document.querySelector(`[data-control="${control}"]`).ariaLabel;
  save.click();
  while (!label().endsWith(shows) && performance.now() - began < 30000)
    await new Promise(requestAnimationFrame);
  return performance.now() - began;
}"""


def _measure_edits(page: Page, name: str, bridge: Pitlink) -> None:
    """Wires a display to one number after another, and waits for the page to show each."""
    control = page.locator("[data-control$='.readout'], [data-control$='.window0']").first
    full_name = control.get_attribute("data-control")
    page.locator(f"[data-label='{full_name}']").click()
    save = page.get_by_role("button", name="Save to the file").element_handle()
    times, costs = [], []
    for number in range(101, 110):
        page.get_by_label("Binding", exact=True).fill(f"{{ value = {number} }}")
        time.sleep(1)
        before = cpu_seconds(bridge.process.pid)
        times.append(page.evaluate(_TIME_A_SAVE, [save, full_name, str(number)]))
        costs.append(1000 * (cpu_seconds(bridge.process.pid) - before))
        page.get_by_text("It acts now").wait_for()
    row(f"{name}: an edit, from Save until it is drawn", statistics.median(times), "ms")
    row(f"{name}: the bridge's CPU time for that", statistics.median(costs), "ms")


def _cpu_of(browser: Browser, bridge: Pitlink) -> float:
    """On a busy machine, this says more than the clock does."""
    session = browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    session.detach()
    return cpu_seconds(bridge.process.pid) + float(sum(it["cpuTime"] for it in processes))


def _measure_panel(browser: Browser, name: str, file: Path) -> None:
    with pitlink("demo", file, "--web=0", "--no-browser") as bridge:
        bridge.seconds_to("is live on")
        (address,) = re.findall(r"http://\S+", bridge.said)
        page = browser.new_page()
        time.sleep(4)  # A new tab is busy with itself for a moment.
        cpu, began = _cpu_of(browser, bridge), time.perf_counter()
        page.goto(address)
        page.wait_for_function("() => document.querySelector('.plate .health')?.textContent")
        row(f"{name}: first visit, until drawn", time.perf_counter() - began, "s")
        row(f"{name}: the CPU time of bridge and browser", _cpu_of(browser, bridge) - cpu, "s")
        toggle, clicks = page.get_by_role("switch").first, []
        for _ in range(9):
            time.sleep(0.1)
            clicks.append(toggle.evaluate(_TIME_A_CLICK))
        row(f"{name}: a click, through the board and back", statistics.median(clicks), "ms")
        row(f"{name}: the bridge, with the page open", bridge.percent_of_a_core(2), "% core")
        _measure_edits(page, name, bridge)
        page.close()


def measure() -> None:
    heading("The page")
    large, controls = panels.write_large()
    with chromium() as browser:
        _measure_panel(browser, "the trainer", panels.TRAINER)
        _measure_panel(browser, f"{controls} controls", large)
