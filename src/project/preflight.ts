import fs from 'node:fs';
import path from 'node:path';
import { asList } from '../base/collections.js';
import type { Location } from '../base/paths.js';
import { quote } from '../base/words.js';
import type { Gate, Row } from '../table/model.js';
import { Problems } from '../table/problems.js';

/** The script that a command starts with, where it is a plain relative path. */
function scriptOf({ run }: Gate): string | undefined {
  const first = typeof run === 'string' ? /^\s*([^\s;&|<>()$`'"\\*?=~]+)(\s|$)/.exec(run)?.[1] : asList(run)[0];
  return first?.includes('/') && !path.isAbsolute(first) ? first : undefined;
}

/** The gate's folder or its script, if that does not exist. */
export function missingPath({ projectRoot }: Pick<Location, 'projectRoot'>, gate: Gate): string | undefined {
  const script = scriptOf(gate);
  const paths = [`${gate.cwd}/`, ...(script ? [path.join(gate.cwd, script)] : [])];
  return paths.find((file) => !fs.existsSync(`${projectRoot}/${file}`));
}

/** Refuses what is wrong with a table given where and how it is to run, before anything is copied. */
export function preflight({ projectRoot }: Location, gates: Gate[], rows: Row[] = [], inPlace = false): void {
  const problems = new Problems();
  // A gate with `when` says itself whether it can run here.
  for (const gate of gates.filter(({ when, advisory }) => !when && !advisory)) {
    const missing = missingPath({ projectRoot }, gate);
    if (missing === undefined) continue;
    problems.add(
      gate.place,
      `gate ${quote(gate.name)}: ${quote(missing)} does not exist in ${projectRoot}; mend "${missing.endsWith('/') ? 'cwd' : 'run'}"`,
    );
  }
  for (const row of inPlace ? rows : []) {
    if (!gates.some((gate) => row.targets.has(gate.name) && (row.git ?? gate.git) === 'commit')) continue;
    problems.add(
      row.place,
      `row ${quote(row.id)}: "git: commit" is refused in place, as it would move your HEAD; use "git: index", or a copy`,
    );
  }
  problems.throwIfAny();
}
