// Reads biome.json. Biome lists the rules that are on, but not their levels, their options or what an override changes.
import { createRequire } from 'node:module';
import path from 'node:path';
import picomatch from 'picomatch';
import { cached } from '../../../base/cached.js';
import { asList } from '../../../base/collections.js';
import { ancestors } from '../../../base/paths.js';
import { type Asking, NoAnswer } from '../../answers.js';
import { absolute, fromRoot, nearest } from '../../asking.js';
import { jsonIn } from '../modules.js';

interface Scope {
  includes?: string[];
  /** Biome 1 has these two in place of `includes`. */
  include?: string[];
  ignore?: string[];
}

export interface Section extends Scope {
  enabled?: boolean;
  rules?: Record<string, unknown>;
}

/** A settings file, or one of its overrides. */
export interface Layer extends Scope, Partial<Record<'files' | 'linter' | 'formatter', Section>> {
  /** The file that holds it, from the project root. */
  file: string;
  extends?: string | string[];
  overrides?: Layer[];
  vcs?: { enabled?: boolean; useIgnoreFile?: boolean };
}

const NAMES = ['biome.json', 'biome.jsonc', '.biome.json', '.biome.jsonc'];
const matcherOf = cached((glob) => picomatch(path.normalize(glob).replace(/\/$/, ''), { dot: true }));

/** What keeps a file out of a scope: a pattern, or `true` if none takes it in. `file` is from the settings' folder. */
export function keptOutBy({ includes, include, ignore = [] }: Scope, file: string): string | boolean {
  const entries = [...ancestors(file)].filter((entry) => entry !== '.');
  if (includes) {
    const last = includes.findLast((one) =>
      (one.startsWith('!') ? entries : [file]).some((entry) => matcherOf(one.replace(/^!+/, ''))(entry)),
    );
    // A folder's name takes in what it holds.
    if (last === undefined) {
      return !includes.some((one) => !one.startsWith('!') && entries.some((entry) => matcherOf(one)(entry)));
    }
    return last.startsWith('!') && last;
  }
  const matches = (one: string) => entries.some((entry) => matcherOf(`**/${one}`)(entry));
  return ignore.find(matches) ?? (include !== undefined && !include.some(matches));
}

export class Settings {
  /** The settings file that the command starts from. */
  readonly main: string | undefined;

  constructor(
    private readonly asking: Asking,
    named: string | undefined,
  ) {
    this.main = named?.includes('.json')
      ? fromRoot(asking, named)
      : nearest(asking, NAMES, path.resolve(asking.cwd, named ?? '.'));
  }

  /** A file after those that it extends. */
  readonly chainOf = cached((file): Layer[] => this.read(file, []));

  private readonly fileFor = cached(
    (folder) => nearest(this.asking, NAMES, absolute(this.asking, folder)) ?? this.main,
  );

  /** The layers that hold for a file, the last of which wins, and its path from their folder. */
  layersFor(file: string): { layers: Layer[]; files: Layer[]; own: string } {
    const home = this.asking.argv.some((arg) => arg.startsWith('--config-path'))
      ? this.main
      : this.fileFor(path.dirname(file));
    const files = home === undefined ? [] : this.chainOf(home);
    const own = path.relative(path.dirname(home ?? '.'), file);
    const overrides = files.flatMap((layer) => (layer.overrides ?? []).filter((one) => !keptOutBy(one, own)));
    return { layers: [...files, ...overrides], files, own };
  }

  private read(file: string, trail: string[]): Layer[] {
    const layer = jsonIn<Layer>(this.asking, file);
    const bases = asList(layer.extends)
      .map((base) => this.resolve(base, file))
      .filter((base) => base !== file && !trail.includes(base));
    return [
      ...bases.flatMap((base) => this.read(base, [...trail, file])),
      { ...layer, file, overrides: layer.overrides?.map((one) => ({ ...one, file })) },
    ];
  }

  private resolve(base: string, from: string): string {
    if (base === '//') return nearest(this.asking, NAMES, absolute(this.asking, path.join(from, '../..'))) ?? from;
    if (/^\.|\.jsonc?$/.test(base) && !base.startsWith('@')) return path.join(path.dirname(from), base);
    try {
      return fromRoot(this.asking, createRequire(absolute(this.asking, from)).resolve(base));
    } catch {
      throw new NoAnswer(`${from} extends ${base}, which cannot be found`);
    }
  }
}
