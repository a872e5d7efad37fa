import { CLI } from '../../tests/support/sandbox.js';
import { compare, COPY, MEASURED, peak, project, show, trivial } from './kit.js';

export function copy() {
  const box = project(trivial(42), 10_000);
  const commands = [`${CLI} -j 2 run n0 n1`, COPY, `${CLI} -j 2`];
  const [two, copy, all] = compare(
    commands.map((command) => [box, command]),
    5,
  );
  const [status] = compare([[box, 'git status']], 11);
  show('2 rows, 10,000 files / cp -a and rm -rf', two, copy, 4);
  show('each further row / git status', (all - two) / 40, status, 6);
}

export function files() {
  const [small, large] = [10_000, 100_000].map((files) => project(trivial(2), files));
  const work = [MEASURED, COPY].flatMap((command) => [small, large].map((box) => [box, command]));
  const [few, many, fewCopied, manyCopied] = compare(work);
  const disk = `; cp -a and rm -rf grow ${(manyCopied / fewCopied).toFixed(1)} ×`;
  show('100,000 files / 10,000 files', many, few, 12, peak(large) + disk);
}
