// Kills in-place runs at random moments, with `git gc` at work in between, recovers, and compares the tree.
// Usage: npm run stress [-- KILLS [SEED [WORKERS]]]
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execaSync } from 'execa';
import { gateScript, intact, row } from '../tests/support/gates.js';
import { Sandbox } from '../tests/support/sandbox.js';

const [kills = 30, seed = 1, workers = 2] = process.argv.slice(2).map(Number);
const SIGNALS = ['SIGKILL', 'SIGTERM', 'SIGINT'];

function generator(state) {
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

// While the index holds the mutation, nothing in git names what was staged before.
const GC_WHILE_STAGED = `git grep -q --cached BROKEN a.txt && git gc -q --prune=now && printf . >>"$OUTSIDE/collected"`;

const ROWS = [
  row('a', 'a.txt', { id: 'staged', git: 'index' }),
  row('a', 'many/*', { id: 'many', together: true }),
  { id: 'plant', label: 'planted', files: 'new/deep/file', mutation: { create: 'x' }, git: 'index' },
  { id: 'delete', label: 'tool', files: 'tool', mutation: { delete: true } },
  { id: 'chmod', label: 'tool', files: 'tool', mutation: { chmod: '600' } },
  { id: 'rename', label: 'link', files: 'link', mutation: { rename: 'moved/link' } },
];

function dirtyProject() {
  const checks = { a: intact('a.txt many/*'), planted: '! test -e new', tool: 'test -x tool', link: 'test -L link' };
  const box = new Sandbox({
    ...Object.fromEntries(Array.from({ length: 20 }, (_, file) => [`many/${file}`, `${file}\n`.repeat(2000)])),
    'a.txt': 'committed\n',
    tool: '#!/bin/sh\n',
    // It leaves a child behind, which has the sandbox's path in its arguments.
    'verify.sh': gateScript(checks, {
      first: `sh -c "sleep 600; :" "$OUTSIDE" &\n${GC_WHILE_STAGED}\nsleep 0.15`,
    }),
    table: { gate: './verify.sh', rows: ROWS },
  });
  box.sh('ln -s a.txt link && echo staged >a.txt && git add a.txt && mkdir empty');
  box.write({ 'a.txt': Buffer.from('unsaved \xe9\0\r\n', 'latin1') });
  return box;
}

const isMutated = (box) =>
  ['a.txt', 'many/0', 'many/9'].some((file) => box.read(file).includes('BROKEN')) ||
  ['new/deep/file', 'moved'].some((file) => box.has(file)) ||
  !((fs.statSync(box.at('tool'), { throwIfNoEntry: false })?.mode ?? 0) & 0o100);

const tally = Object.fromEntries(
  SIGNALS.map((signal) => [signal, { kills: 0, 'mutation on disk': 0, 'journal open': 0 }]),
);
let [landed, recoveriesKilled, collections] = [0, 0, 0];

async function killOnce(box, before, random) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const [signal, { id }, anchor, moment, again] = [pick(SIGNALS), pick(ROWS), random(), random(), random()];
  const running = box.start(['run', id, '--in-place']);
  let ended = false;
  running.then(() => (ended = true));
  // Most of a run is waiting, so two kills in three are timed from when the journal opens or the mutation lands.
  const reached =
    anchor < 1 / 3 ? () => true : anchor < 2 / 3 ? () => box.has('.git/gate-mutate/journal') : () => isMutated(box);
  while (!ended && !reached()) await sleep(1);
  await sleep(moment * (anchor < 1 / 3 ? 2500 : anchor < 2 / 3 ? 60 : 300));
  const [mutated, journalled] = [isMutated(box), box.has('.git/gate-mutate/journal')];
  const hit = !ended && landed < kills && running.kill(signal);
  if (hit) {
    landed++;
    tally[signal].kills++;
    tally[signal]['mutation on disk'] += mutated;
    tally[signal]['journal open'] += journalled;
  }
  const { all, exitCode } = await running;
  assert.ok([undefined, 0, 130, 143].includes(exitCode), all);
  // It refuses to run while the gate's own is at work.
  if (signal === 'SIGKILL') box.sh('git gc -q --prune=now && printf . >>"$OUTSIDE/collected"; true');
  if (signal === 'SIGKILL' && again < 0.3) {
    const recovering = box.start(['recover']);
    await sleep(again * 1500);
    recoveriesKilled += recovering.kill('SIGKILL');
    await recovering;
  }
  // The other signals must need no recovery.
  if (signal === 'SIGKILL') await box.cli(['recover'], 0, { writes: true });
  const context = `after ${signal} in row ${id}, seed ${seed}`;
  assert.deepEqual(box.state(), before, context);
  assert.equal(box.sh('git show :a.txt'), 'staged', context);
  assert.ok(!execaSync('ps', ['-axww', '-o', 'args=']).stdout.includes(box.outside), `a process is left ${context}`);
}

async function work(worker) {
  const box = dirtyProject();
  const before = box.state();
  const random = generator(seed * 1000 + worker);
  while (landed < kills) await killOnce(box, before, random);
  await box.cli(['--in-place'], 0);
  collections += box.read('../outside/collected').length;
  box.remove();
}

await Promise.all(Array.from({ length: workers }, (_, worker) => work(worker)));
console.table(tally);
console.log(
  `${landed} kills, and ${recoveriesKilled} more during recovery, among ${collections} runs of git gc, with seed ${seed}: no byte lost, no process left.`,
);
