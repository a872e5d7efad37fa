import { CLI } from '../../tests/support/sandbox.js';
import { compare, cpuSeconds, seconds, show } from './kit.js';
import { soundProject } from './sound-project.js';

/** With the base in the cache. */
export function comparing() {
  const box = soundProject(300);
  box.sh('git branch -M main && git checkout -qb change');
  const changes = [
    ['prose', 2, 'README.md', () => '# A page\n'],
    ['source', 2, 'src/0/0.js', (text) => `${text}\nexport const more = 1;\n`],
    ['settings', 6, 'eslint.config.js', (text) => text.replace('"error"', '"error", "no-eval": "error"')],
  ];
  for (const [index, [what, target, file, edit]] of changes.entries()) {
    box.write({ [file]: edit(box.has(file) ? box.read(file) : '') });
    if (index === 0) seconds(box, `${CLI} compare main`);
    const [ours, gate] = compare(
      [
        [box, `${CLI} compare main`],
        [box, 'npm run check'],
      ],
      3,
      cpuSeconds,
    );
    show(`compare after a change to ${what} / its gate, in CPU time`, ours, gate, target);
    box.sh('git checkout -q . && git clean -qf');
  }
}
