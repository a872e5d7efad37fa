import { EXIT, type ExpectedError } from '../base/errors.js';
import { shellWord } from '../base/words.js';
import { refuseStale, run } from '../prove/run.js';
import { mergeReports } from '../results/merge.js';
import type { Report } from '../results/report.js';
import type { Context } from './context.js';
import { toOptions } from './flags.js';
import { publisherFor } from './publish.js';

/** Adds what only the command knows: its arguments, and which signal stopped it. */
export function asInvoked<R extends Pick<Report, 'exitCode' | 'instrument'>>(report: R, signal: AbortSignal): R {
  const command = ['gate-mutate', ...process.argv.slice(2)].map(shellWord).join(' ');
  const stop = report.exitCode === EXIT.aborted ? (signal.reason as ExpectedError) : undefined;
  return {
    ...report,
    instrument: { ...report.instrument, command },
    ...(stop && { exitCode: stop.exitCode, error: stop.message }),
  };
}

export async function runCommand(context: Context): Promise<number> {
  const { args, flags, signal } = context;
  const publisher = publisherFor('run', context);
  const report = await run({ ...toOptions(flags, args, signal), onEvent: publisher.onEvent });
  return publisher.finish(asInvoked(report, signal));
}

export async function reportCommand(context: Context): Promise<number> {
  const { report, merged } = mergeReports(context.args);
  if (merged) await refuseStale(report, { root: context.flags.C });
  const publisher = publisherFor('run', context);
  for (const text of report.notes) publisher.onEvent({ type: 'note', text });
  for (const result of report.results) publisher.onEvent({ type: 'result', result });
  return publisher.finish(report);
}
