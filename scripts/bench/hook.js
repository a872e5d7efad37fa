import { CLI } from '../../tests/support/sandbox.js';
import { compare, project, show, trivial } from './kit.js';

export function staged() {
  const { table, ...files } = trivial(30);
  const yaml = `gate: ${JSON.stringify(table.gate)}\nrows:\n${table.rows.map((one) => `  - ${JSON.stringify(one)}\n`).join('')}`;
  const box = project({ ...files, 'mutations/gate.yaml': yaml }, 10_000);
  box.sh('echo more >>src/0/0.js && git add -A');
  const [ours, node] = compare(
    [`${CLI} --staged`, `'${process.execPath}' -e 0`].map((command) => [box, command]),
    21,
  );
  show('--staged, nothing selected / node -e 0', ours, node, 3);
}
