import type { Format } from '../format.js';
import { linesOf, PerTask } from '../prefixes.js';
import { targets } from '../scripts/make.js';

export const make: Format = {
  failuresOnly: true,
  *read({ output }) {
    const tasks = new PerTask(targets);
    function* read() {
      for (const line of linesOf(output)) yield* tasks.of(line).read(line.text, '') ?? [];
      for (const task of tasks.all) yield* task.end!();
    }
    for (const target of read()) if (target.kind === 'mark') yield { ...target, listed: target.status === 'failed' };
  },
};
