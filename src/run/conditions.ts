import path from 'node:path';
import { fingerprint } from '../base/edit.js';
import { listed, quote } from '../base/words.js';
import { isOnPath } from '../process/hide.js';
import { type Answer, environment, failure, runCommand } from './commands.js';
import type { Lane, Task } from './lane.js';
import type { Outcome } from './results.js';

export const askIn = (lane: Lane, command: string): Promise<Answer> =>
  runCommand(lane.session, lane.session.workspaces[0]!, { command, cwd: lane.gate.cwd, env: lane.env });

/** Why a `when` says no, if it does. */
export async function refusal(lane: Lane, when: string | undefined): Promise<string | undefined> {
  const answer = when === undefined ? undefined : await askIn(lane, when);
  return !answer || answer.ok ? undefined : answer.said || `${quote(when!)} ${failure(answer)}`;
}

/** Why a task needs no trial, by what is known before the baseline. */
export async function settledEarly(
  { lane, mutant }: Task,
  refusals: Map<string, string | undefined>,
): Promise<Outcome | undefined> {
  const { when } = mutant.row;
  if (when !== undefined && !refusals.has(when)) refusals.set(when, await refusal(lane, when));
  const reason = when && refusals.get(when);
  if (reason) return { verdict: 'skipped', reason };
  if (mutant.unapplied) return { verdict: 'unapplied', ...mutant.unapplied };
  if (mutant.hide.length + Object.keys(mutant.env).length === 0) return undefined;

  const site = lane.session.workspaces[0]!;
  const cwd = path.resolve(site.projectRoot, lane.gate.cwd);
  const env = environment(lane.session, site, cwd, lane.env);
  const absent = mutant.hide.find((program) => !isOnPath(program, env.PATH, cwd));
  const unapplied = (reason: string): Outcome => ({ verdict: 'unapplied', reason });
  if (absent) return unapplied(`${absent} is not on the gate's PATH, so hiding it changes nothing`);
  const names = Object.keys(mutant.env);
  const idle = names.length > 0 && names.every((name) => (env[name] ?? null) === mutant.env[name]);
  return idle ? unapplied(`the env step changes nothing: ${listed(names)} is so already`) : undefined;
}

/** Why the baseline leaves no point in trying a mutant for a label, if it does. */
export function skippedByBaseline({ lane, mutant }: Pick<Task, 'lane' | 'mutant'>, label: string): string | undefined {
  const check = lane.baseline!.checkOf(label);
  const plants = mutant.changes.some((change) => change.before === fingerprint(null));
  return check?.status === 'skipped' && !(check.idle && plants)
    ? `the baseline skips it: ${check.line.trim()}`
    : undefined;
}
