// What an audit is asked to do, and the commands that ask for a part of it again.
import path from 'node:path';
import { UsageError } from '../base/errors.js';
import { resolveLinks } from '../base/paths.js';
import { didYouMean, quote } from '../base/words.js';
import type { RunOptions } from '../project/options.js';
import type { Project } from '../project/project.js';
import { commandFor } from '../results/reproduce.js';
import { type ProbeName, PROBES } from '../table/schema.js';
import type { Reproduce } from './conclusions/findings.js';

export interface AuditOptions extends RunOptions {
  /** Files or folders, relative to the current folder. Default: all. */
  paths: string[];
  /** Commands, in place of the gates that would be found. */
  gates: string[];
  probes: string[];
  write?: boolean;
}

export function probesNamed(names: string[]): ProbeName[] {
  const unknown = names.find((name) => !(PROBES as readonly string[]).includes(name));
  if (unknown !== undefined) {
    throw new UsageError(
      `There is no probe ${quote(unknown)}.${didYouMean(unknown, PROBES) || ` The probes are: ${PROBES.join(', ')}.`}`,
    );
  }
  return PROBES.filter((probe) => names.includes(probe));
}

/** The paths to audit, relative to the project root. */
export function pathsOf({ projectRoot }: Project, { paths, cwd = '.', root = '.' }: AuditOptions): string[] {
  return paths.map((given) => path.relative(projectRoot, resolveLinks(path.resolve(cwd, root, given))) || '.');
}

/** The folder that paths on the command line are relative to. */
const startOf = ({ cwd = '.', root = '.' }: AuditOptions): string => resolveLinks(path.resolve(cwd, root));

export function reproducer({ projectRoot }: Project, options: AuditOptions): Reproduce {
  const { gates, inPlace, timeout } = options;
  const flags = [
    ...gates.flatMap((command) => ['--gate', command]),
    ...(inPlace ? ['--in-place'] : []),
    ...(timeout === undefined ? [] : ['--timeout', String(timeout)]),
  ];
  const asArgument = (file: string) =>
    path.relative(startOf(options), path.join(projectRoot, file)).replace(/^-/, './-');
  return (files, probe) => {
    const paths = files.length > 0 ? files.map(asArgument) : options.paths;
    return commandFor(options, ['audit', ...paths, '--probe', probe, ...flags]);
  };
}
