import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { EXIT, UsageError } from '../base/errors.js';
import { isGlob } from '../base/globs.js';
import { lstat, resolveFolder, whyForbidden } from '../base/paths.js';
import { indent, listed, quote, shellWord } from '../base/words.js';
import type { Screen } from '../report/screen.js';
import { oneLine } from '../report/text.js';
import { locate, readTable, recoverProject } from '../run/project.js';
import { stepsFromEditor } from '../setup/editor.js';
import { gatesFor, probe, type Reaction } from '../setup/probe.js';
import { rowText, saveRow, tableFileFor } from '../setup/save-row.js';
import { normalName, showPlace, type Step } from '../table/model.js';
import type { RowDefinition, StepDefinition } from '../table/schema.js';
import { type Context, showPhases } from './context.js';
import type { Flags } from './flags.js';

function stepFromFlags({ append, find, with: by, create, delete: remove }: Flags): StepDefinition | undefined {
  if ((find === undefined) !== (by === undefined) || find === '')
    throw new UsageError('--find needs some text, and goes with --with.');
  const steps = Object.entries({ append, replace: find && { find, with: by }, create, delete: remove }).filter(
    ([, value]) => value !== undefined,
  );
  if (steps.length > 1) throw new UsageError('Give one of --append, --find with --with, --create and --delete.');
  return steps.length > 0 ? Object.fromEntries(steps) : undefined;
}

/** The flags that give the same mutation again, where there are any. */
function flagsFor([step, ...more]: StepDefinition[]): string[] {
  if (more.length > 0) return [];
  if (step!.replace) return ['--find', step!.replace.find!, '--with', step!.replace.with];
  return step!.delete
    ? ['--delete']
    : (['append', 'create'] as const).flatMap((key) => (step![key] === undefined ? [] : [`--${key}`, step![key]]));
}

function explainRefusal(out: Screen, reactions: Reaction[], again: (reaction: Reaction) => string): void {
  const proven = reactions.filter(({ verdict }) => verdict === 'proven');
  if (proven.length > 1) {
    out.say(
      `Several checks failed: ${listed(proven.map(({ label }) => quote(label!)))}.`,
      'Narrow the mutation, or choose the one that it is for:',
    );
    return out.say(...proven.map((reaction) => `  ${again(reaction)}`));
  }
  for (const { gate, verdict, label, reason, hint, output } of reactions) {
    const name = gate === 'gate' ? 'The gate' : `The gate ${quote(gate)}`;
    if (verdict === 'quiet')
      out.say(`${name} stayed green: no check failed. Either none watches this, or the mutation is harmless.`);
    else if (verdict !== 'false-alarm')
      out.say(oneLine(`${verdict}: ${label ?? name}: ${reason}`), ...(hint ? [`  hint: ${oneLine(hint)}`] : []));
    else
      out.say(
        `${name} failed, and named no check. Give the name with --label, or give the gate a "format" or a "fail" pattern.`,
      );
    if (output && verdict !== 'quiet') out.write(...out.quoted(output, '  '));
  }
}

export default async function addCommand({ args, flags, signal, out }: Context): Promise<number> {
  const step = stepFromFlags(flags);
  const project = await locate({ root: flags.C, table: flags.table });
  const recovered = await recoverProject(project);
  if (recovered) out.say(recovered);
  const table = await readTable(project);
  gatesFor(table, flags.gate);
  const full = resolveFolder(path.resolve(flags.C ?? '.', args[0]!));
  const file = path.relative(project.root, full);
  const why =
    whyForbidden(project, file) ?? (lstat(full)?.isDirectory() ? 'is a folder; name a file in it' : undefined);
  if (why) throw new UsageError(`${args[0]} ${why}.`);
  if (step && step.create === undefined && !lstat(full)) {
    throw new UsageError(
      `${args[0]} does not exist. ${isGlob(file) ? 'Name one file, and widen the row afterwards.' : 'To plant it, use --create.'}`,
    );
  }
  if (!step && !process.stdin.isTTY)
    throw new UsageError('With no terminal for an editor, give --append, --find with --with, --create or --delete.');

  const steps = step ? [step] : await stepsFromEditor(full, project.top);
  if (steps.length === 0) return (out.say('The scratch copy was not changed, so no row was saved.'), EXIT.finding);
  const label = flags.label && normalName(flags.label);
  const { mutant, reactions } = await probe(
    { project, table, signal, emit: showPhases(out) },
    { file, steps: steps as Step[], label, gate: flags.gate },
  );
  out.show('');
  const proven = reactions.filter(({ verdict }) => verdict === 'proven');
  if (proven.length !== 1) {
    const command = (one: Reaction) => [
      'npx',
      'gate-mutate',
      'add',
      args[0]!,
      ...flagsFor(steps),
      ...(table.gates.size > 1 ? ['--gate', one.gate] : []),
      '--label',
      one.label!,
    ];
    if (mutant.unapplied)
      out.say(
        `unapplied: ${mutant.unapplied.reason}`,
        ...(mutant.unapplied.hint ? [`  hint: ${mutant.unapplied.hint}`] : []),
      );
    else out.write(...out.diff(mutant.diff, '  '));
    explainRefusal(out, reactions, (one) => command(one).map(shellWord).join(' '));
    return (out.say('No row was saved.'), EXIT.finding);
  }

  const { gate, label: named, says, collateral = [] } = proven[0]!;
  const twin = table.rows.find(
    (row) => row.targets.get(gate)?.includes(named!) && isDeepStrictEqual([row.files, row.steps], [[file], steps]),
  );
  if (twin) return (out.say(`proven: ${named}. The table has this row already, at ${showPlace(twin.place)}.`), EXIT.ok);
  const row: RowDefinition = {
    label: named,
    ...(table.gates.size > 1 && { gate }),
    files: file,
    mutation: steps.length === 1 ? steps[0]! : steps,
    ...(says && { says }),
    ...(collateral.length > 0 && { also: collateral }),
  };
  const destination = tableFileFor(table, gate);
  await saveRow(project.root, destination, row);
  out.write(`${out.paint.green('✓ proven')}  ${oneLine(named!)}`);
  out.say(`Saved in ${destination}:`, indent(rowText(row)));
  return EXIT.ok;
}
