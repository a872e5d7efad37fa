// Puts a GitLab configuration together. See https://docs.gitlab.com/ci/yaml/.
import { type Barrier, firstOf, notUnderstood } from '../../shell/barrier.js';
import { unknownKey } from './pipeline.js';
import type { RepoFiles } from '../../shell/repo-files.js';
import { Config } from '../config.js';

export interface GitlabConfig {
  /** The whole configuration, with its local includes. */
  top: Config;
  /** Each with what it extends and the defaults. */
  jobs: { id: string; job: Config; barrier?: Barrier }[];
  /** The includes that the repository does not hold. */
  outside: Config[];
}

const NOT_JOBS = 'default include stages variables workflow image services cache before_script after_script spec'.split(
  ' ',
);
const DEFAULT_KEYS =
  'after_script artifacts before_script cache hooks id_tokens image interruptible retry services tags timeout';
const JOB_KEYS = `${DEFAULT_KEYS} allow_failure coverage dast_configuration dependencies environment except extends identity
  inherit manual_confirmation needs only pages parallel release resource_group rules script secrets stage start_in trigger
  variables when`;
const RULE_KEYS = 'if changes exists when allow_failure variables interruptible start_in auto_cancel';
const DEEPEST_NESTING = 10;
const MOST_ITEMS = 10_000;

/** Maps are merged in depth, and anything else is replaced. */
function merge(base: Config | undefined, over: Config, depth = 0): Config {
  if (!(base?.value instanceof Map && over.value instanceof Map) || base === over || depth > 3) return over;
  const entries = over.entries.map(([key, value]): [string, Config] => [key, merge(base.get(key), value, depth + 1)]);
  return new Config(new Map([...base.entries, ...entries]), over.place);
}

/** The items of a list such as `script`, with inner lists spread out. */
export function flatten(list: Config | undefined): Config[] {
  const items: Config[] = [];
  let left = MOST_ITEMS;
  function add(item: Config | undefined, depth: number): void {
    if (!item || item.value === null || depth > DEEPEST_NESTING || left-- < 0) return;
    if (Array.isArray(item.value)) item.value.forEach((inner) => add(inner, depth + 1));
    else items.push(item);
  }
  add(list, 0);
  return items;
}

/** GitLab reads YAML 1.1, in which `yes` and `on` are true as well. */
export const truthOf = (config: Config | undefined): boolean | undefined =>
  /^(true|yes|on)$/i.test(config?.text ?? '') || (/^(false|no|off)$/i.test(config?.text ?? '') ? false : undefined);

/** Replaces each `!reference` that can be found in `top`, and leaves out the keys that are null. */
function resolver(top: Config): (config: Config) => Config {
  const resolved = new Map<Config, Config>();
  return function resolve(config): Config {
    const { value, place, tag } = config;
    if (typeof value !== 'object' || value === null || resolved.has(config)) return resolved.get(config) ?? config;
    // Set first, so that a cycle ends here.
    resolved.set(config, config);
    const entries = config.entries.map(([key, one]): [string, Config] => [key, resolve(one)]);
    const result =
      tag === '!reference'
        ? resolve(top.get(...config.texts) ?? config)
        : Array.isArray(value)
          ? new Config(value.map(resolve), place)
          : new Config(new Map(entries.filter(([, one]) => one.value !== null)), place);
    resolved.set(config, result);
    return result;
  };
}

/** The first value, at any depth, that is as `isWanted` says. */
function find(config: Config, isWanted: (one: Config) => boolean, seen = new Set<Config>()): Config | undefined {
  if (seen.has(config) || isWanted(config)) return seen.has(config) ? undefined : config;
  seen.add(config);
  const inner = Array.isArray(config.value) ? config.value : config.entries.map(([, one]) => one);
  return inner.reduce<Config | undefined>((found, one) => found ?? find(one, isWanted, seen), undefined);
}

function barrierOfRule(rule: Config): Barrier | undefined {
  const [when, lenient] = [rule.get('when'), rule.get('allow_failure')];
  const isKnownWhen = /^(on_success|on_failure|always|never|manual|delayed)$/.test(when?.text ?? 'always');
  const isKnownLenience = !lenient || truthOf(lenient) !== undefined || lenient.get('exit_codes');
  return firstOf(
    when && !isKnownWhen && notUnderstood(`\`when: ${when.text}\``, when.place),
    lenient && !isKnownLenience && notUnderstood(`\`allow_failure: ${lenient.text}\``, lenient.place),
    unknownKey(rule.get('changes'), 'paths compare_to', '`changes`'),
    unknownKey(rule.get('exists'), 'paths', '`exists`'),
  );
}

const barrierOfRules = (rules: Config | undefined): Barrier | undefined =>
  firstOf(...flatten(rules).map((rule) => unknownKey(rule, RULE_KEYS, 'a rule') ?? barrierOfRule(rule)));

