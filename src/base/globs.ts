import path from 'node:path';
import picomatch from 'picomatch';
import type { Location } from './paths.js';

export const isGlob = (pattern: string): boolean => picomatch.scan(pattern).isGlob;

const tidy = (glob: string): string => path.normalize(glob).replace(/(.)\/$/, '$1');

function anyOf(globs: string[]): (file: string) => boolean {
  const exact = new Set(globs);
  const patterns = globs.filter(isGlob).flatMap((glob) => [glob, `${glob}/**`]);
  const matches = patterns.length > 0 ? picomatch(patterns, { dot: true }) : () => false;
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
