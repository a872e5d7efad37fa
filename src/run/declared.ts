import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { showPlace } from '../base/paths.js';
import { indent, listed, quote } from '../base/words.js';
import { FileFinder } from '../mutate/files.js';
import { type Gate, normalName } from '../table/model.js';
import { failure, runCommand, type Shell, type Site } from './commands.js';

/** The names that a gate's `checks` lists, or nothing where it lists none itself. */
export async function declaredChecks(
  gate: Gate,
  shell: Shell,
  site: Site,
  env = gate.env,
): Promise<string[] | undefined> {
  const { checks } = gate;
  if (typeof checks !== 'object') return undefined;
  const wrong = (cause: string) =>
    new UsageError(`${showPlace(gate.place)}: gate ${quote(gate.name)}: "checks" ${cause}`);
  let names: string[];
  if ('run' in checks) {
    const answer = await runCommand(shell, site, { command: checks.run, cwd: gate.cwd, env });
    if (!answer.ok) throw wrong(`has a command that ${failure(answer)}.\n${indent(answer.said, '  │ ')}`);
    names = answer.stdout.toString().split('\n');
  } else {
    const { files, unmatched } = await new FileFinder(site, []).find(checks.files);
    if (unmatched.length > 0) throw wrong(`names no file with ${listed(unmatched.map(quote))}.`);
    const texts = files.map((file) => new TextDecoder().decode(fs.readFileSync(path.resolve(site.projectRoot, file))));
    const pattern = new RegExp(checks.pattern, 'gm');
    names = texts.flatMap((text) => Array.from(text.matchAll(pattern), (match) => match.slice(1).find(Boolean) ?? ''));
  }
  const declared = unique(names.map(normalName).filter(Boolean));
  // An empty list would pass for full coverage.
  if (declared.length === 0) throw wrong('lists no check. Mend it, or set "checks: false".');
  return declared;
}
