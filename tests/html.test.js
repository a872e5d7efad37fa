import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import test from 'node:test';
import { pathToFileURL } from 'node:url';
import { HOSTILE, hostileProject } from './support/hostile.js';
import { sandbox } from './support/sandbox.js';
import { needs, TOOL_MODULES } from './support/tools.js';

const BROWSER = needs(
  'Chromium and playwright-core',
  `command -v chromium && test -d '${TOOL_MODULES}/playwright-core'`,
);

async function open(t, box, colorScheme = 'light') {
  const { chromium } = createRequire(`${TOOL_MODULES}/`)('playwright-core');
  const browser = await chromium.launch({ executablePath: box.sh('command -v chromium') });
  t.after(() => browser.close());
  const page = await browser.newPage({ colorScheme, offline: true });
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(box.at('../outside/r.html')).href);
  return { page, requests };
}

/** Runs in the page: the least contrast between any text and what is behind it. */
function leastContrast(body) {
  const styleOf = (element) => body.ownerDocument.defaultView.getComputedStyle(element);
  const luminance = (colour) => {
    const [red, green, blue] = colour.match(/\d+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (element) =>
    styleOf(element).backgroundColor.endsWith(' 0)') ? behind(element.parentElement) : styleOf(element).backgroundColor;
  const ratios = [...body.querySelectorAll('*')].map(
    (element) => luminance(styleOf(element).color) / luminance(behind(element)),
  );
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}

for (const scheme of ['light', 'dark']) {
  test(
    `in ${scheme}, the page leads with findings, keeps text as text, asks for nothing, and works by keyboard`,
    BROWSER,
    async (t) => {
      const box = sandbox(t, hostileProject());
      await box.cli(['--report', '../outside/r.html'], 1);
      const { page, requests } = await open(t, box, scheme);
      assert.deepEqual(await page.locator('h2').allTextContents(), [
        'Findings',
        'Rows and checks',
        'Results that pass',
      ]);
      assert.ok((await page.locator('summary').first().textContent()).includes(HOSTILE));
      assert.deepEqual([await page.locator('script, img').count(), requests.length], [0, 1]);
      assert.deepEqual(await page.locator('.checks .warn').allTextContents(), ['no row: unwatched', '▲']);
      assert.ok((await page.locator('body').evaluate(leastContrast)) >= 4.5);

      const diff = page.locator('#passed pre').first();
      assert.equal(await diff.isVisible(), false);
      for (let presses = 0; presses < 20 && (await page.locator('#passed :focus').count()) === 0; presses++) {
        await page.keyboard.press('Tab');
      }
      await page.keyboard.press('Enter');
      assert.equal(await diff.isVisible(), true);
    },
  );
}

test('at 1,000 rows the page stays small, and each mark stands under its check', BROWSER, async (t) => {
  const box = sandbox(t, hostileProject());
  const report = await box.report([], 1);
  report.results = Array.from({ length: 1000 }, (_, index) => ({
    ...report.results[0],
    id: `r${index}`,
    label: `check ${index}`,
  }));
  box.write({ '../outside/r.json': JSON.stringify(report) });
  await box.cli(['report', '../outside/r.json', '--report', '../outside/r.html'], 1);
  assert.ok(box.read('../outside/r.html').length < 1_500_000);
  const { page } = await open(t, box);
  const [mark, header] = await Promise.all(
    ['td[title="check 999: proven"]', 'th[title="check 999"]'].map((cell) => page.locator(cell).boundingBox()),
  );
  assert.equal(mark.x, header.x);
  assert.ok(await page.locator('html').evaluate((html) => html.scrollWidth <= html.clientWidth));
});
