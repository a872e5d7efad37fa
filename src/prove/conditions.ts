// What can be learnt of a gate and its rows without running the gate.
import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { showPlace } from '../base/paths.js';
import { indent, listed, quote } from '../base/words.js';
import type { CommandResult, Shell, Site } from '../engine/commands.js';
import { FileFinder } from '../mutate/files.js';
import type { Mutant } from '../mutate/plan.js';
import { isOnPath } from '../process/hide.js';
import type { Outcome } from '../strategies/strategy.js';
import { type Column, type Command, type Gate, normalName } from '../table/model.js';

/** Runs a gate's side commands where the gate itself runs, with its variables. */
export class Conditions {
  private readonly refusals = new Map<string, string | undefined>();
  private commandsRun = 0;

  constructor(
    private readonly shell: Shell,
    private readonly site: Site,
    private readonly gate: Gate,
    private readonly column?: Column,
  ) {}

  /** If so, they may have left files in the workspace. */
  get ranCommands(): boolean {
    return this.commandsRun > 0;
  }

  /** Why a `when` says no, if it does. */
  async whySkipped(when: string | undefined): Promise<string | undefined> {
    if (when === undefined) return undefined;
    if (!this.refusals.has(when)) {
      const { failure, said } = await this.run(when);
      this.refusals.set(when, failure && (said || `${quote(when)} ${failure}`));
    }
    return this.refusals.get(when);
  }

  /** Tool name → version. */
  async versions(): Promise<Record<string, string>> {
    const versions: Record<string, string> = {};
    for (const [tool, command] of Object.entries(this.gate.versions)) {
      const { failure, said } = await this.run(command);
      versions[this.column?.name ? `${tool} (${this.column.name})` : tool] = failure
        ? `unknown: its command ${failure}`
        : said;
    }
    return versions;
  }

  /** The names that the gate's `checks` lists, or nothing where it lists none itself. */
  async declaredChecks(): Promise<string[] | undefined> {
    const { checks, place, name } = this.gate;
    if (typeof checks !== 'object') return undefined;
    const wrong = (cause: string) => new UsageError(`${showPlace(place)}: gate ${quote(name)}: "checks" ${cause}`);
    let names: string[];
    if ('run' in checks) {
      const { failure, said, stdout } = await this.run(checks.run);
      if (failure) throw wrong(`has a command that ${failure}.\n${indent(said, '  │ ')}`);
      names = stdout.toString().split('\n');
    } else {
      const { files, unmatched } = await new FileFinder(this.site, []).find(checks.files);
      if (unmatched.length > 0) throw wrong(`names no file with ${listed(unmatched.map(quote))}.`);
      const read = (file: string) =>
        new TextDecoder().decode(fs.readFileSync(path.resolve(this.site.projectRoot, file)));
      const matches = files.flatMap((file) => [...read(file).matchAll(new RegExp(checks.pattern, 'gm'))]);
      names = matches.map((match) => match.groups?.message ?? match.slice(1).find(Boolean) ?? '');
    }
    const declared = unique(names.map(normalName).filter(Boolean));
    // An empty list would pass for full coverage.
    if (declared.length === 0) throw wrong('lists no check. Mend it, or set "checks: false".');
    return declared;
  }

  /** The outcome of a mutant that needs no trial: its `when` says no, or it would change nothing. */
  async outcomeWithoutTrial({ row, unapplied, skipped, hide, env: wanted }: Mutant): Promise<Outcome | undefined> {
    const reason = skipped ?? (await this.whySkipped(row.when));
    if (reason) return { verdict: 'skipped', reason };
    if (unapplied) return { verdict: 'unapplied', ...unapplied };
    const names = Object.keys(wanted);
    if (hide.length + names.length === 0) return undefined;

    const cwd = path.resolve(this.site.projectRoot, this.gate.cwd);
    const env = this.shell.environment(this.site, cwd, this.gate.env, this.column?.env ?? {});
    const absent = hide.find((program) => !isOnPath(program, env.PATH, cwd));
    if (absent) {
      return { verdict: 'unapplied', reason: `${absent} is not on the gate's PATH, so hiding it changes nothing` };
    }
    if (names.length === 0 || names.some((name) => (env[name] ?? null) !== wanted[name])) return undefined;
    return {
      verdict: 'unapplied',
      reason: `the env step changes nothing, as the gate already runs with that setting of ${listed(names)}`,
    };
  }

  private run(command: Command): Promise<CommandResult> {
    this.commandsRun++;
    return this.shell.runCommand(this.site, {
      command,
      cwd: this.gate.cwd,
      env: { ...this.gate.env, ...this.column?.env },
    });
  }
}
