import { setMaxListeners } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { LIMITS, megabytes } from '../base/limits.js';
import { allDone } from '../base/promises.js';
import { quote } from '../base/words.js';
import { FileFinder } from '../mutate/files.js';
import type { Planning } from '../mutate/plan.js';
import type { Filter } from '../mutate/steps.js';
import { Unapplied } from '../mutate/unapplied.js';
import { excerpt, outputOf } from '../output/output.js';
import { type Ending, Runner } from '../process/runner.js';
import type { Command, Variables } from '../table/model.js';
import { announceRun } from '../workspace/nested.js';
import { Scratch } from '../workspace/scratch.js';
import type { Workspace } from '../workspace/workspace.js';

/** Where a command runs. */
export type Site = Pick<Workspace, 'projectRoot' | 'repoRoot' | 'env' | 'follow'>;

export interface CommandSpec {
  command: Command;
  /** Relative to the project root. */
  cwd?: string;
  env?: Variables;
  input?: Buffer;
}

export interface CommandResult {
  /** How it failed, such as "exited 1". Missing if it succeeded. */
  failure?: string;
  stdout: Buffer;
  /** The end of both streams, with secrets masked. */
  said: string;
}

const SIDE_COMMAND_MS = 10 * 60 * 1000;
/** Through these, a gate's failures under mutation would show up in the CI job as if they were real. */
const CI_FILES = ['GITHUB_STEP_SUMMARY', 'GITHUB_OUTPUT', 'GITHUB_ENV', 'GITHUB_PATH', 'GITHUB_STATE'];

function failureOf({ how, exitCode, signal }: Ending): string | undefined {
  if (how === 'overflow') return `printed more than the limit of ${megabytes(LIMITS.outputBytes)}`;
  if (how !== 'exited') return `was cut short (${signal ?? how})`;
  return exitCode === 0 ? undefined : `exited ${exitCode}`;
}

/** Runs the commands of one run, with a private folder for their output, and stops them all at an abort. */
export class Shell {
  readonly scratch: Scratch;
  readonly runner: Runner;
  readonly signal: AbortSignal;
  private readonly controller = new AbortController();
  private serial = 0;

  constructor(repoRoot: string, signal?: AbortSignal) {
    this.signal = AbortSignal.any([this.controller.signal, ...(signal ? [signal] : [])]);
    // Each job listens, and past ten Node would print a warning.
    setMaxListeners(0, this.signal);
    this.scratch = new Scratch(repoRoot);
    this.runner = new Runner(this.scratch.folder, this.scratch.mark, this.signal);
  }

  /** A path for a new file in the run's folder. */
  newFile(extension: string): string {
    return path.join(this.scratch.folder, `${++this.serial}.${extension}`);
  }

  /** The environment of a command, with each layer of variables over the last. */
  environment(site: Site, cwd: string, ...layers: Variables[]): NodeJS.ProcessEnv {
    const env: Record<string, string | null | undefined> = {
      ...site.env,
      ...Object.fromEntries(CI_FILES.filter((name) => site.env[name]).map((name) => [name, '/dev/null'])),
      ...announceRun(site.repoRoot),
      // Inherited, it makes `node --test` run nothing and exit 0.
      NODE_TEST_CONTEXT: null,
      NODE_OPTIONS: this.runner.nodeOptions(site.env.NODE_OPTIONS),
      GATE_MUTATE: '1',
      PWD: cwd,
    };
    Object.assign(env, ...layers.map((layer) => site.follow?.(layer) ?? layer));
    this.scratch.secrets.addVariables(env);
    return Object.fromEntries(
      Object.entries(env).filter(([, value]) => typeof value === 'string'),
    ) as NodeJS.ProcessEnv;
  }

  /** Runs a command other than the gate: a `when`, a version, a list of checks or a filter. */
  async runCommand(site: Site, { command, cwd = '.', env = {}, input }: CommandSpec): Promise<CommandResult> {
    const [log, stdout, folder] = [this.newFile('log'), this.newFile('out'), path.resolve(site.projectRoot, cwd)];
    const job = { command, cwd: folder, env: this.environment(site, folder, env), log, stdout, input };
    const ending = await this.runner.run({ ...job, timeoutMs: SIDE_COMMAND_MS });
    const said = this.scratch.secrets.mask(excerpt(outputOf(log)));
    const result = { failure: failureOf(ending), said, stdout: fs.readFileSync(stdout) };
    for (const file of [log, stdout]) fs.rmSync(file);
    return result;
  }

  /** What it takes to turn steps into mutations from the files at a site. */
  planning(site: Site, exclude: string[]): Planning {
    const filter: Filter = async (command, input) => {
      const { failure, said, stdout } = await this.runCommand(site, { command, input });
      if (failure) throw new Unapplied(`the filter ${quote(command)} ${failure}`, said || undefined);
      return stdout;
    };
    return { finder: new FileFinder(site, exclude), filter, signal: this.signal };
  }

  /** Waits for all, and stops every command as soon as one fails. */
  async together<T>(work: Promise<T>[]): Promise<T[]> {
    const errors: unknown[] = [];
    for (const one of work) one.catch((error: unknown) => (errors.push(error), this.controller.abort(error)));
    return allDone(work).catch(() => Promise.reject(errors[0] as Error));
  }

  close(): void {
    this.scratch.close();
  }
}
