import os from 'node:os';
import { EXIT, ExpectedError, explain } from '../base/errors.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** Turns every way out into an abort, so that the tree is restored first. The reason carries the exit code. */
export function watchForInterruption(): AbortSignal {
  const controller = new AbortController();
  const stop = (name: NodeJS.Signals) =>
    controller.abort(new ExpectedError(`Stopped by ${name}.`, 128 + os.constants.signals[name]));
  // A repeated signal changes nothing: the restore is short, and must finish.
  for (const name of SIGNALS) process.on(name, () => stop(name));
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => stop('SIGPIPE'));
  process.on('uncaughtException', (error) => controller.abort(explain(error)));
  return controller.signal;
}

/** What to report of an error, which may only be the echo of an interruption. */
export function causeOf(error: unknown, signal: AbortSignal): ExpectedError {
  const own = explain(error);
  return signal.aborted && own.exitCode !== EXIT.treeChanged ? (signal.reason as ExpectedError) : own;
}
