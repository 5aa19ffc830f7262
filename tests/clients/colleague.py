"""Usage: colleague.py TEST PAGE
Runs one test of an exported page in headless Chromium. tests/e2e/html.bats has the inputs."""
import os
import re
import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ADDRESS = Path(sys.argv[2]).resolve().as_uri()
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync"]


def press(page, key, target):
    page.keyboard.press(key)
    expect(page).to_have_url(f"{ADDRESS}#{target}")


def finding(page):
    card = page.locator("article")
    expect(card.locator("h2")).to_contain_text("does not dominate")
    expect(card.locator(".excerpt .here")).to_contain_text(["%made = faulty.a %x", "rewriter"])
    card.get_by_text("Show in the IR").click()
    expect(page.locator("#heading h2")).to_contain_text("UseBeforeDef")
    expect(page.locator(".row.erased").first).to_contain_text("%made = faulty.a")
    expect(page.locator(".row[aria-current] + .row.remark.error")).to_contain_text("does not dominate")
    expect(page.locator(".row[aria-current] .x")).to_have_text(re.compile(r"^%\w+$"))
    expect(page.locator("#origins .caption")).to_contain_text(["invalid-same-block.mlir:6", "rewrites.cpp:"])

    culprit = page.url.split("#")[1]
    press(page, "<", "step-0")
    press(page, "c", culprit)
    press(page, "b", "step-0")
    press(page, "ArrowRight", "step-1")
    press(page, "P", "passes")
    expect(page.locator("tr.error")).to_contain_text("faulty-greedy")
    press(page, "w", "findings")
    page.keyboard.press("?")
    expect(page.locator("#keys")).to_contain_text("Next step")

    page.goto("about:blank")
    page.goto(f"{ADDRESS}#{culprit}")
    expect(page.locator("#list [aria-current]")).to_contain_text("UseBeforeDef")
    colour = "getComputedStyle(document.body).backgroundColor"
    light = page.locator("body").evaluate(f"() => {colour}")
    page.emulate_media(color_scheme="dark")
    assert page.locator("body").evaluate(f"() => {colour}") != light
    page.keyboard.press("T")
    assert page.locator("body").evaluate(f"() => {colour}") == light


def markup(page):
    page.goto(f"{ADDRESS}#step-0")
    expect(page.locator("#listing")).to_contain_text('@"</script><img src=x>"')
    expect(page.locator("#origins")).to_contain_text("<!-- <script> @DATA@ \\202E")
    expect(page.locator("#name")).to_have_text("<b>run.irstep")
    for key in "ssPw":
        page.keyboard.press(key)
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("script")).to_have_count(2)


def long_run(page):
    expect(page.locator("#left-out")).to_contain_text(re.compile(r"leaves out [\d,]+ steps"))
    page.get_by_text("Show in the IR").first.click()
    expect(page.locator(".row.remark.error").first).to_contain_text("does not dominate")
    expect(page.locator("#list .gap").first).to_contain_text("left out")
    press(page, "b", f"step-{int(page.url.split('-')[-1]) - 1}")
    page.goto(f"{ADDRESS}#step-500")
    expect(page.locator("#heading")).to_contain_text("Step 500 is not on this page")


with sync_playwright() as playwright:
    # Chromium's sandbox does not start as root.
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS,
                                         chromium_sandbox=os.geteuid() != 0)
    expect.set_options(timeout=20_000)
    tab = browser.new_page(offline=True, color_scheme="light")
    problems = []
    tab.on("pageerror", problems.append)
    tab.on("console", problems.append)
    tab.on("request", lambda request: request.url.startswith(ADDRESS) or problems.append(request.url))
    tab.goto(ADDRESS)
    globals()[sys.argv[1]](tab)
    assert not problems, problems
