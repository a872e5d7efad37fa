import v8 from 'node:v8';
import { audit } from '../audit/audit.js';
import type { Context } from './context.js';
import { toOptions } from './flags.js';
import { publisherFor } from './publish.js';
import { asInvoked } from './run.js';

export async function auditCommand(context: Context): Promise<number> {
  // By default V8 lets the heap grow to four times what is in use, and an audit holds a plan for every file.
  v8.setFlagsFromString('--heap-growing-percent=5');
  v8.setFlagsFromString('--semi-space-growth-factor=1');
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
