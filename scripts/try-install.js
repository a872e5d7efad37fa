// Installs the package as users do, from its tarball and from git, and proves an example with it. Needs a registry.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { execaSync } from 'execa';

const project = fileURLToPath(new URL('..', import.meta.url));
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'try-install-'));
const LIBRARY =
  "import { run } from 'gate-mutate'; import 'gate-mutate/test'; process.exitCode = (await run()).exitCode;";

try {
  execaSync('npm', ['pack', '--pack-destination', folder], { cwd: project });
  const sources = { tarball: path.join(folder, fs.readdirSync(folder)[0]), git: `git+${pathToFileURL(project)}` };
  for (const [name, source] of Object.entries(sources)) {
    const cwd = path.join(folder, name);
    fs.cpSync(path.join(project, 'examples/shell'), cwd, { recursive: true });
    fs.writeFileSync(path.join(cwd, 'package.json'), '{}');
    execaSync('npm', ['install', '--save-dev', source], { cwd });
    fs.writeFileSync(path.join(cwd, '.gitignore'), 'node_modules\n');
    execaSync('git', ['init'], { cwd });
    const gateMutate = (...args) => execaSync('npx', ['--no', '--', 'gate-mutate', ...args], { cwd }).stdout;
    gateMutate('init');
    gateMutate('add', '--auto');
    assert.match(gateMutate(), /proven +secrets[^]*^Passed: /m);
    execaSync('node', ['--input-type=module', '--eval', LIBRARY], { cwd });
    console.log(`Installed from ${name}: the command and the library prove the example.`);
  }
} finally {
  fs.rmSync(folder, { recursive: true });
}
