import { EXIT, type ExpectedError } from '../base/errors.js';
import { run } from '../run/run.js';
import type { Context } from './context.js';
import { toOptions } from './flags.js';
import { Publisher } from './publish.js';

export default async function runCommand(context: Context): Promise<number> {
  const { args, flags, signal } = context;
  const publisher = new Publisher(context);
  const report = await run({ ...toOptions(flags, args, signal), onEvent: publisher.onEvent });
  if (report.exitCode !== EXIT.aborted) return publisher.finish(report);
  const { exitCode, message } = signal.reason as ExpectedError;
  return publisher.finish({ ...report, exitCode, error: message });
}
