import { mergeReports } from '../results/merge.js';
import type { Context } from './context.js';
import { Publisher } from './publish.js';

export default async function reportCommand(context: Context): Promise<number> {
  const report = mergeReports(context.args);
  const publisher = new Publisher(context);
  for (const text of report.notes) publisher.onEvent({ type: 'note', text });
  for (const result of report.results) publisher.onEvent({ type: 'result', result });
  return publisher.finish(report);
}
