import fs from 'node:fs';
import path from 'node:path';
import glob from 'fast-glob';
import { type Node, parseTree, findNodeAtLocation } from 'jsonc-parser';
import { parse } from 'yaml';
import { asList, isRecord } from '../base/collections.js';
import { ABSENT, ignoreErrno, messageOf, UsageError } from '../base/errors.js';
import { ancestors, isInside, type Location, type Place, resolveLinks, showPlace } from '../base/paths.js';
import { cached } from '../base/cached.js';
import { type Given, type Makefile, readMakefile } from './tasks/makefile.js';
import { placeAt, type Source } from './state.js';

export interface Package {
  folder: string;
  name: string;
  scripts: Map<string, Source>;
  manifest: Record<string, unknown>;
}

const LARGEST_FILE = 1_000_000;
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const LOCK_FILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };

/** The value of a YAML text. A bad one has none, and the tool that it is for will say so. */
export function tryYaml(text: string): unknown {
  try {
    return parse(text, { logLevel: 'error' });
  } catch {
    return undefined;
  }
}

/** The files of a repository that hold commands, each read once. All paths are absolute. */
export class RepoFiles {
  constructor(readonly location: Location) {}

  /** Follows links, but not out of the repository. */
  readonly stat = cached((file) =>
    file.includes('\0') || !isInside(resolveLinks(this.location.repoRoot), resolveLinks(file))
      ? undefined
      : ignoreErrno([...ABSENT, 'ELOOP', 'ENAMETOOLONG', 'EACCES'], () => fs.statSync(file)),
  );

  readonly text = cached((file) => {
    const stat = this.stat(file);
    return stat?.isFile() && stat.size <= LARGEST_FILE ? fs.readFileSync(file, 'utf8') : undefined;
  });

  readonly source = cached((file): Source | undefined => {
    const text = this.text(file);
    return text === undefined ? undefined : { text, place: { file, line: 1 } };
  });

  /** The files that match, in order. */
  find(folder: string, globs: string[]): string[] {
    return this.found([folder, ...globs.filter(Boolean)].join('\0'));
  }

  private readonly found = cached((key) => {
    const [cwd, ...globs] = key.split('\0');
    const options = { cwd, dot: true, suppressErrors: true, ignore: ['**/node_modules/**', '**/.git/**'] };
    try {
      return glob
        .sync(globs, options)
        .sort()
        .map((file) => path.resolve(cwd!, file));
    } catch {
      // A glob that the library refuses, such as a huge range, matches nothing.
      return [];
    }
  });

  private readonly entriesOf = cached((folder) =>
    this.stat(folder)?.isDirectory()
      ? (ignoreErrno(['EACCES'], () => fs.readdirSync(folder, { withFileTypes: true })) ?? [])
      : [],
  );

  /** The files below a folder, by their paths from it. Folders are read only as far as the caller goes. */
  *walk(root: string): Generator<string> {
    const folders = [''];
    for (const folder of folders) {
      for (const entry of this.entriesOf(path.join(root, folder))) {
        if (!entry.isDirectory()) yield folder + entry.name;
        else if (!/^(node_modules|\.git)$/.test(entry.name)) folders.push(`${folder}${entry.name}/`);
      }
    }
  }

  absolute(file: string): string {
    return path.resolve(this.location.projectRoot, file);
  }

  relative(file: string): string {
    return path.relative(this.location.projectRoot, file) || '.';
  }

  show({ file, line }: Place): string {
    return showPlace({ file: this.relative(file), line });
  }

  /** A folder and those above it, as far as the top of the repository. */
  readonly upwards = cached((folder) => [...ancestors(folder)].filter((one) => isInside(this.location.repoRoot, one)));

  readonly packageIn = cached((folder): Package | undefined => {
    const source = this.source(path.join(folder, 'package.json'));
    if (!source) return undefined;
    let manifest: unknown;
    try {
      manifest = JSON.parse(source.text.trim());
    } catch (error) {
      throw new UsageError(`${this.relative(source.place.file)} cannot be read: ${messageOf(error)}`);
    }
    if (!isRecord(manifest)) return undefined;
    const tree = parseTree(source.text.replace(/^\ufeff/, ' ')) as Node;
    const scripts = Object.entries(isRecord(manifest.scripts) ? manifest.scripts : {}).map(
      ([name, text]): [string, Source] => [
        name,
        { text: String(text), place: placeAt(source, findNodeAtLocation(tree, ['scripts', name])?.offset ?? 0) },
      ],
    );
    return { folder, name: String(manifest.name ?? path.basename(folder)), scripts: new Map(scripts), manifest };
  });

  packageAround(folder: string): Package | undefined {
    const found = this.upwards(folder).find(this.packageIn);
    return found === undefined ? undefined : this.packageIn(found);
  }

  /** The packages of the workspace whose root is this folder. */
  readonly workspacesOf = cached((folder): Package[] => {
    const listed = (value: unknown) => asList(isRecord(value) ? value.packages : value);
    const pnpm = tryYaml(this.text(path.join(folder, 'pnpm-workspace.yaml')) ?? '');
    const globs = [...listed(this.packageIn(folder)?.manifest.workspaces), ...listed(pnpm)].map((one) =>
      path.join(String(one), 'package.json'),
    );
    return this.find(folder, globs)
      .flatMap((file) => this.packageIn(path.dirname(file)) ?? [])
      .filter((one) => one.folder !== folder);
  });

  readonly managerIn = cached((folder): string => {
    for (const one of this.upwards(folder)) {
      const declared = /^(npm|pnpm|yarn|bun)@/.exec(String(this.packageIn(one)?.manifest.packageManager))?.[1];
      const found = declared ?? Object.entries(LOCK_FILES).find(([file]) => this.stat(path.join(one, file)))?.[1];
      if (found) return found;
    }
    return 'npm';
  });

  private readonly makefiles = cached((_key, file: string, given?: Given) => readMakefile(file, this.text, given));

  makefile(file: string, given?: Given): Makefile | undefined {
    return this.makefiles(file + JSON.stringify(given), file, given);
  }

  readonly makefileNameIn = cached((folder): string | undefined => {
    const names = this.entriesOf(folder).map(({ name }) => name);
    const name = MAKEFILES.find((one) => names.includes(one));
    return name && path.join(folder, name);
  });

  makefileIn(folder: string): Makefile | undefined {
    const file = this.makefileNameIn(folder);
    return file === undefined ? undefined : this.makefile(file);
  }
}
