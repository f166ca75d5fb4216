import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";
import * as assert from "uvu/assert";
import { scratch, sox, start } from "./helpers.ts";
import { fakeMicrophone } from "./microphone.ts";

export const PHONE = { width: 390, height: 720 };
export const SMALL_PHONE = { width: 320, height: 568 };

/** Runs in the page, and lists what would be hard to read or tap. It is text, so that no compiler adds to it. */
const LAYOUT_FAULTS = `(() => {
  const faults = [];
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  for (const target of shown("button, a, input, summary")) {
    const { width, height } = target.getBoundingClientRect();
    if (Math.min(width, height) < 43.9) faults.push("small target: " + target.outerHTML);
    if (target.labels && target.tagName === "INPUT" && !target.labels[0]?.innerText.trim())
      faults.push("no visible label: " + target.outerHTML);
  }
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode()); ) {
    for (const { 0: word, index } of node.data.matchAll(/[\\p{L}\\d]+/gu)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) faults.push("broken word: " + word);
    }
  }
  for (const selector of [".map text", ".mark span"]) {
    const boxes = shown(selector).map((each) => each.getBoundingClientRect());
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    if (boxes.some((a, i) => boxes.slice(0, i).some((b) => meet(a, b)))) faults.push("labels overlap: " + selector);
  }
  const raw = /pinna [a-z]+|--[a-z]|sudo|alsamixer|arecord|Error|undefined|NaN|Failed to/.exec(document.body.innerText);
  return raw ? [...faults, "not for the page: " + raw[0]] : faults;
})()`;

/** The dashboard in Debian's Chromium, on a touch screen. `faults` gathers script errors and requests to elsewhere. */
export async function openDashboard(url, initScript = "") {
  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  });
  const page = await browser.newPage({ viewport: PHONE, hasTouch: true });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "request",
    (sent) => !sent.url().includes(new URL(url).host) && !sent.url().startsWith("data:") && faults.push(sent.url()),
  );
  await page.addInitScript(initScript);
  await page.goto(url);
  return {
    browser,
    page,
    faults,
    card: (name) => page.getByRole("region", { name }),
    tap: (name, within = page) => within.getByRole("button", { name, exact: true }).tap(),
    tab: (name) => page.getByRole("link", { name, exact: true }).tap(),
    sees: (text) => page.getByText(text).first().waitFor(),
    /** Checks the page at both phone sizes. With $PINNA_SCREENSHOTS, it also saves pictures in that folder. */
    async checkLayout(name, check = () => {}) {
      for (const size of [SMALL_PHONE, PHONE]) {
        await page.setViewportSize(size);
        const folder = process.env.PINNA_SCREENSHOTS;
        if (folder) await page.screenshot({ path: join(folder, `${name}-${size.width}.png`), fullPage: true });
        assert.equal(await page.evaluate(LAYOUT_FAULTS), [], `${name} at ${size.width} px`);
        await check(size);
      }
    },
    /** As when the phone's screen is turned off or on. */
    setHidden: (hidden) =>
      page.evaluate(`Object.defineProperty(document, "hidden", { value: ${hidden}, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"))`),
  };
}

/** A microphone in a quiet room. Digital silence would count as a dead one, and put a banner on the page. */
export async function roomMicrophone() {
  const microphone = await fakeMicrophone();
  const file = join(scratch(), "room.wav");
  sox("-n", "-r", "16000", "-b", "16", file, "synth", "200", "pinknoise", "vol", "0.003");
  start("paplay", ["-d", "mic", file], { env: { ...process.env, ...microphone.env } });
  return microphone;
}
