import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const tsc: Tool = {
  name: 'tsc',
  docs: 'https://www.typescriptlang.org/docs/handbook/compiler-options.html',
  languages: ['javascript'],
  commands: {
    tsc: { catches: ['syntax', 'type'] },
    tsgo: { catches: ['syntax', 'type'] },
    'vue-tsc': { catches: ['syntax', 'type'] },
  },
  failsWith: { type: { javascript: 'TS2322', typescript: 'TS2322', declarations: 'TS2304' } },
  settings: /^[tj]sconfig.*\.jsonc?$/,
  suppressions: {
    file: /^[ \t]*\/\/\/?\s*@ts-nocheck\b/m,
    onlyAtTop: true,
    line: /(\/\/|\/\*+)\s*@ts-(ignore|expect-error)\b/,
  },
  whyNoCheck: byFlags({ disables: '--noCheck --listFilesOnly --showConfig --dry --clean' }),
  ask: async () => (await import('./ask.js')).questions,
};
