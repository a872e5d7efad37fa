// The pages of `ci` and `compare`, and SARIF.
import assert from 'node:assert/strict';
import test from 'node:test';
import { describeAudit } from '../../dist/lib/report/describe/audit.js';
import { describeCi } from '../../dist/lib/report/describe/ci.js';
import { describeCompare } from '../../dist/lib/report/describe/compare.js';
import { RENDERERS } from '../../dist/lib/report/render/files.js';
import { toWorkflowCommands } from '../../dist/lib/report/render/github.js';
import { HOSTILE, HOSTILE_LINES } from '../support/hostile.js';
import { auditReport, markdownProse, onScreen } from '../support/reports.js';

const weakening = {
  ...{ kind: 'rule', subject: 'no-debugger', id: 'rule-1a2b', files: ['src/a.js'] },
  ...{ reason: 'it went from error to off', place: { file: 'my lint/eslint.config.js', line: 7 } },
  witness: '--- a/src/a.js\n+++ b/src/a.js\n@@ -1 +1,2 @@\n one\n+debugger;\n',
};
const comparison = (facts) =>
  describeCompare(
    auditReport({
      ...{ base: { ref: 'main', commit: 'a'.repeat(40), cached: true }, head: 'working tree', changed: 2 },
      ...{ stages: ['eslint .'], ...facts },
    }),
  );
const sarifOf = (page) => JSON.parse(RENDERERS['.sarif'](page)).runs[0];
const everywhere = (page) => [
  onScreen(page),
  toWorkflowCommands(page),
  ...Object.values(RENDERERS).map((render) => render(page)),
];

test('a weakening has its line, its witness and the three ways to accept it, in every format', () => {
  const page = comparison({ findings: [weakening] });
  const wanted = [
    'eslint.config.js:7',
    '+debugger;',
    'Accept-Weakening: rule-1a2b',
    '// gate-mutate: allow',
    '--accept rule-1a2b',
  ];
  for (const text of everywhere(page)) {
    assert.deepEqual(
      wanted.filter((part) => !text.includes(part)),
      [],
    );
  }
  assert.match(toWorkflowCommands(page), /^::error file=my lint\/eslint\.config\.js,line=7,[^\n]*\n$/);
  const inJson = comparison({ findings: [{ ...weakening, place: { file: 'package.json', line: 3 } }] });
  assert.doesNotMatch(onScreen(inJson), /gate-mutate: allow/);
});

test('notices and accepted findings stay in sight, and fail nothing', () => {
  const page = comparison({
    notices: [{ ...weakening, kind: 'suppression' }],
    accepted: [{ ...weakening, why: 'agreed' }],
  });
  assert.equal(page.headline, 'No weakening found, but 1 notice and 1 accepted');
  assert.match(onScreen(page), /- suppression[^]*· rule +no-debugger {2}agreed/);
  assert.deepEqual(
    page.cases.map(({ outcome }) => outcome),
    ['skipped', 'skipped', 'passed'],
  );
  assert.deepEqual(toWorkflowCommands(page).match(/^::\w+/gm), ['::warning']);
  assert.deepEqual(
    sarifOf(page).results.map(({ level, suppressions }) => [level, suppressions?.[0].justification]),
    [
      ['warning', undefined],
      ['note', 'agreed'],
    ],
  );
});

test("a comparison's Markdown fits in a comment", () => {
  const findings = Array(50).fill({ ...weakening, witness: '+x\n'.repeat(5000) });
  assert.ok(RENDERERS['.md'](comparison({ findings })).length < 65_536);
});

test('SARIF has paths from the repository root, a rule for each result, and fingerprints that outlive a moved line', () => {
  const run = sarifOf({ ...comparison({ findings: [weakening, weakening] }), root: 'app' });
  assert.deepEqual(run.results[0].locations[0].physicalLocation, {
    artifactLocation: { uri: 'app/my%20lint/eslint.config.js' },
    region: { startLine: 7 },
  });
  assert.deepEqual(
    [run.tool.driver.rules.map(({ id }) => id), run.results[1].ruleId],
    [['compare/rule'], 'compare/rule'],
  );
  const moved = { ...weakening, files: ['src/a.js', 'src/b.js'], place: { ...weakening.place, line: 9 } };
  const [first, second, later] = [...run.results, ...sarifOf(comparison({ findings: [moved] })).results].map(
    ({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash,
  );
  assert.deepEqual([first === later, first === second], [true, false]);
});

test('SARIF says that a command which ended in an error did not succeed', () => {
  const { invocations, results } = sarifOf(describeAudit(auditReport({ exitCode: 3, error: 'Every gate is red.' })));
  assert.deepEqual([invocations[0].executionSuccessful, results], [false, []]);
});

const pipeline = (gates, findings = []) =>
  describeCi({
    version: 1,
    ok: findings.length === 0,
    exitCode: Number(findings.length > 0),
    error: null,
    notes: ['A note.'],
    gates,
    findings,
    notices: [],
    accepted: [],
  });

test('ci lists each gate, and does not pass off an unknown one as good', () => {
  const gate = (name, status) => ({ gate: name, status, place: { file: 'ci.yml', line: 4 }, reason: 'why' });
  assert.deepEqual(
    onScreen(pipeline([gate('lint', 'enforced'), gate('test', 'unknown')]))
      .trim()
      .split('\n'),
    [
      '✓ enforced    lint  ci.yml:4: why',
      '- unknown     test  ci.yml:4: why',
      '',
      'A note.',
      'No finding, but 1 gate not known to be enforced: 1 of 2 gates enforced, 1 unknown',
    ],
  );
});

test('what a project wrote stays text in the pages of ci and compare', () => {
  const text = HOSTILE + HOSTILE_LINES;
  const place = { file: text, line: 1 };
  const finding = {
    kind: 'rule',
    subject: text,
    id: text,
    files: [text],
    tests: [text],
    reason: text,
    witness: text,
    why: text,
    place,
  };
  for (const page of [
    comparison({
      findings: [finding],
      notices: [finding],
      accepted: [finding],
      stages: [text],
      base: { ref: text, commit: 'a' },
    }),
    pipeline([{ gate: text, status: 'absent', place, reason: text }], [finding]),
  ]) {
    assert.doesNotMatch(onScreen(page), /[^\P{Cc}\n\t]|##\[|^\s*::/mu);
    assert.doesNotMatch(markdownProse(RENDERERS['.md'](page)), /[<`[]/);
    assert.doesNotMatch(RENDERERS['.html'](page), /<script|<img/);
  }
});
