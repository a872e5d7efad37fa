import type { Status } from '../diagnostic.js';
import type { Format } from '../format.js';
import { linesOf } from '../prefixes.js';

/** prek indents the hooks of each project of a workspace. */
const HOOK = /^( *)(\S.{0,500}?)(\.+)(?:\([^()]*\))?(Passed|Failed|Skipped)$/;
const MOST_DOTS_IN_A_NAME = 4;

export const preCommit: Format = {
  *read({ output, isLabel }) {
    let hooksIndent: string | undefined;
    for (const { text: line, scope, prefix } of linesOf(output)) {
      const [, indent, name, dots, status] = (line.endsWith('ed') && HOOK.exec(line)) || [];
      // What is indented further is a hook's own output.
      if (name === undefined || indent!.length > (hooksIndent ??= indent!).length) continue;
      // A name may end in full stops, which the dots swallow.
      const longer = Array.from(dots!.slice(0, MOST_DOTS_IN_A_NAME), (_, count) => name + '.'.repeat(count + 1));
      yield {
        check: longer.findLast(isLabel) ?? name,
        status: status!.toLowerCase() as Status,
        kind: 'mark',
        line,
        scope,
        listed: !prefix,
        idle: line.includes('(no files to check)'),
      };
    }
  },
};
