import type { RepoFiles } from '../../shell/repo-files.js';
import { Config } from '../config.js';

export interface GitlabConfig {
  /** The whole configuration, with its local includes. */
  top: Config;
  /** Each with what it extends and the defaults. */
  jobs: [string, Config][];
  /** The includes that the repository does not hold. */
  outside: Config[];
}

const NOT_JOBS = 'default include stages variables workflow image services cache before_script after_script spec'.split(
  ' ',
);
const DEEPEST_NESTING = 10;
const MOST_ITEMS = 10_000;

/** Maps are merged in depth, and anything else is replaced. */
function merge(base: Config | undefined, over: Config, depth = 0): Config {
  if (!(base?.value instanceof Map && over.value instanceof Map) || base === over || depth > 3) return over;
  const entries = over.entries.map(([key, value]): [string, Config] => [key, merge(base.get(key), value, depth + 1)]);
  return new Config(new Map([...base.entries, ...entries]), over.place);
}

/** The items of a list such as `script`, with inner lists and each `!reference` spread out. */
export function flatten(list: Config | undefined, top: Config): Config[] {
  const items: Config[] = [];
  let left = MOST_ITEMS;
  function add(item: Config | undefined, depth: number): void {
    if (!item || item.value === null || depth > DEEPEST_NESTING || left-- < 0) return;
    if (item.tag === '!reference') add(top.get(...item.texts), depth + 1);
    else if (Array.isArray(item.value)) item.value.forEach((inner) => add(inner, depth + 1));
    else items.push(item);
  }
  add(list, 0);
  return items;
}

export function readGitlab(
  first: string,
  files: RepoFiles,
  read: (file: string) => Config | undefined,
): GitlabConfig | undefined {
  const { repoRoot } = files.location;
  const seen = new Set<string>();
  const outside: Config[] = [];

  function load(file: string): Config | undefined {
    const own = seen.has(file) ? undefined : read(file);
    seen.add(file);
    const included = (own?.get('include')?.items ?? []).flatMap((item) => {
      const local = (item.get('local') ?? item).text.replace(/^\//, '');
      const found = local && !local.includes('://') ? files.find(repoRoot, [local.replace(/\*\*(?=\.)/, '**/*')]) : [];
      if (found.length === 0) outside.push(item);
      return found.flatMap((one) => load(one) ?? []);
    });
    return own && [...included, own].reduce((all, one) => merge(all, one));
  }
  const written = load(first);
  if (!written) return undefined;

  const extended = new Map<string, Config | undefined>();
  function extend(name: string): Config | undefined {
    if (extended.has(name)) return extended.get(name);
    const job = written!.get(name);
    // Set first, so that a cycle ends here.
    extended.set(name, job);
    const bases = job?.get('extends')?.texts.flatMap((base) => extend(base) ?? []) ?? [];
    return extended.set(name, job && [...bases, job].reduce((all, one) => merge(all, one))).get(name);
  }
  const top = new Config(new Map(written.entries.map(([name]) => [name, extend(name)!])), written.place);
  const before = top.get('default', 'before_script') ?? top.get('before_script');
  const after = top.get('default', 'after_script') ?? top.get('after_script');
  const defaults = Object.entries({ before_script: before, after_script: after }).filter(([, value]) => value) as [
    string,
    Config,
  ][];
  const jobs = top.entries
    .filter(([name, job]) => !name.startsWith('.') && !NOT_JOBS.includes(name) && job.value instanceof Map)
    .map(([name, job]): [string, Config] => {
      const inherited = job.get('inherit', 'default')?.value === false ? [] : defaults;
      return [name, new Config(new Map([...inherited, ...job.entries]), job.place)];
    });
  return { top, jobs, outside };
}
