import { audit } from '../audit/audit.js';
import type { Context } from './context.js';
import { toOptions } from './flags.js';
import { publisherFor } from './publish.js';
import { asInvoked } from './run.js';

export async function auditCommand(context: Context): Promise<number> {
  const { args: paths, flags, signal } = context;
  const { gates = [], probe: probes = [], write } = flags;
  const publisher = publisherFor('audit', context);
  const report = await audit({
    ...toOptions(flags, [], signal),
    paths,
    gates,
    probes,
    write,
    onEvent: publisher.onEvent,
  });
  return publisher.finish(asInvoked(report, signal));
}
