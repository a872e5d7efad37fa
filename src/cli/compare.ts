import { compare } from '../compare/compare.js';
import type { Context } from './context.js';
import { toOptions } from './flags.js';
import { publisherFor } from './publish.js';
import { asInvoked } from './run.js';

export async function compareCommand(context: Context): Promise<number> {
  const { args, flags, signal } = context;
  const { gates = [], accept = [] } = flags;
  const publisher = publisherFor('compare', context);
  const options = { ...toOptions(flags, [], signal), ref: args[0], gates, accept, onEvent: publisher.onEvent };
  return publisher.finish(asInvoked(await compare(options), signal));
}
