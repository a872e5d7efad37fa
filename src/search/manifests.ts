// A package's manifest holds scripts and says what to install. Beside those it has keys that only describe the package.
import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import { isRecord } from '../base/collections.js';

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
