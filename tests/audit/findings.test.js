// Findings from inventories that are written out here.
import assert from 'node:assert/strict';
import test from 'node:test';
import { findingsOf } from '../../dist/lib/audit/conclusions/findings.js';
import { stageSummaries } from '../../dist/lib/audit/conclusions/map.js';

const stage = (name, rest) => ({
  name,
  title: name,
  command: name,
  cwd: '.',
  tools: { type: ['tsc'] },
  toolTrials: [],
  ...rest,
});
const seen = (verdict, hint, by = 'types') => ({ stage: by, verdict, labels: [], ...(hint && { cause: { hint } }) });
const plant = (file, ...all) => ({ probe: 'type', file, language: 'typescript', seen: all });

function summary(plants, stages = [stage('types')], probes = ['type']) {
  const { findings } = findingsOf({ probes, partial: false, stages, plants }, (files) => files.join(' '));
  return findings.map(({ kind, files, hint }) => [kind, ...files, hint].filter(Boolean).join(' '));
}

test('files with different causes are different findings, and a cause that was not told is left out', () => {
  const missed = (file, hint) => plant(file, seen('missed', hint));
  const plants = [
    plant('a.ts', seen('caught')),
    missed('b.ts', 'excluded'),
    missed('c.ts', 'excluded'),
    missed('d.ts'),
  ];
  assert.deepEqual(summary(plants), ['blind b.ts c.ts excluded', 'blind d.ts']);
});

test('a fault that only a command outside the gate catches is a finding that names that command', () => {
  const stages = [stage('types'), stage('type-check', { cwd: 'b', outsideGate: 'CI never runs it' })];
  const outside = plant('b/b.ts', seen('missed'), seen('caught', undefined, 'type-check'));
  assert.deepEqual(summary([plant('a/a.ts', seen('caught')), outside], stages), [
    'blind b/b.ts type-check in b catches it, and CI never runs it',
  ]);
  assert.match(
    summary([plant('b/b.ts', seen('caught', undefined, 'type-check'))], stages.slice(1))[0],
    /^absent b\/b\.ts/,
  );
});

test('of two stages that miss a file, the finding is about the one that told why', () => {
  const plants = [
    plant('a.ts', seen('caught'), seen('caught', undefined, 'build')),
    plant('b.ts', seen('missed'), seen('missed', 'excluded', 'build')),
  ];
  assert.deepEqual(summary(plants, [stage('types'), stage('build')]), ['blind b.ts excluded']);
});

test('stages with the same command are told apart by their folders, and one that was not needed says so', () => {
  const unneeded = { baseline: 'skipped', outsideGate: 'CI never runs it', reason: 'CI never runs it' };
  const stages = [stage('types', { command: 'tsc' }), stage('other', { command: 'tsc', cwd: 'b', ...unneeded })];
  assert.deepEqual(stageSummaries([], { stages, plants: [plant('a.ts', seen('caught'))] }, {}), [
    { command: 'tsc', shown: true },
    {
      command: 'tsc (in b)',
      shown: false,
      reason: 'CI never runs it, and the gate missed no fault that it is there for',
    },
  ]);
});

test('among a few files, a tool that has none of its own is not dead', () => {
  const plants = [
    plant('src/a.ts', seen('caught')),
    plant('tools/b.ts', seen('missed'), seen('missed', undefined, 'lib')),
  ];
  const inventory = { probes: ['type'], partial: true, stages: [stage('types'), stage('lib')], plants };
  assert.deepEqual(
    findingsOf(inventory, () => '').findings.map(({ kind, gate }) => `${kind} ${gate}`),
    ['blind types'],
  );
});

test('a .d.ts file that breaks only rules which are off everywhere is no finding, unless the linter passes over it', () => {
  const lint = (file, language, ...all) => ({ ...plant(file, ...all), probe: 'lint', language });
  const plants = [
    lint('a.ts', 'typescript', seen('caught')),
    lint('b.d.ts', 'declarations', seen('missed')),
    lint('c.d.ts', 'declarations', seen('unenforced', 'only warns')),
    lint('d.d.ts', 'declarations', seen('missed', 'ignored')),
  ];
  assert.deepEqual(summary(plants, [stage('types', { tools: { lint: ['oxlint'] } })], ['lint']), [
    'blind d.d.ts ignored',
  ]);
});

test('prose comes last, in a finding of its own', () => {
  const layout = (file, language, verdict) => ({ ...plant(file, seen(verdict)), probe: 'format', language });
  const plants = [
    layout('README.md', 'markdown', 'missed'),
    layout('src/a.md', 'markdown', 'caught'),
    layout('test/a.ts', 'typescript', 'missed'),
    layout('src/b.ts', 'typescript', 'caught'),
  ];
  assert.deepEqual(summary(plants, [stage('types', { tools: { format: ['prettier'] } })], ['format']), [
    'blind test/a.ts',
    'blind README.md',
  ]);
});
