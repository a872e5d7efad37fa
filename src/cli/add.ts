import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { EXIT, UsageError } from '../base/errors.js';
import { isGlob } from '../base/globs.js';
import { type Location, lstat, resolveFolder, whyForbidden } from '../base/paths.js';
import { showPlace } from '../base/place.js';
import { indent } from '../base/words.js';
import { oneLine } from '../report/text.js';
import { locate, readTable, recoverProject } from '../run/project.js';
import { stepsFromEditor } from '../setup/editor.js';
import { gatesFor, probe } from '../setup/probe.js';
import { rowText, saveRow, tableFileFor } from '../setup/save-row.js';
import { normalName, type Step } from '../table/model.js';
import type { RowDefinition, StepDefinition } from '../table/schema.js';
import { explainRefusal } from './add-refusal.js';
import { type Context, showPhases, tell } from './context.js';
import type { Flags } from './flags.js';

function stepFromFlags({ append, find, with: by, create, delete: remove }: Flags): StepDefinition | undefined {
  if ((find === undefined) !== (by === undefined) || find === '') {
    throw new UsageError('--find needs some text, and goes with --with.');
  }
  const steps = Object.entries({ append, replace: find && { find, with: by }, create, delete: remove }).filter(
    ([, value]) => value !== undefined,
  );
  if (steps.length > 1) throw new UsageError('Give one of --append, --find with --with, --create and --delete.');
  return steps.length > 0 ? Object.fromEntries(steps) : undefined;
}

/** Gives the path relative to the root. */
function fileToBreak(location: Location, given: string, step: StepDefinition | undefined): string {
  const file = path.relative(location.root, resolveFolder(given));
  const stats = lstat(given);
  const why = whyForbidden(location, file) ?? (stats?.isDirectory() ? 'is a folder; name a file in it' : undefined);
  if (why) throw new UsageError(`${file || '.'} ${why}.`);
  if (stats || !step || step.create !== undefined) return file;
  const wayOut = isGlob(file) ? 'Name one file, and widen the row afterwards.' : 'To plant it, use --create.';
  throw new UsageError(`${file} does not exist. ${wayOut}`);
}

export default async function addCommand(context: Context): Promise<number> {
  const { args, flags, signal, out } = context;
  const step = stepFromFlags(flags);
  const project = await locate({ root: flags.C, table: flags.table });
  const recovered = await recoverProject(project);
  if (recovered) out.say(recovered);
  const table = await readTable(project);
  gatesFor(table, flags.gate);
  const file = fileToBreak(project, path.resolve(flags.C ?? '.', args[0]!), step);
  if (!step && !process.stdin.isTTY) {
    throw new UsageError('With no terminal for an editor, give --append, --find with --with, --create or --delete.');
  }

  const steps = step ? [step] : await stepsFromEditor(path.join(project.root, file), project.top);
  if (steps.length === 0) {
    out.say('The scratch copy was not changed, so no row was saved.');
    return EXIT.finding;
  }
  const label = flags.label && normalName(flags.label);
  const { mutant, reactions } = await probe(
    { project, table, signal, emit: showPhases(out) },
    { file, steps: steps as Step[], label, gate: flags.gate },
  );
  out.show('');
  const proven = reactions.filter(({ verdict }) => verdict === 'proven');
  if (proven.length !== 1) {
    explainRefusal(out, { file: args[0]!, steps, mutant, reactions, namesGate: table.gates.size > 1 });
    return EXIT.finding;
  }

  const { gate, label: named, says, collateral = [] } = proven[0]!;
  const twin = table.rows.find(
    (row) => row.targets.get(gate)?.includes(named!) && isDeepStrictEqual([row.files, row.steps], [[file], steps]),
  );
  if (twin) return tell(context, `proven: ${named}. The table has this row already, at ${showPlace(twin.place)}.`);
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
