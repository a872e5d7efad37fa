import os from 'node:os';
import { codeOf, EXIT, ExpectedError, explain, UsageError } from '../base/errors.js';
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

export type CommandFunction = (context: Context) => Promise<number>;

/** Ends a command that has one thing to say. */
export function finishWithNote({ flags, out }: Context, note: string): number {
  if (flags.json) {
    process.stdout.write(toJson({ version: 1, ok: true, exitCode: EXIT.ok, error: null, findings: [], notes: [note] }));
  } else out.say(note);
  return EXIT.ok;
}

/** For commands that run a gate and have no results to show. */
export const showPhases =
  (screen: Screen) =>
  (event: RunEvent): void => {
    if (event.type === 'phase') screen.show(`${event.text}…`);
    if (event.type === 'note') screen.say(event.text);
  };

/** As `showPhases`, but where there is no live line, each phase gets a line of its own on standard error. */
export const showProgress =
  ({ out, err }: Context) =>
  (event: RunEvent): void => {
    if (event.type === 'phase' && !out.isLive) err.say(`${event.text}…`);
    else showPhases(out)(event);
  };

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** What we print could not be written, as when it goes to a full disk. */
export class OutputLost extends UsageError {
  constructor(cause: Error) {
    super(`The output could not be written: ${cause.message}`);
  }
}

/** Turns every way out into an abort, so that the tree is restored first. The reason carries the exit code. */
export function watchForInterruption(): AbortSignal {
  const controller = new AbortController();
  const stop = (name: NodeJS.Signals) =>
    controller.abort(new ExpectedError(`Stopped by ${name}.`, 128 + os.constants.signals[name]));
  // A repeated signal changes nothing: the restore is short, and must finish.
  for (const name of SIGNALS) process.on(name, () => stop(name));
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) =>
      codeOf(error) === 'EPIPE' ? stop('SIGPIPE') : controller.abort(new OutputLost(error)),
    );
  }
  process.on('uncaughtException', (error) => controller.abort(explain(error)));
  return controller.signal;
}

/** What to report of an error, which may only be the echo of an interruption. */
export function causeOf(error: unknown, signal: AbortSignal): ExpectedError {
  const own = explain(error);
  return signal.aborted && own.exitCode !== EXIT.treeChanged ? (signal.reason as ExpectedError) : own;
}
