import { CLI } from '../../tests/support/sandbox.js';
import { compare, cpuSeconds, seconds, show } from './kit.js';
import { soundProject } from './sound-project.js';

/** What changes, the target, the file and its edit. The first bears on every stage, so it puts the whole base in the cache. */
const CHANGES = [
  ['source', 2, 'src/0/0.js', (text) => `${text}\nexport const more = 1;\n`],
  ['prose', 2, 'README.md', () => '# A page\n'],
  ["a linter's settings", 6, 'eslint.config.js', (text) => text.replace('"error"', '"error", "no-eval": "error"')],
  ["a compiler's settings", 6, 'tsconfig.json', (text) => text.replace('true', 'true, "strict": true')],
];

/** With the base in the cache. */
export function comparing() {
  const box = soundProject(300);
  box.sh('git branch -M main && git checkout -qb change');
  const [ours, theirs] = [`${CLI} compare main`, 'npm run check'].map((command) => [box, command]);
  for (const [index, [what, target, file, edit]] of CHANGES.entries()) {
    box.write({ [file]: edit(box.has(file) ? box.read(file) : '') });
    if (index === 0) seconds(...ours);
    const [compared, gate] = compare([ours, theirs], 3, cpuSeconds);
    show(`compare after a change to ${what} / its gate, in CPU time`, compared, gate, target);
    box.sh('git checkout -q . && git clean -qf');
  }
}
