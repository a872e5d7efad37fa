import { CLI } from '../../tests/support/sandbox.js';
import { compare, COPY, MEASURED, peak, project, seconds, show, trivial } from './kit.js';

export function copy() {
  const box = project(trivial(42), 10_000);
  const commands = [`${CLI} --cold -j 2 run n0 n1`, COPY, `${CLI} --cold -j 2`];
  const [two, copy, all] = compare(
    commands.map((command) => [box, command]),
    5,
  );
  const [status] = compare([[box, 'git status']], 11);
  show('2 rows, 10,000 files / cp -a and rm -rf', two, copy, 4);
  show('each further row / git status', (all - two) / 40, status, 6);
}

export function warm() {
  const box = project({ ...trivial(1), '.gitignore': 'node_modules\n' }, 20_000, 'node_modules');
  seconds(box, CLI);
  const [second, copied] = compare(
    [CLI, COPY].map((command) => [box, command]),
    7,
  );
  show('a second run, 20,000 installed files / cp -a and rm -rf', second, copied, 0.7);
}

/** What 40 more rows add to a run, with a gate that costs next to nothing. */
export function trial() {
  const boxes = [500, 5000].map((files) => project(trivial(42), files));
  for (const box of boxes) seconds(box, `${CLI} -j 1 run n0`);
  const work = boxes.flatMap((box) => [`${CLI} -j 1 run n0 n1`, `${CLI} -j 1`].map((command) => [box, command]));
  const [fewTwo, fewAll, manyTwo, manyAll] = compare(work, 5);
  show("a trial's own cost, 5,000 files / 500", (manyAll - manyTwo) / 40, (fewAll - fewTwo) / 40, 1.3);
}

export function files() {
  const [small, large] = [10_000, 100_000].map((files) => project(trivial(2), files));
  const work = [`${MEASURED} --cold`, COPY].flatMap((command) => [small, large].map((box) => [box, command]));
  const [few, many, fewCopied, manyCopied] = compare(work);
  const disk = `; cp -a and rm -rf grow ${(manyCopied / fewCopied).toFixed(1)} ×`;
  show('100,000 files / 10,000 files', many, few, 12, peak(large) + disk);
}
