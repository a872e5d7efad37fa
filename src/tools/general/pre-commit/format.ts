import type { Diagnostic, Mark, Status } from '../../../output/diagnostic.js';
import type { Format, FormatInput } from '../../../output/format.js';
import { Output } from '../../../output/output.js';
import type { Line } from '../../../output/prefixes.js';
import { text } from '../../../output/formats/text.js';

/** prek indents the hooks of each project of a workspace. */
const HOOK = /^( *)(\S.{0,500}?)(?<!\.)(\.+)(?:\([^()]*\))?(Passed|Failed|Skipped)$/;
const MOST_DOTS_IN_A_NAME = 4;
const MOST_OUTPUT = 8 * 1024 * 1024;

function hookOf([line, , name, dots, status]: RegExpExecArray, { scope, prefix }: Line, input: FormatInput): Mark {
  // A name may end in full stops, which the dots swallow.
  const longer = Array.from(dots!.slice(0, MOST_DOTS_IN_A_NAME), (_, count) => name + '.'.repeat(count + 1));
  return {
    check: longer.findLast(input.isLabel) ?? name!,
    status: status!.toLowerCase() as Status,
    kind: 'mark',
    text: line,
    scope,
    listed: !prefix,
    skip: line.includes('(no files to check)') ? 'no-files' : undefined,
  };
}

/** A failed hook's output follows it, so the files that its tool faults are the hook's too. */
function* inFiles(hook: Mark | undefined, printed: string, input: FormatInput): Generator<Diagnostic> {
  for (const { status, place } of hook ? text.read({ ...input, output: new Output(() => [printed]) }) : []) {
    if (status === 'failed' && place) yield { ...hook!, place };
  }
}

export const format: Format = {
  *read(input) {
    let indent: number | undefined;
    let failed: Mark | undefined;
    let printed = '';
    for (const line of input.tools.prefixes.lines(input.output)) {
      const match = line.text.endsWith('ed') ? HOOK.exec(line.text) : null;
      // What is indented further is a hook's own output.
      if (!match || match[1]!.length > (indent ??= match[1]!.length)) {
        if (failed && printed.length < MOST_OUTPUT) printed += `${line.text}\n`;
        continue;
      }
      const hook = hookOf(match, line, input);
      yield* inFiles(failed, printed, input);
      yield hook;
      [failed, printed] = [hook.status === 'failed' ? hook : undefined, ''];
    }
    yield* inFiles(failed, printed, input);
  },
};
