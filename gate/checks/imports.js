import fs from 'node:fs';
import path from 'node:path';
import glob from 'fast-glob';

/** Folder → those that it may import, beside `base`. */
const MAY_IMPORT = {
  base: [],
  table: [],
  process: [],
  mutate: ['table'],
  verdict: ['table'],
  tree: ['process'],
  run: ['table', 'process', 'mutate', 'verdict', 'tree'],
  setup: ['table', 'mutate', 'verdict', 'tree', 'run'],
  report: [],
  cli: ['table', 'tree', 'run', 'setup', 'report'],
  '.': ['table', 'verdict', 'run', 'report'],
};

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
    if (!MAY_IMPORT[from]) problems.push(`${file} is in a folder that gate/checks/imports.js does not know`);
    for (const { target, typeOnly } of importsOf(file)) {
      const to = folderOf(target);
      const allowed = [from, 'base', ...(MAY_IMPORT[from] ?? []), ...(from === 'report' && typeOnly ? ['run'] : [])];
      if (!allowed.includes(to)) problems.push(`${file} may not import ${target}`);
    }
  }
  for (const file of glob.sync('{gate,mutations}/**/*.{js,ts}')) {
    const inner = importsOf(file).filter(({ target }) => /^(src|dist)\//.test(target));
    problems.push(...inner.map(({ target }) => `${file} imports ${target}; use the public API`));
  }
  return problems;
}
