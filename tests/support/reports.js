// Report values to render, so that tests of rendering need no run.
import { Live } from '../../dist/lib/report/live.js';
import { Screen } from '../../dist/lib/report/screen.js';
import { conclude, emptyReport } from '../../dist/lib/results/findings.js';
import { HOSTILE, HOSTILE_LINES } from './hostile.js';

export const filesIn = (folder, count, ending = '.js') =>
  Array.from({ length: count }, (_, index) => `${folder}f${index}${ending}`);

const PASSING = ['proven', 'noticed', 'quiet', 'skipped'];

export const result = (label, file, verdict = 'proven', rest = {}) => ({
  id: label,
  gate: 'gate',
  column: null,
  label,
  files: [file],
  verdict,
  ok: PASSING.includes(verdict),
  evidence: verdict === 'noticed' ? 'pooled' : 'full',
  collateral: [],
  trials: { caught: Number(PASSING.includes(verdict)), of: 1 },
  reason: PASSING.includes(verdict) ? `the gate failed, naming "${label}"` : 'the gate stayed green',
  diff: `--- a/${file}\n+++ b/${file}\n@@ -1,1 +1,2 @@\n export const one = 1;\n+debugger;\n`,
  durationMs: 8,
  place: { file: 'mutations/gate.yaml', line: 6 },
  ...(!PASSING.includes(verdict) && { hint: 'the check lets this change through', log: '/tmp/logs/1.log' }),
  ...rest,
});

const GATE = {
  name: 'gate',
  run: './verify.sh',
  column: null,
  place: { file: 'mutations/gate.yaml', line: 1 },
  advisory: false,
  baseline: 'green',
  checks: [],
  rowless: false,
};

const ORIGIN = { repository: 'shop', commit: 'ba6d13dd'.repeat(5), date: '2026-03-01T09:30:12.000Z' };
const instrument = (command) => ({ ...emptyReport().instrument, ...ORIGIN, command });

export const runReport = (results, facts = {}, errors = []) =>
  conclude(
    {
      ...emptyReport(),
      gates: [GATE],
      instrument: instrument('gate-mutate --fast'),
      durationMs: 41_000,
      results,
      ...facts,
    },
    errors,
  );

/** 81 findings from 5 checks, one of them uncovered, among a sweep, a known gap and controls. */
export const faultyRun = () =>
  runReport(
    [
      result('no-debugger', 'src/main.js'),
      ...filesIn('src/', 600).map((file) => result('no-debugger', file, 'noticed')),
      ...[...filesIn('tools/', 40), ...filesIn('scripts/ci/', 12)].map((file) =>
        result('no-debugger', file, 'survived', { evidence: 'pooled' }),
      ),
      ...filesIn('docs/', 20, '.md').map((file) => result('links resolve', file, 'survived')),
      ...filesIn('old/', 7).map((file) => result('no-unused-vars', file, 'unenforced', { reason: 'it only warned' })),
      result('json valid', 'config/app.json'),
      result('json valid', 'config/log.json', 'proven', { collateral: ['format'] }),
      result('licence', 'vendor/a.js', 'unenforced', { ok: true, gap: 'only warns until 2.0' }),
      result('a comment is fine', 'src/a.js', 'quiet', { label: null }),
      result('a blank line is fine', 'src/a.js', 'false-alarm', {
        label: null,
        collateral: ['format'],
        reason: 'the gate failed on a harmless change',
      }),
    ],
    { uncovered: [{ gate: 'gate', check: 'spelling' }] },
  );

const TOOLS = { syntax: ['tsc', 'eslint'], type: ['tsc'], lint: ['eslint'], format: ['prettier'] };

export const probeMap = (probe, lists) => ({
  probe,
  ...{ caught: [], missed: [], unenforced: [], undecided: [], excused: {}, tools: TOOLS[probe] ?? ['node'] },
  ...lists,
});

export function auditReport(facts) {
  const exitCode = facts.exitCode ?? Number(facts.findings?.length > 0);
  return {
    ...{ version: 1, ok: exitCode === 0, exitCode, error: null, notes: [], tree: { unchanged: true, changes: [] } },
    ...{ instrument: instrument('gate-mutate audit'), durationMs: 72_000 },
    ...{ gates: [], stages: [], leftOut: [], findings: [], notices: [], accepted: [], probes: [] },
    ...facts,
  };
}

