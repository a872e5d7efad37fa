import { readArguments, valuesOf } from '../../../base/arguments.js';
import { byFlags, flagIn } from '../../flags.js';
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
  watchFlags: '-w',
  followsImports: true,
  builds(argv, settings) {
    const [project = '.'] = valuesOf(readArguments(argv, '-p --project'), '-p --project');
    const { compilerOptions } = settings.tsconfig(project) ?? settings.tsconfig(`${project}/tsconfig.json`) ?? {};
    return !flagIn(argv, '--noEmit') && !compilerOptions?.noEmit && !argv[0]?.endsWith('vue-tsc');
  },
  whyNoCheck: byFlags({ disables: '--noCheck --listFilesOnly --showConfig --dry --clean' }),
  ask: async () => (await import('./ask.js')).questions,
  output: async () => ({ ownFinding: ({ check }) => (/^TS\d+$/.test(check) ? { tool: 'tsc' } : undefined) }),
};
