import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';

const BELONGS =
  /^(package\.json|README\.md|LICENSE|docs\/[\w-]+\.(md|png)|dist\/(schema\.json|bin\/[\w.-]+|lib\/[\w/-]+\.(js|d\.ts)))$/;

const targetsOf = (entry) =>
  typeof entry === 'string' ? [path.normalize(entry)] : Object.values(entry).flatMap(targetsOf);

/** Some npm versions run `prepare` on any pack, so a stand-in with no scripts is what gets packed. */
async function packedFiles(manifest) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'pack-'));
  try {
    const filter = (file) => !/^(node_modules|\.git|\.ci)$/.test(file);
    for (const name of fs.readdirSync('.').filter(filter)) {
      fs.cpSync(name, path.join(folder, name), { recursive: true });
    }
    fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
    const { stdout } = await execa('npm', ['pack', '--dry-run', '--json'], { cwd: folder });
    return Object.values(JSON.parse(stdout))[0].files.map((file) => file.path);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** The package holds all that it points to and nothing else, and the lock file names no registry. */
export async function packageContents() {
  const manifest = JSON.parse(fs.readFileSync('package.json', 'utf8'));
  const files = await packedFiles(manifest);
  const needed = [
    ...targetsOf([manifest.bin, manifest.exports, manifest.types]),
    'dist/bin/mirror-worker.js',
    'LICENSE',
  ];
  return [
    ...needed.filter((file) => !files.includes(file)).map((file) => `${file} is not in the package`),
    ...files.filter((file) => !BELONGS.test(file)).map((file) => `${file} does not belong in the package`),
    ...(fs.readFileSync('package-lock.json', 'utf8').includes('"resolved"')
      ? ['package-lock.json names a registry']
      : []),
  ];
}
