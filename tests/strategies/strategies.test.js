import assert from 'node:assert/strict';
import test from 'node:test';
import fc from 'fast-check';
import { arrange } from '../../dist/lib/engine/schedule.js';
import { full } from '../../dist/lib/strategies/full.js';
import { FileNames } from '../../dist/lib/strategies/named-files.js';
import { designPool } from '../../dist/lib/strategies/pool-design.js';
import { pooled } from '../../dist/lib/strategies/pooled.js';
import { sweepRow } from '../../dist/lib/strategies/row-sweep.js';
import { split } from '../../dist/lib/strategies/sweep.js';
import { numbered } from '../support/gates.js';
import { claim, failing, simulated } from '../support/simulated.js';

const SEEDED = { seed: 20261225, endOnFailure: true };
const files = (count, folder = 'src') => numbered(count).map((name) => `${folder}/${name}.js`);
const error = (file, text = 'bad') => `${file}:1:1: error: ${text} [no-bad]`;
const warning = (file) => `${file}:1:1: warning: bad [no-bad]`;

function swept(paths, gate, rest) {
  const simulation = simulated(gate, ['no-bad']);
  const claims = paths.map((path) => claim('no-bad', path, rest));
  const { settled, dropped } = simulation.follow(sweepRow(claims, simulation.baseline));
  const verdicts = Object.fromEntries(claims.map((one, index) => [paths[index], settled.get(one)?.[0].verdict]));
  const having = (wanted) => paths.filter((path) => verdicts[path] === wanted);
  return { having, dropped, trials: simulation.trials };
}

test('a sweep of 5,000 files takes three trials, and tells survivors from warnings', () => {
  const paths = files(5000);
  const { having, trials } = swept(paths, (broken) => {
    const errors = [...broken.keys()].filter((file) => !/n[79]\.js/.test(file)).map((file) => error(file));
    return [...failing(errors), ...(broken.has('src/n9.js') ? [warning('src/n9.js')] : [])];
  });
  assert.deepEqual(
    [having('survived'), having('unenforced'), having('noticed').length],
    [['src/n7.js'], ['src/n9.js'], 4998],
  );
  assert.equal(trials, 3);
});

test('a gate that stops at its first file is swept file by file', () => {
  const paths = files(6);
  const { having } = swept(paths, (broken) => failing([...broken.keys()].slice(0, 1).map((file) => error(file))));
  assert.deepEqual(having('noticed'), paths);
});

test('files that fail only together are not noticed', () => {
  const { having, dropped } = swept(files(9), (broken) => [
    Number(broken.size > 3),
    ...[...broken.keys()].map(warning),
  ]);
  assert.deepEqual([dropped, having('noticed'), having('unenforced').length], [true, [], 1]);
});

test('a failure that names no file credits none, and is split by folder', () => {
  const paths = [...files(2), ...files(40, 'old')];
  const { having, trials } = swept(paths, (broken) =>
    [...broken.keys()].some((file) => file.startsWith('src')) ? [1, 'FAIL no-bad'] : [0],
  );
  assert.deepEqual([having('noticed'), having('survived').length, trials], [[], 40, 4]);
  const parts = split(['a/x.js', 'a/y.ts', 'a/z.js'].map((path) => claim('a', path)));
  assert.deepEqual(
    parts.map((part) => part.length),
    [2, 1],
  );
});

test('in a sweep, says must be said of the very file', () => {
  const gate = (broken) =>
    failing([...broken.keys()].map((file) => error(file, file.includes('n0') ? 'other' : 'too long')));
  assert.deepEqual(swept(files(4), gate, { says: 'too long' }).having('noticed'), files(4).slice(1));
  assert.deepEqual(swept(files(4), gate, { says: 'absent' }).having('noticed'), []);
});

