import { EXIT } from '../base/errors.js';
import type { Screen } from '../report/screen.js';
import { toJson } from '../report/text.js';
import type { RunEvent } from '../results/report.js';
import type { Flags } from './flags.js';

/** What a command is given. It returns its exit code. */
export interface Context {
  args: string[];
  flags: Flags;
  signal: AbortSignal;
  out: Screen;
  err: Screen;
}

export type CommandModule = { default: (context: Context) => Promise<number> };

/** Ends a command that has one thing to say. */
export function finishWithNote({ flags, out }: Context, note: string): number {
  if (flags.json) process.stdout.write(toJson({ version: 1, ok: true, exitCode: EXIT.ok, error: null, notes: [note] }));
  else out.say(note);
  return EXIT.ok;
}

/** For commands that run a gate and have no results to show. */
export const showPhases =
  (screen: Screen) =>
  (event: RunEvent): void => {
    if (event.type === 'phase') screen.show(`${event.text}…`);
    if (event.type === 'note') screen.say(event.text);
  };
