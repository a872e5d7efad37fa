import path from 'node:path';
import picomatch from 'picomatch';
import type { Location } from './paths.js';
import { count } from './words.js';

export const isGlob = (pattern: string): boolean => picomatch.scan(pattern).isGlob;

/** The path before the first wildcard, which is all of a plain path. */
export const baseOf = (pattern: string): string =>
  isGlob(pattern) ? picomatch.scan(pattern.trim()).base : pattern.trim();

const LONGEST_GLOB = 4096;
const MOST_EXPANSIONS = 1000;

function rangeSize(range: string): number {
  const [from, to, step = '1'] = range.slice(1, -1).split('..') as [string, string, string?];
  const valueOf = (end: string) => (/\d/.test(end) ? Number(end) : end.charCodeAt(0));
  return Math.floor(Math.abs(valueOf(to) - valueOf(from)) / (Math.abs(Number(step)) || 1)) + 1;
}

/** How many patterns the braces of a glob stand for. */
function expansionsOf(glob: string): number {
  // For each open brace: the sum over its finished alternatives, and the product so far of the last one.
  const open = [{ sum: 0, product: 1 }];
  for (const [token] of glob.matchAll(/\\.|\{(-?\d+|[^{},\d])\.\.(-?\d+|[^{},\d])(\.\.-?\d+)?\}|[{},]/g)) {
    const inner = open.at(-1)!;
    if (token === '{') open.push({ sum: 0, product: 1 });
    else if (token[0] === '{') inner.product *= rangeSize(token);
    else if (open.length > 1 && token === ',') [inner.sum, inner.product] = [inner.sum + inner.product, 1];
    else if (open.length > 1 && token === '}') {
      open.pop();
      open.at(-1)!.product *= inner.sum + inner.product;
    }
  }
  return open.reduce((all, { sum, product }) => all * (sum + product), 1);
}

export function whyGlobIsTooLarge(glob: string): string | undefined {
  if (glob.length > LONGEST_GLOB) {
    return `is over the limit of ${count(LONGEST_GLOB, 'character')}; split it into a list`;
  }
  if (!glob.includes('{') || expansionsOf(glob) <= MOST_EXPANSIONS) return undefined;
  return `has braces that expand past the limit of ${count(MOST_EXPANSIONS, 'pattern')}; use a wildcard instead`;
}

const tidy = (glob: string): string => path.normalize(glob).replace(/(.)\/$/, '$1');

function anyOf(globs: string[]): (file: string) => boolean {
  const exact = new Set(globs);
  const patterns = globs.filter(isGlob).flatMap((glob) => [glob, `${glob}/**`]);
  // The flag lets a wildcard match a newline in a name.
  const matches = patterns.length > 0 ? picomatch(patterns, { dot: true, flags: 's' }) : () => false;
  const underExact = (file: string): boolean =>
    exact.has(file) || (file !== path.dirname(file) && underExact(path.dirname(file)));
  return (file) => underExact(file) || matches(file);
}

/** Tests paths relative to the repository root against globs relative to the project root. A folder stands for all that it holds. */
export function matcher({ projectRoot, repoRoot }: Location, globs: readonly string[]): (file: string) => boolean {
  if (globs.length === 0) return () => false;
  const wanted = anyOf(globs.filter((glob) => !glob.startsWith('!')).map(tidy));
  const unwanted = anyOf(globs.filter((glob) => glob.startsWith('!')).map((glob) => tidy(glob.slice(1))));
  return (file) => {
    const projectPath = projectRoot === repoRoot ? file : path.relative(projectRoot, `${repoRoot}/${file}`);
    return projectPath !== '' && wanted(projectPath) && !unwanted(projectPath);
  };
}
