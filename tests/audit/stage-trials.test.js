// Only a failure about its fault catches a probe. The stages here are plain functions.
import assert from 'node:assert/strict';
import test from 'node:test';
import { StageTrials } from '../../dist/lib/audit/trials/stage-trials.js';
import { appending, failing, simulated } from '../support/simulated.js';

const plantOf = (probe, file) => ({
  facts: { probe, file, language: 'typescript', seen: [] },
  path: file,
  mutation: appending(file, 'fault'),
  twin: appending(file, 'twin'),
  takesUp: (line) => line === 1,
});

/** How many trials the last call of `verdictsOn` took. */
let trialsTaken;

function verdictsOn(plants, gate, { unknown = true, tools = [], calls = [], named = [], keepsFailures = true } = {}) {
  const simulation = simulated(gate);
  const { baseline, baselineTrial } = simulation;
  const stage = { gate: { name: 'stage' }, unknown, tools, calls, settings: '' };
  const settings = { deadline: Infinity, named, keepsFailures };
  const trials = new StageTrials(stage, { baseline, baselineTrial, timeFor: () => 0 }, settings);
  simulation.follow(trials.lastLook(plants));
  trialsTaken = simulation.trials;
  return plants.map((plant) => trials.seen.get(plant).verdict);
}

const verdicts = (files, gate, { probe = 'type', ...stage } = {}) =>
  verdictsOn(
    files.map((file) => plantOf(probe, file)),
    gate,
    stage,
  );
const faulty = (broken, pattern) =>
  [...broken].filter(([file, text]) => text === 'fault\n' && pattern.test(file)).map(([file]) => file);
const FILES = ['src/a.ts', 'src/b.ts', 'tools/c.ts'];

test('a complaint that the twin draws too catches nothing', () => {
  const layout = (broken) => [...broken.keys()].map((file) => `${file}:1:1: error: too long [layout]`);
  const types = (broken) => faulty(broken, /^src/).map((file) => `${file}(1,1): error TS2322: no`);
  assert.deepEqual(
    verdicts(FILES, (broken) => failing([...layout(broken), ...types(broken)])),
    ['caught', 'caught', 'missed'],
  );
  assert.deepEqual(
    verdicts(FILES, (broken) => [Number(broken.size > 0), 'FAIL checksum'].slice(0, broken.size > 0 ? 2 : 1)),
    ['undecided', 'undecided', 'undecided'],
  );
});

test('a gate that prints nothing, or only paths, is still mapped', () => {
  const expected = ['caught', 'caught', 'missed'];
  assert.deepEqual(
    verdicts(FILES, (broken) => [Number(faulty(broken, /^src/).length > 0)]),
    expected,
  );
  assert.deepEqual(
    verdicts(FILES, (broken) => failing(faulty(broken, /^src/))),
    expected,
  );
});

test('a failure that lists every file, or warns of one, does not catch those', () => {
  const listing = (broken) =>
    faulty(broken, /a\.ts/).length > 0 ? [1, `Command failed: check ${FILES.join(' ')}`] : [0];
  assert.deepEqual(verdicts(FILES, listing), ['caught', 'missed', 'missed']);
  const warning = (broken) => [
    ...failing(faulty(broken, /^src/).map((file) => `${file}:1:1: error: no [rule]`)),
    ...faulty(broken, /^tools/).map((file) => `${file}:1:1: warning: no [rule]`),
  ];
  assert.deepEqual(verdicts(FILES, warning), ['caught', 'caught', 'unenforced']);
});

test('files that fail only together are not caught', () => {
  const gate = (broken) => [
    Number(faulty(broken, /./).length > 1),
    ...faulty(broken, /./).map((file) => `${file}:1:1: warning: no [rule]`),
  ];
  assert.deepEqual(verdicts(FILES, gate), ['unenforced', 'unenforced', 'unenforced']);
});

test('a file with many warnings does not stand for those with few, and those take no trial each', () => {
  const few = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => `src/${name}.ts`);
  const gate = (broken) => {
    const lines = faulty(broken, /./).flatMap((file) =>
      (few.includes(file) ? ['no-debugger'] : ['no-debugger', 'no-eval', 'no-var']).map(
        (rule) => `${file}:1:1: warning: no [${rule}]`,
      ),
    );
    return [Number(lines.length > 2), ...lines];
  };
  const seen = verdicts([...few, 'src/z.ts'], gate, { probe: 'lint', unknown: false, tools: ['eslint'] });
  assert.deepEqual([seen, trialsTaken], [[...few.map(() => 'unenforced'), 'caught'], 4]);
});

