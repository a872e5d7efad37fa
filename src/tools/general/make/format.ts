import type { Format } from '../../../output/format.js';
import { PerTask } from '../../../output/prefixes.js';
import { targets } from './output.js';

/** Each target that fails is a check. */
export const format: Format = {
  failuresOnly: true,
  *read({ output, tools }) {
    const tasks = new PerTask(targets);
    function* read() {
      for (const line of tools.prefixes.lines(output)) yield* tasks.of(line).read(line.text) ?? [];
      for (const task of tasks.all) yield* task.end();
    }
    for (const target of read()) yield { ...target, listed: target.status === 'failed' };
  },
};
