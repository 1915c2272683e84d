// The console in Chromium. With KDFLOW_SCREENSHOTS set to a folder, it saves what it sees.
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

const PATIENCE = 120_000;
const MOST_TABS = 60;
const WIDTHS = [1280, 360];
const GREEN = 'rgb(23, 112, 63)';

export async function openBrowser({ servers }, origin: string) {
  const browser = await chromium.launch({
    executablePath: servers.chromium,
    args: ['--disable-gpu', '--disable-quic'],
  });
  onTestFinished(() => browser.close());
  // A zone that is not Kingdee's, which the pages must not go by.
  const context = await browser.newContext({ baseURL: origin, locale: 'zh-CN', timezoneId: 'America/Lima' });
  context.setDefaultTimeout(PATIENCE);
  const page = await context.newPage();
  const origins = new Set<string>();
  const errors: string[] = [];
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  page.on('pageerror', ({ message }) => errors.push(message));
  page.on('console', (line) => line.text().includes('Content Security Policy') && errors.push(line.text()));

  /** Reaches a control with the Tab key alone, and presses a key on it. */
  async function press(role, name: string | RegExp, key = 'Enter') {
    const control = page.getByRole(role, { name, exact: true }).first();
    await control.waitFor();
    for (let tabs = 0; !(await control.evaluate((element) => element === document.activeElement)); tabs++) {
      if (tabs === MOST_TABS) throw new Error(`The Tab key does not reach the ${role} ${name}.`);
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press(key);
  }

  async function type(name: string | RegExp, text: string) {
    await press('textbox', name, 'End');
    await page.keyboard.insertText(text);
  }

  const showing = (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor();

  const showsGreen = () =>
    page.evaluate(
      (green) =>
        [...document.querySelectorAll('main *')].some(
          (element) => element.checkVisibility() && getComputedStyle(element).color === green,
        ),
      GREEN,
    );

  /** The page as it stands, at each width. */
  async function measure(name: string) {
    for (const width of WIDTHS) {
      await page.setViewportSize({ width, height: 720 });
      const charts = () =>
        [...document.querySelectorAll('canvas')].every(
          (canvas) => Math.abs(canvas.clientWidth - canvas.parentElement.clientWidth) < 2,
        );
      await page.waitForFunction(charts);
      const overflowing = await page.evaluate(() =>
        [...document.querySelectorAll('html, .card, .notice')]
          .filter((box) => box.scrollWidth > box.clientWidth)
          .map(({ outerHTML }) => outerHTML.slice(0, 100)),
      );
      expect(overflowing, `${name} at ${width}`).toEqual([]);
      const folder = process.env.KDFLOW_SCREENSHOTS;
      if (folder) await page.screenshot({ path: join(folder, `console-${name}-${width}.png`), fullPage: true });
    }
  }

  /** In each language, ending in Chinese. */
  async function look(name: string, path = page.url()) {
    for (const [language, tag] of [
      ['en', 'en'],
      ['zh', 'zh-CN'],
    ]) {
      const url = new URL(path, origin);
      url.searchParams.set('lang', language);
      await page.goto(url.href);
      expect(await page.locator('html').getAttribute('lang')).toBe(tag);
      await measure(`${name}-${language}`);
    }
  }

  return { context, page, origins, errors, press, type, showing, showsGreen, measure, look };
}