/** An audit of a library with ESLint, Prettier, tsc and tests, and one red stage. */
export function libraryAudit() {
  const lib = ['argument', 'command', 'error', 'help', 'option', 'suggest'].map((name) => `lib/${name}.js`);
  const [tests, fixtures] = [filesIn('tests/', 108, '.test.js'), filesIn('tests/fixtures/', 14)];
  const [examples, typings] = [filesIn('examples/', 40), ['typings/index.d.ts', 'typings/esm.d.mts']];
  const prose = [...filesIn('docs/', 6, '.md'), ...filesIn('docs/zh-CN/', 3, '.md'), 'Readme.md', 'CHANGELOG.md'];
  const workflows = ['.github/dependabot.yml', '.github/workflows/tests.yml', '.github/workflows/codeql.yml'];
  const stage = (run, rest) => ({ run, cwd: '.', baseline: 'green', durationMs: 2400, ...rest });
  const finding = (kind, probe, files, reason, hint, place) => ({
    ...{ kind, subject: TOOLS[probe][0], probe, gate: 'npm run check', files, reason, hint, place },
    reproduce: `npx gate-mutate audit ${files[0]} --probe ${probe}`,
  });
  const red = { baseline: 'red', reason: 'It exited with 127:\nsh: 1: cspell: not found' };
  return auditReport({
    notes: ['Running npm run check and npm test, from package.json.', 'Left out npm publish: it publishes.'],
    gates: [
      {
        ...{ gate: 'check', run: 'npm run check', source: 'package.json', baseline: 'red' },
        stages: [stage('tsc'), stage('eslint .'), stage('prettier --check .'), stage('cspell docs', red)],
      },
      { gate: 'test', run: 'npm test', source: 'package.json', baseline: 'green', stages: [stage('node --test')] },
    ],
    stages: [
      ...['tsc', 'eslint .', 'prettier --check .', 'node --test'].map((command) => ({ command, shown: true })),
      { command: 'cspell docs', shown: false, reason: 'its baseline is red' },
    ],
    leftOut: [{ command: 'npm publish', source: '.github/workflows/release.yml', reason: 'it publishes' }],
    findings: [
      finding(
        'blind',
        'type',
        typings,
        'a type error goes unnoticed in 2 files, though it is caught in 7',
        'skipLibCheck hides errors in declaration files',
        { file: 'tsconfig.json', line: 7 },
      ),
      finding(
        'unenforced',
        'lint',
        examples,
        'eslint reports a lint violation in 40 files, and the gate exits 0',
        'no-debugger only warns there',
      ),
      finding(
        'blind',
        'format',
        [...prose, ...workflows],
        'bad layout goes unnoticed in 14 files, though it is caught in 171',
        'they are listed in .prettierignore',
        { file: '.prettierignore', line: 2 },
      ),
    ],
    probes: [
      probeMap('syntax', { caught: [...lib, 'index.js', ...tests, ...examples, ...typings], undecided: workflows }),
      probeMap('type', { caught: [...lib, 'index.js'], missed: typings }),
      probeMap('lint', {
        caught: [...lib, 'index.js', ...tests, ...typings],
        unenforced: examples,
        missed: fixtures,
        excused: { fixtures },
      }),
      probeMap('format', {
        caught: [...lib, 'index.js', ...tests, ...fixtures, ...examples, ...typings],
        missed: [...prose, ...workflows, 'package-lock.json'],
        excused: { 'a lock file': ['package-lock.json'] },
      }),
      probeMap('test', { caught: tests }),
      probeMap('secret', { missed: lib, tools: [] }),
      probeMap('coverage', { tools: [] }),
    ],
  });
}

/** An audit in which every text would mean something if it leaked. */
export function hostileAudit() {
  const text = HOSTILE + HOSTILE_LINES;
  const files = filesIn(`${text}/`, 5, text);
  const stage = { run: text, cwd: text, baseline: 'red', reason: text, durationMs: 1 };
  const place = { file: text, line: 1 };
  return auditReport({
    ...{ notes: [text], instrument: { ...instrument(text), repository: text }, written: { file: text, rows: 2 } },
    gates: [{ gate: text, run: text, source: text, baseline: 'red', stages: [stage] }],
    stages: [{ command: text, shown: false, reason: text }],
    leftOut: [{ command: text, source: text, reason: text }],
    findings: [
      {
        kind: 'blind',
        subject: text,
        probe: 'lint',
        gate: text,
        files,
        reason: text,
        hint: text,
        reproduce: text,
        place,
      },
    ],
    probes: [
      probeMap('lint', { missed: files, undecided: [text], excused: { [text]: files.slice(0, 1) }, tools: [text] }),
    ],
  });
}

/** What is left of a Markdown report without its code blocks and its own tags. */
export const markdownProse = (text) =>
  text
    .replace(/^(`{3,})\w+\n[^]*?\n\1$/gm, '')
    .replace(/<!-- gate-mutate report -->|<\/?(details|summary|b|br|details open)>/g, '');

/** A screen that keeps what it is given in `text`. */
export function recorder(stream) {
  const screen = new Screen({ isTTY: false, ...stream, write: (text) => (screen.text += text) });
  return Object.assign(screen, { text: '' });
}

/** What the terminal shows of a page, after these events. */
export function onScreen(page, events = [], verbose = false) {
  const screen = recorder();
  const live = new Live(page.command, { out: screen, err: recorder() }, { verbose });
  events.forEach(live.onEvent);
  live.finish(() => page);
  return screen.text;
}
