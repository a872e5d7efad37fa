import type { Tool } from '../../tools/tool.js';
import type { Format } from '../format.js';
import type { KnownTools, NamedFormat } from '../known-tools.js';

/** Each is loaded on demand, as most runs need none of the parsers. */
const GENERIC: Record<string, NamedFormat> = {
  text: { load: async () => (await import('./text.js')).text },
  tap: { sign: /^TAP version/m, load: async () => (await import('./tap.js')).tap },
  junit: { sign: /<testsuites?[\s>]/m, load: async () => (await import('./junit.js')).junit },
  sarif: { sign: /"runs"\s*:\s*\[/m, load: async () => (await import('./sarif.js')).sarif },
  // Its one check comes from the exit code.
  exit: { load: async () => ({ read: () => [] }) },
};

/** The formats that a gate can name: those that many tools write, and those of one tool. */
export const formatsOf = (tools: readonly Tool[]): Record<string, NamedFormat> =>
  Object.fromEntries([GENERIC, ...tools.map(({ formats = {} }) => formats)].flatMap(Object.entries));

export interface LoadedFormat extends Format {
  tools: KnownTools;
  /** Every format, by its name. */
  others: Record<string, NamedFormat>;
}

export async function loadFormat(name: string, tools: readonly Tool[]): Promise<LoadedFormat> {
  const { KnownTools } = await import('../known-tools.js');
  const outputs = await Promise.all(tools.flatMap(({ output }) => output?.() ?? []));
  const others = formatsOf(tools);
  return { ...(await others[name]!.load()), tools: new KnownTools(outputs), others };
}
