// The modules and packages that a tool's settings are made of.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { ancestors, readText } from '../../base/paths.js';
import type { Asking } from '../answers.js';
import { absolute, fromRoot, textOf } from '../asking.js';

const IMPORT = /\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']/g;
const MOST_MODULES = 100;

/** Settings files with the project's own modules that they import, and the packages that those import. */
export function modulesOf(asking: Asking, settings: string[]): { files: string[]; packages: string[] } {
  const [files, packages] = [new Set(settings), new Set<string>()];
  // A set visits what is added to it while it is walked.
  for (const file of files) {
    for (const [, name = ''] of textOf(asking, file).matchAll(IMPORT)) {
      const start = path.join(path.dirname(file), name);
      const spellings = [start, `${start}.js`, `${start}.ts`, start.replace(/js$/, 'ts'), `${start}/index.js`];
      const found = name.startsWith('.') ? spellings.find((one) => textOf(asking, one)) : undefined;
      if (found && files.size < MOST_MODULES) files.add(found);
      packages.add(/^(@[^/]+\/)?[\w-][^/]*/.exec(name)?.[0] ?? '');
    }
  }
  return { files: [...files], packages: [...packages].filter(Boolean) };
}

/** A file of JSON that may have comments. A missing or broken one is empty. */
export const jsonIn = <T extends object>(asking: Asking, file: string | undefined): Partial<T> =>
  (file === undefined ? undefined : (parse(textOf(asking, file)) as T | undefined)) ?? {};

/** Package → version, for those that are installed. A package of the same workspace is part of the project, and has none. */
export function versionsOf(asking: Asking, packages: string[]): Record<string, string> {
  const versionOf = (name: string) => {
    const manifest = [...ancestors(asking.cwd)]
      .map((folder) => path.join(folder, 'node_modules', name, 'package.json'))
      .find(readText);
    const isInstalled = manifest !== undefined && fs.realpathSync(manifest).includes('/node_modules/');
    return isInstalled ? jsonIn<{ version: string }>(asking, manifest).version : undefined;
  };
  return Object.fromEntries(
    packages.flatMap((name) => [versionOf(name) ?? []].flat().map((version) => [name, version])),
  );
}

/** A file that the tool has named, with links resolved, as an answer has it. */
export const fromRealRoot = (asking: Asking, file: string): string =>
  file.startsWith(`${asking.root}/`) || !path.isAbsolute(file)
    ? fromRoot(asking, file)
    : path.relative(fs.realpathSync(absolute(asking, '.')), file);
