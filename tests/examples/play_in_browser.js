// Usage: node play_in_browser.js CHROMIUM URL SCREENSHOT_FOLDER
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [executablePath, url, folder] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1100, height: 740 } });
page.setDefaultTimeout(60_000);
const faults = [];
page.on("pageerror", (error) => faults.push(error));
page.on("response", (response) => response.ok() || faults.push(response.url()));
const screenshot = (name) => page.screenshot({ path: `${folder}/${name}.png`, fullPage: true, animations: "disabled" });

try {
  // A move by key, a hint that is followed, and the rest played for us.
  await page.goto(`${url}?side=3&seed=1`);
  await page.waitForSelector(".tile");
  for (const key of ["ArrowUp", "ArrowDown"]) await page.keyboard.press(key);
  assert.notEqual(await page.textContent("#moves"), "0");
  await page.click("#hint");
  await page.waitForSelector(".hinted");
  const remaining = Number(await page.textContent("#length"));
  await screenshot("hint");
  await page.click(".hinted");
  assert.equal(Number(await page.textContent("#length")), remaining - 1);
  await page.click("#play");
  await page.getByText("Solved in").waitFor();
  assert.equal(await page.locator(".tile.home").count(), 8);

  // In slides, one click pushes two tiles of the top row, and the hinted line is played on from there.
  await page.check("#multi");
  await page.getByText("in line with the gap").waitFor();
  await page.click("#hint");
  await page.waitForSelector(".hinted");
  await page.click(".tile:text-is('5')");
  assert.equal(await page.textContent("#moves"), "1");
  await page.click("#play");
  await page.getByText("Solved in").waitFor();

  // The solution shortens while the search still runs.
  await page.goto(`${url}?side=5&seed=1`);
  await page.waitForSelector(".tile");
  await page.click("#solve");
  await page.waitForSelector("aside:has(#solve:text('Stop')) #solutions li:nth-child(2)");
  await screenshot("solving");
  const lengths = (await page.locator("#solutions span:first-child").allTextContents()).map(Number);
  assert.ok(lengths.every((length, at) => at === 0 || length < lengths[at - 1]));

  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  await screenshot("phone");
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