test('a sweep never settles a file otherwise than a full trial would', () => {
  const paths = [
    'index.js',
    'src/index.js',
    'a/src/index.js',
    'b/src/index.js',
    'a/x.js',
    'a/src/y.js',
    'b/z.ts',
    'w.ts',
  ];
  const gates = fc.record({
    kinds: fc.array(fc.constantFrom('error', 'error', 'warning', 'unread'), { minLength: 8, maxLength: 8 }),
    spelling: fc.constantFrom('plain', 'absolute', 'in its package', 'none'),
    most: fc.constantFrom(1, 3, 99),
  });
  const seen = new Set();
  const property = fc.property(gates, ({ kinds, spelling, most }) => {
    const spell = (file) =>
      ({ plain: file, absolute: `/a copy/${file}`, 'in its package': file.replace(/^[ab]\//, '') })[spelling];
    const gate = (broken) => {
      const of = (kind) => [...broken.keys()].filter((file) => kinds[paths.indexOf(file)] === kind);
      if (spelling === 'none') return of('error').length > 0 ? [1, 'FAIL no-bad'] : [0];
      return [
        ...failing(
          of('error')
            .slice(0, most)
            .map(spell)
            .map((file) => error(file)),
        ),
        ...of('warning').map(spell).map(warning),
      ];
    };
    const { having } = swept(paths, gate);
    for (const file of having('noticed')) assert.equal(kinds[paths.indexOf(file)], 'error', file);
    for (const file of [...having('survived'), ...having('unenforced')]) {
      assert.notEqual(kinds[paths.indexOf(file)], 'error', file);
    }
    for (const verdict of ['noticed', 'survived', 'unenforced']) if (having(verdict).length > 0) seen.add(verdict);
  });
  fc.assert(property, { ...SEEDED, numRuns: 400 });
  assert.equal(seen.size, 3);
});

test('a printed path names a file only beyond doubt', () => {
  const names = new FileNames(['src/index.ts', 'packages/a/src/index.ts', 'lib/b.js']);
  const named = (...diagnostics) => [...names.namedBy(diagnostics, '/a copy').keys()];
  assert.deepEqual(named({ place: { file: 'src/index.ts' } }), []);
  assert.deepEqual(named({ place: { file: 'src/index.ts' }, scope: '@acme/a' }), ['packages/a/src/index.ts']);
  assert.deepEqual(named({ place: { file: '/a copy/src/index.ts' } }, { place: { file: '/elsewhere/lib/b.js' } }), [
    'src/index.ts',
  ]);
  assert.deepEqual(named({ text: 'no-secrets: a key is in /a copy/lib/b.js.' }), ['lib/b.js']);
  assert.deepEqual(named({ text: 'FAIL lint: checked lib/b.js, packages/a/src/index.ts' }), []);
});

test('a pool never credits a row whose label a full trial would not name', () => {
  const names = numbered(9);
  const kind = fc.oneof(
    { weight: 6, arbitrary: fc.constant(['own']) },
    fc.constant(['dead']),
    fc.tuple(fc.constantFrom('wrong', 'shared', 'both'), fc.constantFrom(...names)),
  );
  const gates = fc.record({
    kinds: fc.array(kind, { minLength: 9, maxLength: 9 }),
    halting: fc.subarray(names, { maxLength: 3 }),
    order: fc.shuffledSubarray(names, { minLength: 9 }),
    quiet: fc.boolean(),
  });
  const seen = new Set();
  const property = fc.property(gates, ({ kinds, halting, order, quiet }) => {
    const gate = (broken) => {
      const lines = [];
      for (const name of order) {
        const [how, second] = kinds[names.indexOf(name)];
        const [own, theirs] = [broken.has(`${name}.txt`), broken.has(`${second}.txt`)];
        const fails = { own, dead: false, wrong: theirs, shared: own || theirs, both: own && theirs }[how];
        if (fails || !quiet) lines.push(`${fails ? 'FAIL' : 'ok'} ${name}`);
        if (fails && halting.includes(name)) break;
      }
      return [Number(lines.some((line) => line.startsWith('FAIL'))), ...lines];
    };
    const { baseline, follow } = simulated(gate, names);
    const claims = names.map((name) => claim(name, `${name}.txt`));
    const settled = follow(pooled(designPool(claims), baseline, 1));
    for (const one of claims) {
      const [{ verdict }] = follow(full(one, baseline));
      seen.add(verdict).add(settled?.get(one)?.[0].verdict ?? verdict);
      if (settled?.has(one)) assert.match(verdict, /proven|noticed/);
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 300 });
  assert.deepEqual([...seen].sort(), ['noticed', 'proven', 'survived', 'wrong-red']);
});

test('gates with little to do share the machine, and a busy one has it all', () => {
  const arranged = (loads, jobs) =>
    arrange(
      loads.map((trials, name) => ({ name, trials, parallel: trials })),
      numbered(jobs),
    ).map((group) => group.map(([{ name }, workspaces]) => `${name}:${workspaces.join('')}`));
  assert.deepEqual(arranged([1, 30, 1, 2], 2), [['0:n0', '2:n1'], ['1:n0n1'], ['3:n0n1']]);
  assert.deepEqual(arranged([0, 5], 1), [['0:n0'], ['1:n0']]);
});

test('one pool takes rows of one label, rows that overlap, and a check that fails on anything', () => {
  const names = numbered(36);
  const rewriting = (name) => {
    const after = { splice: { start: 0, end: 9, insert: Buffer.from(name) } };
    return { mutation: { changes: [{ path: 'script', before: '', partial: true, after }], env: {}, hide: [] } };
  };
  const claims = [
    ...names.map((name, index) => claim(name, `${name}.txt`, index < 4 ? rewriting(name) : {})),
    ...names.slice(4, 10).map((name) => claim(name, `${name}.more`, { says: `${name}.more` })),
    claim('frozen', 'other.txt'),
  ];
  const gate = (broken) => {
    // The second row of n4 is dead.
    const causes = (name) => [`${name}.txt`, `${name}.more`].filter((file) => broken.has(file) && file !== 'n4.more');
    const fails = (name) => causes(name).length > 0 || broken.get('script') === name;
    const lines = names.flatMap((name) => (fails(name) ? [`FAIL ${name}`, `  in ${causes(name)}`] : `ok ${name}`));
    return [Number(broken.size > 0), ...lines, `${broken.size > 0 ? 'FAIL' : 'ok'} frozen`];
  };
  const simulation = simulated(gate, [...names, 'frozen']);
  const settled = simulation.follow(pooled(designPool(claims), simulation.baseline, 2));
  const left = claims.filter((one) => !settled.has(one)).map(({ mutation }) => mutation.changes[0].path);
  assert.ok(left.includes('n4.more') && left.includes('other.txt'), `${left}`);
  assert.ok(simulation.trials + left.length <= 13, `${simulation.trials} trials, and ${left}`);
});

test('labels with many rows each are pooled a row at a time', () => {
  const claims = numbered(35).flatMap((label) => numbered(4).map((row) => claim(label, `${label}-${row}.txt`)));
  const { trials, sets } = designPool(claims);
  assert.deepEqual([trials, sets.size], [7, 35]);
});