/** What is not understood about a job. `conditional` has the files that are included only under some rules. */
function barrierOfJob(job: Config, top: Config, conditional: Map<string, Barrier>): Barrier | undefined {
  const shared = ['workflow', 'variables'].flatMap((key) => top.get(key) ?? []);
  const all = new Config([job, ...shared], job.place);
  const reference = find(all, ({ tag }) => tag === '!reference');
  const included = conditional.size > 0 ? find(all, ({ place }) => conditional.has(place.file)) : undefined;
  const missing = job.get('extends')?.items.find(({ text }) => !top.get(text));
  const selecting = ['only', 'except', 'needs', 'inherit', 'rules', 'trigger'].flatMap((key) => job.get(key) ?? []);
  const input = find(new Config(selecting, job.place), ({ text }) => text.includes('$[['));
  return firstOf(
    unknownKey(job, JOB_KEYS, 'a job'),
    unknownKey(top.get('default'), DEFAULT_KEYS, '`default`'),
    unknownKey(top.get('workflow'), 'name rules auto_cancel', '`workflow`'),
    unknownKey(job.get('only'), 'refs variables changes', '`only`'),
    unknownKey(job.get('except'), 'refs variables', '`except`'),
    unknownKey(job.get('inherit'), 'default', '`inherit`'),
    unknownKey(job.get('trigger'), 'include strategy project branch', '`trigger`'),
    barrierOfRule(job),
    barrierOfRules(job.get('rules')),
    barrierOfRules(top.get('workflow', 'rules')),
    reference &&
      notUnderstood(`\`!reference [${reference.texts.join(', ')}]\`, which is not in the files,`, reference.place),
    missing && notUnderstood(`\`extends: ${missing.text}\`, which is not in the files,`, missing.place),
    input && notUnderstood(`\`${input.text}\``, input.place),
    included && conditional.get(included.place.file),
  );
}

/** `includes` are the files to start from: .gitlab-ci.yml, or those of a trigger. */
export function readGitlab(
  includes: Config[],
  files: RepoFiles,
  read: (file: string) => Config | undefined,
): GitlabConfig {
  const { repoRoot } = files.location;
  const seen = new Set<string>();
  const outside: Config[] = [];
  const conditional = new Map<string, Barrier>();

  function load(item: Config, outer?: Barrier): Config[] {
    const local = (item.get('local') ?? item).text.replace(/^\//, '');
    const found = local && !local.includes('://') ? files.find(repoRoot, [local.replace(/\*\*(?=\.)/, '**/*')]) : [];
    const barrier = outer ?? unknownKey(item, 'local inputs', 'an include');
    if (found.length === 0) outside.push(item);
    return found.flatMap((file) => {
      const own = seen.has(file) ? undefined : read(file);
      seen.add(file);
      if (own && barrier) conditional.set(file, barrier);
      return own ? [...flatten(own.get('include')).flatMap((inner) => load(inner, barrier)), own] : [];
    });
  }
  const parts = includes.flatMap((item) => load(item));
  const written = parts.reduce((all, one) => merge(all, one), new Config(new Map(), { file: repoRoot, line: null }));

  const extended = new Map<string, Config | undefined>();
  function extend(name: string): Config | undefined {
    if (extended.has(name)) return extended.get(name);
    const job = written.get(name);
    // Set first, so that a cycle ends here.
    extended.set(name, job);
    const bases = job?.get('extends')?.texts.flatMap((base) => extend(base) ?? []) ?? [];
    return extended.set(name, job && [...bases, job].reduce((all, one) => merge(all, one))).get(name);
  }
  const whole = new Config(new Map(written.entries.map(([name]) => [name, extend(name)!])), written.place);
  const top = resolver(whole)(whole);
  // GitLab's templates of this kind decide which pipelines there are.
  const template = top.get('workflow')
    ? undefined
    : outside.find((one) => one.get('template')?.text.startsWith('Workflows/'));
  const jobs = top.entries
    .filter(([name, job]) => !name.startsWith('.') && !NOT_JOBS.includes(name) && job.value instanceof Map)
    .map(([id, own]) => {
      const defaults = ['before_script', 'after_script'].flatMap((key): [string, Config][] => {
        const value = top.get('default', key) ?? top.get(key);
        const inherit = own.get('inherit', 'default');
        return value && (!inherit || (truthOf(inherit) ?? inherit.texts.includes(key))) ? [[key, value]] : [];
      });
      const job = new Config(new Map([...defaults, ...own.entries]), own.place);
      const ofTemplate = template && notUnderstood('a template for `workflow`', template.place);
      return { id, job, barrier: barrierOfJob(job, top, conditional) ?? ofTemplate };
    });
  return { top, jobs, outside };
}
