import fs from 'node:fs';
import path from 'node:path';
import { quote } from '../base/words.js';
import { FileFinder } from '../mutate/files.js';
import { type Mutant, plan } from '../mutate/plan.js';
import type { Filter } from '../mutate/steps.js';
import { Unapplied } from '../mutate/unapplied.js';
import { excerpt, outputOf } from '../output/output.js';
import type { Ending } from '../process/runner.js';
import type { Command, Row, Table, Variables } from '../table/model.js';
import { announceRun } from '../workspace/nested.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Session } from './session.js';

export type Site = Pick<Workspace, 'projectRoot' | 'repoRoot' | 'env'>;
export type Shell = Pick<Session, 'runner' | 'file' | 'signal'>;

const SIDE_COMMAND_MS = 10 * 60 * 1000;
/** Through these, a gate's failures under mutation would show up in the CI job as if they were real. */
const CI_FILES = ['GITHUB_STEP_SUMMARY', 'GITHUB_OUTPUT', 'GITHUB_ENV', 'GITHUB_PATH', 'GITHUB_STATE'];

/** The environment of a command, with each layer of variables over the last. */
export function environment(shell: Shell, site: Site, cwd: string, ...layers: Variables[]): NodeJS.ProcessEnv {
  const env: Record<string, string | null | undefined> = {
    ...site.env,
    ...Object.fromEntries(CI_FILES.filter((name) => site.env[name]).map((name) => [name, '/dev/null'])),
    ...announceRun(site.repoRoot),
    // Inherited, it makes `node --test` run nothing and exit 0.
    NODE_TEST_CONTEXT: null,
    NODE_OPTIONS: shell.runner.nodeOptions(site.env.NODE_OPTIONS),
    GATE_MUTATE: '1',
    PWD: cwd,
  };
  Object.assign(env, ...layers);
  return Object.fromEntries(Object.entries(env).filter(([, value]) => typeof value === 'string')) as NodeJS.ProcessEnv;
}

export interface Answer {
  ok: boolean;
  ending: Ending;
  stdout: Buffer;
  /** The end of both streams. */
  said: string;
}

export interface Question {
  command: Command;
  /** Relative to the project root. */
  cwd?: string;
  env?: Variables;
  input?: Buffer;
}

/** Runs a command beside the gate: a `when`, a version, a list of checks or a filter. */
export async function runCommand(
  shell: Shell,
  site: Site,
  { command, cwd = '.', env = {}, input }: Question,
): Promise<Answer> {
  const [log, stdout, folder] = [shell.file('log'), shell.file('out'), path.resolve(site.projectRoot, cwd)];
  const job = { command, cwd: folder, env: environment(shell, site, folder, env), log, stdout, input };
  const ending = await shell.runner.run({ ...job, timeoutMs: SIDE_COMMAND_MS });
  const answer = { ending, ok: ending.how === 'exited' && ending.exitCode === 0, said: excerpt(outputOf(log)) };
  const bytes = fs.readFileSync(stdout);
  for (const file of [log, stdout]) fs.rmSync(file);
  return { ...answer, stdout: bytes };
}

export const failure = ({ ending }: Answer): string =>
  ending.how === 'exited' ? `exited ${ending.exitCode}` : `was cut short (${ending.signal ?? ending.how})`;

/** Turns rows into mutants from the files at a site. */
export function planAt(shell: Shell, site: Site, table: Table, rows: Row[]): Promise<Mutant[]> {
  const filter: Filter = async (command, input) => {
    const answer = await runCommand(shell, site, { command, input });
    if (!answer.ok) throw new Unapplied(`the filter ${quote(command)} ${failure(answer)}`, answer.said || undefined);
    return answer.stdout;
  };
  return plan(rows, { table, finder: new FileFinder(site, table.exclude), filter, signal: shell.signal });
}
