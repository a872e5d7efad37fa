import { readArguments, valuesOf } from '../../../base/arguments.js';
import { byFlags, flagIn, settingIn } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const tsc: Tool = {
  name: 'tsc',
  docs: 'https://www.typescriptlang.org/docs/handbook/compiler-options.html',
  languages: ['javascript'],
  commands: {
    tsc: { catches: ['syntax', 'type'], exitCode: 2 },
    tsgo: { catches: ['syntax', 'type'] },
    'vue-tsc': { catches: ['syntax', 'type'] },
  },
  flags: `-b --build -p= --project= -f --force --verbose --noEmit --noEmitOnError --pretty --strict* --noImplicit*
    --noUnused* --noUnchecked* --noErrorTruncation --exactOptionalPropertyTypes --skipLibCheck --allowJs
    --checkJs -i --incremental --composite --tsBuildInfoFile= -d --declaration* --emitDeclarationOnly --outDir=
    --outFile= --rootDir= --sourceMap --removeComments -m= --module= --moduleResolution= -t= --target= --lib=
    --types= --jsx= --esModuleInterop --allowSyntheticDefaultImports --resolveJsonModule --isolated*
    --ignoreConfig --ignoreDeprecations= --diagnostics --extendedDiagnostics --listFiles --stopBuildOnErrors`,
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
  doubtAboutStatus(argv, textOf) {
    const file = argv.find((word) => word.endsWith('.json')) ?? 'tsconfig.json';
    return settingIn(file, /^[^/\n]*"(noCheck)":\s*true/m)(argv, textOf);
  },
  ask: async () => (await import('./ask.js')).questions,
  output: async () => ({ ownFinding: ({ check }) => (/^TS\d+$/.test(check) ? { tool: 'tsc' } : undefined) }),
};
