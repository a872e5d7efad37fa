import fs from 'node:fs';
import path from 'node:path';
import glob from 'fast-glob';

/** The folders of src/, from the bottom up. Each may import those on the floors below its own, and any types. */
const FLOORS = [
  ['base'],
  ['output'],
  ['tools'],
  ['files'],
  ['table', 'process', 'git', 'shell'],
  ['workspace', 'discover', 'probes'],
  ['mutate', 'verdict'],
  ['strategies', 'results', 'project'],
  ['engine', 'select', 'ci'],
  ['prove', 'search'],
  ['setup'],
  ['audit'],
  ['compare'],
  ['report'],
  ['.', 'cli'],
];

const floorOf = (folder) => FLOORS.findIndex((floor) => floor.includes(folder));

const IMPORT = /^(?:import|export)( type)?\b(?:[^;'"]*?from)?\s*['"](\.[^'"]*)['"]|\bimport\(\s*['"](\.[^'"]*)['"]/gm;

const folderOf = (file) => /^src\/([^/]+)\//.exec(file)?.[1] ?? (file.startsWith('src/') ? '.' : file);

function importsOf(file) {
  return Array.from(fs.readFileSync(file, 'utf8').matchAll(IMPORT), ([, type, plain, lazy]) => ({
    target: path.join(path.dirname(file), plain ?? lazy),
    typeOnly: Boolean(type),
  }));
}

/** Data flows one way through `src/`, and the gate and its table stay outside it. */
export function imports() {
  const problems = [];
  for (const file of glob.sync('src/**/*.ts')) {
    const from = folderOf(file);
    if (floorOf(from) === -1) problems.push(`${file} is in a folder that gate/checks/imports.js does not know`);
    for (const { target, typeOnly } of importsOf(file)) {
      const to = folderOf(target);
      const allowed = to === from || (floorOf(to) !== -1 && (typeOnly || floorOf(to) < floorOf(from)));
      if (!allowed) problems.push(`${file} may not import ${target}`);
    }
  }
  for (const file of glob.sync('{gate,mutations}/**/*.{js,ts}')) {
    const inner = importsOf(file).filter(({ target }) => /^(src|dist)\//.test(target));
    problems.push(...inner.map(({ target }) => `${file} imports ${target}; use the public API`));
  }
  return problems;
}
