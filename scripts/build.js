// Builds dist/: the library with its types, the command as a bundle for a quick start, and the JSON Schema.
// With --bin it builds only the command, which takes a fraction of the time.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const isBinOnly = process.argv.includes('--bin');
fs.rmSync(isBinOnly ? 'dist/bin' : 'dist', { recursive: true, force: true });

// Types are the gate's business, and checking them here would double the time.
const tsc = [createRequire(import.meta.url).resolve('typescript/bin/tsc'), '--noCheck'];
const library = isBinOnly ? undefined : promisify(execFile)(process.execPath, tsc);

// The command starts quickest as one CommonJS file. These would slow each start, so each is a file of its own.
const APART = [
  'diff',
  'execa',
  'fast-glob',
  'get-tsconfig',
  'jsonc-parser',
  'saxes',
  'smol-toml',
  'tap-parser',
  'yaml',
  'unbash',
  '@actions/expressions',
];

const fileFor = (name) => name.replace('@', '').replace('/', '-');

const setApart = {
  name: 'set-apart',
  setup(bundler) {
    bundler.onResolve({ filter: new RegExp(`^(${APART.join('|')})$`) }, ({ path, kind }) =>
      kind === 'entry-point' ? undefined : { path: `./${fileFor(path)}.cjs`, external: true },
    );
  },
};

const namesImports = (file, module) => fs.readFileSync(file, 'utf8').includes(`} from '${module}'`);

/** Saves the command work at each start: looking its version up, and copying every export of these modules. */
const shortcuts = {
  name: 'shortcuts',
  setup(bundler) {
    const { version } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
    bundler.onLoad({ filter: /src\/base\/version\.ts$/ }, () => ({ contents: `export const VERSION = '${version}';` }));
    bundler.onResolve({ filter: /^node:(fs|os|path|v8|vm)$/ }, ({ path, importer }) =>
      importer.endsWith('.ts') && !namesImports(importer, path) ? { path, namespace: 'default' } : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: 'default' }, ({ path }) => ({
      contents: `export default require('${path}');`,
    }));
  },
};

const common = {
  outdir: 'dist/bin',
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  // Names stay, so that the stack of a bug can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  metafile: true,
  logLevel: 'warning',
};
const commonJs = { ...common, format: 'cjs', outExtension: { '.js': '.cjs' } };
const bundles = await Promise.all([
  build({ ...commonJs, entryPoints: { 'gate-mutate': 'src/cli/start.ts' }, plugins: [shortcuts] }),
  build({
    ...commonJs,
    entryPoints: ['src/cli/main.ts'],
    plugins: [setApart, shortcuts],
    // jiti loads files of its own by their paths.
    external: ['jiti'],
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'moduleUrl' },
    // In the form that src/cli/start.ts runs.
    banner: {
      js: "(function (require, __filename) { 'use strict'; const moduleUrl = require('node:url').pathToFileURL(__filename).href;",
    },
    footer: { js: '})' },
  }),
  build({
    ...commonJs,
    entryPoints: Object.fromEntries(APART.map((name) => [fileFor(name), name])),
    plugins: [setApart],
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'moduleUrl' },
    banner: { js: "'use strict'; const moduleUrl = require('node:url').pathToFileURL(__filename).href;" },
  }),
  build({ ...common, entryPoints: ['src/workspace/copy/mirror-worker.ts'], format: 'esm' }),
]);
fs.chmodSync('dist/bin/gate-mutate.cjs', 0o755);
// esbuild escapes all other characters, but not those in a regex.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
fs.writeFileSync('dist/bin/main.cjs', fs.readFileSync('dist/bin/main.cjs', 'utf8').replace(/[^\0-\x7f]/g, escaped));

const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const bundled = new Set(inputs.flatMap((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
const notices = [...bundled].sort().map((folder) => {
  const { name, version, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
  const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? fs.readFileSync(`${folder}/${file}`, 'utf8').trim() : ''}\n`;
});
fs.writeFileSync('dist/bin/THIRD-PARTY-LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));

if (library) {
  await library.catch((error) => {
    console.error(error.stdout);
    process.exit(1);
  });
  const { jsonSchema } = await import('../dist/lib/table/schema.js');
  fs.writeFileSync('dist/schema.json', `${JSON.stringify(jsonSchema(), null, 2)}\n`);
}
