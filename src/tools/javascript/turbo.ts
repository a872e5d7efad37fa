import { PACKAGE, STATUS, TASK } from '../../output/prefixes.js';
import type { Tool } from '../tool.js';

export const turbo: Tool = {
  name: 'turbo',
  docs: 'https://turborepo.com/docs/reference/run',
  languages: ['any'],
  commands: {},
  output: async () => ({
    tasks: {
      // `pkg:task: `, but not `FAIL:lint: ` or grep's `a.txt:word: `.
      prefix: new RegExp(String.raw`^(?!${STATUS}:)(${PACKAGE})(?<!\.[a-z]{1,4}):${TASK}:(?: |$)`),
      announcement: {
        line: new RegExp(`^(${PACKAGE}):${TASK}:(?= cache (?:hit|miss|bypass))`),
        prefix: ([prefix]) => prefix,
      },
      // On GitHub it groups a task's lines instead.
      banner: new RegExp(`^::group::(${PACKAGE}):${TASK}$`),
    },
    wrapperLines: [
      /^\s*(?:Tasks:|Cached:|Time:|Failed:|•)\s|^cache (?:hit|miss|bypass)\b/,
      /^\s*ERROR\s+run failed|^\S+#\S+: +(?:ERROR|WARNING) +command |^ERROR: command finished with error/,
    ],
  }),
};
