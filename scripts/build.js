// Builds dist/: the library with its types, the command as a bundle for a quick start, and the JSON Schema.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
fs.rmSync('dist', { recursive: true, force: true });

// Types are the gate's business, and checking them here would double the time.
const tsc = [createRequire(import.meta.url).resolve('typescript/bin/tsc'), '--noCheck'];
const library = promisify(execFile)(process.execPath, tsc);

const { metafile } = await build({
  entryPoints: { 'gate-mutate': 'src/cli/main.ts', 'mirror-worker': 'src/tree/mirror-worker.ts' },
  outdir: 'dist/bin',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  // jiti loads files of its own by their paths.
  external: ['jiti'],
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
});
fs.chmodSync('dist/bin/gate-mutate.js', 0o755);

const bundled = new Set(
  Object.keys(metafile.inputs).flatMap((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
);
const notices = [...bundled].sort().map((folder) => {
  const { name, version, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
  const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? fs.readFileSync(`${folder}/${file}`, 'utf8').trim() : ''}\n`;
});
fs.writeFileSync('dist/bin/THIRD-PARTY-LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));

await library.catch((error) => {
  console.error(error.stdout);
  process.exit(1);
});
const { jsonSchema } = await import('../dist/lib/table/json-schema.js');
fs.writeFileSync('dist/schema.json', `${JSON.stringify(jsonSchema(), null, 2)}\n`);
