// Manifests and settings hold commands, and say what to install. Beside those they have keys that nothing runs.
import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import { isRecord } from '../../base/collections.js';
import { json } from '../../mutate/json-syntax.js';

/** In settings, these keys hold a command or name code to load. */
export const RUNS =
  /(^|[\s{,[."'-])(run|(\w+[_-])?(scripts?|commands?|cmds?)|entry(_?point)?|exec|shell|hooks|tasks|plugins|extends|require|preload|(pre|post)?(install|build))["']?\s*[:=\]]/im;
const DESCRIBES =
  /^(version|description|licen[cs]e|authors?|keywords|homepage|repository|bugs|private|engines|files|name)$/;
const LISTS_DEPENDENCIES = /^(dev-?|peer|optional)?dependencies$/i;
/** The parts of a TOML manifest that are what the whole of a package.json is. */
const HOLDS_DESCRIPTION = /^(package|project)$/;
/** These are handed to scripts, so they hold nothing that a shell would act on. */
const PLAIN = /^[\w .,@/-]*$/;

/** A dependency that no package manager can fetch. */
export const NOWHERE = { json: 'file:missing', toml: { path: 'missing' } };

const isNowhere = (value: unknown): boolean =>
  Object.values(NOWHERE).some((one) => JSON.stringify(one) === JSON.stringify(value));

function differsHarmlessly(before: unknown, after: unknown, within = ''): boolean {
  if (!isRecord(after)) return false;
  const old = isRecord(before) ? before : {};
  return [...new Set([...Object.keys(old), ...Object.keys(after)])].every((key) => {
    if (isDeepStrictEqual(old[key], after[key])) return true;
    if (LISTS_DEPENDENCIES.test(within)) return old[key] === undefined && isNowhere(after[key]);
    if (LISTS_DEPENDENCIES.test(key) || HOLDS_DESCRIPTION.test(key)) {
      return differsHarmlessly(old[key], after[key], key);
    }
    return DESCRIBES.test(key) && (typeof after[key] !== 'string' || PLAIN.test(after[key]));
  });
}

export const isManifest = (file: string): boolean => /(^|\/)(package\.json|(Cargo|pyproject)\.toml)$/.test(file);

/** Whether an edit of a manifest leaves all that is run or fetched as it is. */
export function changesOnlyDescription(file: string, before: string, after: string): boolean {
  if (!isManifest(file) || before.includes('npm_package_')) return false;
  const parse = file.endsWith('.json') ? (JSON.parse as (text: string) => unknown) : parseToml;
  try {
    return differsHarmlessly(parse(before), parse(after));
  } catch {
    return false;
  }
}

/** Whether an edit of JSON keeps away from each top-level key that holds a command, and from what stands beside one. */
export function changesOnlySettings(before: string, after: string): boolean {
  let old, now;
  try {
    [old, now] = [json.parse(before), json.parse(after)];
  } catch {
    return false;
  }
  if (!isRecord(old) || !isRecord(now)) return false;
  const keys = [...new Set([...Object.keys(old), ...Object.keys(now)])];
  const runs = (key: string) => RUNS.test(JSON.stringify({ [key]: [old[key], now[key]] }));
  // Beside `command` there may be `args` and `cwd`.
  const isCommand = keys.some((key) => key !== 'extends' && RUNS.test(`${key}:`) && typeof old[key] === 'string');
  return keys.every(
    (key) => isDeepStrictEqual(old[key], now[key]) || (!runs(key) && (!isCommand || DESCRIBES.test(key))),
  );
}
