import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { after, before, describe, it } from 'node:test';
import { describeAudit } from '../../dist/lib/report/describe/audit.js';
import { describeRun } from '../../dist/lib/report/describe/run.js';
import { toHtml as render } from '../../dist/lib/report/render/html.js';
import { HOSTILE, HOSTILE_LINES } from '../support/hostile.js';
import { faultyRun, hostileAudit, libraryAudit, result, runReport } from '../support/reports.js';
import { shell } from '../support/spawn.js';
import { needs, TOOL_MODULES } from '../support/tools.js';

const BROWSER = needs(
  'Chromium and playwright-core',
  `command -v chromium && test -d '${TOOL_MODULES}/playwright-core'`,
);
const [toHtml, auditHtml] = [describeRun, describeAudit].map((describer) => (report) => render(describer(report)));
const ADDRESS = 'http://localhost/report.html';

// One page serves all tests, as a new one costs more than a test.
let page;

/** Shows a report, and gives the addresses that the browser asks for. */
async function open(body, { colorScheme = 'light', width = 1100 } = {}) {
  const requests = [];
  await page.unrouteAll();
  await page.route('**', (route) => {
    requests.push(route.request().url());
    return route.fulfill({ contentType: 'text/html', body });
  });
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize({ width, height: 700 });
  await page.goto(ADDRESS);
  return requests;
}

const texts = (selector) => page.locator(selector).allTextContents();
const fitsWidth = () => page.locator('html').evaluate((html) => html.scrollWidth <= html.clientWidth);

async function tabTo(selector) {
  for (let presses = 0; presses < 40 && (await page.locator(selector).count()) === 0; presses++) {
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('Enter');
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

describe('the HTML reports in a browser', BROWSER, () => {
  let browser;
  before(async () => {
    const { chromium } = createRequire(`${TOOL_MODULES}/`)('playwright-core');
    browser = await chromium.launch({ executablePath: shell('command -v chromium') });
    page = await browser.newPage({ offline: true });
  });
  after(() => browser?.close());

  it('in light and dark, all text stands out from its ground', async () => {
    for (const colorScheme of ['light', 'dark']) {
      for (const html of [toHtml(faultyRun()), auditHtml(libraryAudit())]) {
        await open(html, { colorScheme });
        assert.ok((await page.locator('body').evaluate(leastContrast)) >= 4.5);
      }
    }
  });

  it('a page keeps text as text, and asks for nothing', async () => {
    const text = { diff: HOSTILE_LINES, output: HOSTILE_LINES, why: HOSTILE, collateral: [`${HOSTILE} too`] };
    const run = runReport([result(HOSTILE, HOSTILE, 'survived', text)], { notes: [HOSTILE] });
    for (const html of [toHtml(run), auditHtml(hostileAudit())]) {
      const requests = await open(html);
      assert.ok((await texts('summary'))[0].includes(HOSTILE));
      assert.deepEqual([await page.locator('script, img').count(), requests], [0, [ADDRESS]]);
    }
  });

  it('a run leads with its origin and an entry for each check at fault, all on the first screen', async () => {
    await open(toHtml(faultyRun()));
    assert.deepEqual(await texts('h2'), ['Findings', 'Rows and checks', 'Skipped, or known gaps', 'Results that pass']);
    assert.match((await texts('header'))[0], /shop · commit ba6d13ddba · 2026-03-01 09:30 UTC · gate-mutate --fast/);
    assert.equal((await texts('#findings > details > summary')).length, 5);
    assert.ok((await page.locator('#findings > details').last().boundingBox()).y < 700);
    assert.match((await texts('#findings > details'))[4], /uncovered spelling[^]*mutations\/gate\.yaml:1/);
    assert.doesNotMatch((await texts('main'))[0], /\.log/);

    const diff = page.locator('#passed > details > div > pre').first();
    assert.equal(await diff.isVisible(), false);
    await tabTo('#passed > details:nth-of-type(1) > :focus');
    assert.equal(await diff.isVisible(), true);
  });

  it('on a phone each row of the grid tells its outcome, failures first', async () => {
    await open(toHtml(faultyRun()), { width: 360 });
    assert.deepEqual(await texts('.checks tbody th'), [
      '✗ no row 1 uncovered check',
      '✗ no-debugger survived',
      '✗ links resolve survived',
      '✗ no-unused-vars unenforced',
      '✗ a blank line is fine false-alarm',
      '✓ json valid',
      '- licence gap',
      '✓ a comment is fine quiet',
    ]);
    const marks = ['spelling: uncovered', 'format: false-alarm', 'format: collateral'];
    assert.deepEqual(await texts(marks.map((title) => `td[title="${title}"]`).join()), ['✗', '✗', '▲']);
    assert.ok(await fitsWidth());
  });

  it("a row's link works by keyboard, and opens the file that matters with its title in sight", async () => {
    for (const [row, file] of [
      ['json valid', 'config/log.json'],
      ['no-debugger', '52 files in tools/'],
    ]) {
      await open(toHtml(faultyRun()));
      await tabTo(`.checks a:focus:text-is("${row}")`);
      const title = page.locator('details[open]:has(> :target) > summary');
      assert.ok((await title.textContent()).includes(file));
      const { y } = await title.boundingBox();
      assert.ok(y >= 0 && y < 700, `the title is at ${y}`);
    }
  });

  it('at 1,000 rows the page stays small, and each mark stands under its check', async () => {
    const check = (index) => `a long prefix that all of these checks share, number ${index}`;
    const html = toHtml(runReport(Array.from({ length: 1000 }, (_, index) => result(check(index), 'a.txt'))));
    assert.ok(html.length < 1_500_000);
    await open(html);
    const [mark, header] = [`td[title="${check(999)}: proven"]`, `th[title="${check(999)}"]`].map((cell) =>
      page.locator(cell),
    );
    assert.equal((await mark.boundingBox()).x, (await header.boundingBox()).x);
    assert.match(await header.textContent(), /^a long….*number 999$/);
    assert.ok(await fitsWidth());
  });

  it("on a phone an audit's map is a table with every column in sight, and opens to the whole paths of its files", async () => {
    await open(auditHtml(libraryAudit()), { width: 375 });
    assert.deepEqual(await texts('h2'), ['Findings', 'Map', 'Stages', 'What was run', 'Notes']);
    const last = await page.getByRole('columnheader', { name: 'test' }).boundingBox();
    assert.ok(last.x + last.width <= 375);
    const file = page.locator('.map tr', { hasText: 'docs/zh-CN/f2.md' });
    assert.equal(await file.isVisible(), false);
    await tabTo('.map a:focus:text-is("docs/")');
    const [mark, header] = [file.locator('.bad'), page.getByRole('columnheader', { name: 'format' }).last()];
    assert.equal((await mark.boundingBox()).x, (await header.boundingBox()).x);
    assert.ok(await fitsWidth());
  });
});