test("in a stage that may lose a call's exit code, one package's failure does not cover for another's", () => {
  const gate = (broken) => [
    Number(faulty(broken, /^b/).length > 0),
    ...faulty(broken, /./).map((file) => `${file}(1,1): error TS2322: no`),
  ];
  const stage = { unknown: false, tools: ['tsc'], calls: [{ cwd: 'a' }, { cwd: 'b' }], keepsFailures: false };
  assert.deepEqual(verdicts(['a/x.ts', 'b/y.ts'], gate, stage), ['unenforced', 'caught']);
});

test('a printed path is read from the folder where the tool runs', () => {
  const gate = (broken) => [0, ...faulty(broken, /^src/).map((file) => `${file}(1,1): warning TS2322: no`)];
  const stage = { unknown: false, tools: ['tsc'], calls: [{ cwd: '.' }] };
  assert.deepEqual(verdicts(['src/index.ts', 'demo/src/index.ts'], gate, stage), ['unenforced', 'missed']);
});

test('tests that stop at the first broken file get few trials, unless the probe was asked for', () => {
  const files = ['a', 'b', 'c', 'd'].map((name) => `src/${name}.ts`);
  const gate = (broken) =>
    failing(
      faulty(broken, /./)
        .map((file) => `${file}(1,1): error TS1128: no`)
        .slice(0, 1),
    );
  const stage = { probe: 'syntax', unknown: false, tools: ['jest'] };
  assert.deepEqual(verdicts(files, gate, stage), ['caught', 'caught', 'undecided', 'undecided']);
  assert.deepEqual(verdicts(files, gate, { ...stage, named: ['syntax'] }), ['caught', 'caught', 'caught', 'caught']);
});

test('coverage is caught by a threshold, in the files whose figures fell', () => {
  const table = (broken) =>
    ['a.ts', 'b.ts'].map(
      (name) => ` ${name} | ${faulty(broken, new RegExp(name)).length > 0 ? 12.5 : 100} | 100 | 100 |`,
    );
  const gate = (ending) => (broken) =>
    faulty(broken, /^src/).length > 0 ? [1, ...table(broken), ending] : [0, ...table(broken)];
  const options = { probe: 'coverage', unknown: false };
  assert.deepEqual(
    verdicts(FILES, gate('ERROR: Coverage for lines (12%) does not meet global threshold (90%)'), options),
    ['caught', 'caught', 'missed'],
  );
  assert.ok(!verdicts(FILES, gate('a function is too long'), options).includes('caught'));
});

test('a coverage table is read although it shortens names, or has one name twice', () => {
  const files = ['src/groupByConfig.ts', 'src/a/index.ts', 'src/b/index.ts', 'tools/c.ts'];
  for (const rowOf of [
    (file, percent) => ` ${file.replace(/.*\//, '').replace('group', '...p')} | ${percent} | 100 | 100 |`,
    (file, percent) => `${file}   410   400   ${percent}%`,
  ]) {
    let runs = 0;
    const gate = (broken) => {
      const untested = faulty(broken, /^src/);
      const table = files.slice(0, 3).map((file) => rowOf(file, untested.includes(file) ? 2 : 100));
      const error = 'ERROR: Coverage for lines (2%) does not meet global threshold (90%)';
      runs++;
      return untested.length > 0 ? [1, ...table, error] : [0, ...table];
    };
    const seen = verdicts(files, gate, { probe: 'coverage', unknown: false });
    assert.deepEqual([seen, runs], [['caught', 'caught', 'caught', 'missed'], 4]);
  }
});

test('a test runner that dies of the syntax error needs no twin', () => {
  const tried = [];
  const gate = (broken) => {
    tried.push(...broken.values());
    const [file] = faulty(broken, /^src/);
    const crash = [
      `/a copy/${file}:9`,
      '= ) planted (',
      '^',
      '',
      "SyntaxError: Unexpected token '='",
      '    at wrapSafe (node:internal/modules/cjs/loader:1464:18)',
    ];
    return file ? [1, ...crash] : [0];
  };
  assert.deepEqual(verdicts(FILES, gate, { probe: 'syntax', unknown: false, named: ['syntax'] }), [
    'caught',
    'caught',
    'missed',
  ]);
  assert.equal(tried.includes('twin\n'), false);
});

test("in a trial of several probes, one fault's failure does not cover for another's", () => {
  const gate = (broken) => [
    Number(faulty(broken, /^src/).length > 0),
    ...faulty(broken, /./).map((file) => `${file}:1:1: error: no [rule]`),
  ];
  const plants = [plantOf('type', 'src/a.ts'), plantOf('lint', 'tools/b.ts'), plantOf('lint', 'tools/c.ts')];
  assert.deepEqual(verdictsOn(plants, gate), ['caught', 'unenforced', 'unenforced']);
});
