import path from 'node:path';
import { asList } from '../base/collections.js';
import { EXIT, UsageError } from '../base/errors.js';
import { isGlob } from '../base/globs.js';
import { type Location, lstat, resolveFolder, whyForbidden } from '../base/paths.js';
import { showPlace } from '../base/place.js';
import { indent } from '../base/words.js';
import { oneLine } from '../report/text.js';
import { locate, readTable, recoverProject } from '../run/project.js';
import { addRow, gatesFor } from '../setup/add.js';
import { stepsFromEditor } from '../setup/editor.js';
import { rowText } from '../setup/save-row.js';
import { normalName } from '../table/model.js';
import type { StepDefinition } from '../table/schema.js';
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
  const added = await addRow(
    { project, table, signal, emit: showPhases(out) },
    { file, steps, label, gate: flags.gate },
  );
  out.show('');
  if (added.outcome === 'known') {
    return tell(context, `It is proven, and the table has this row already, at ${showPlace(added.twin.place)}.`);
  }
  if (added.outcome === 'refused') {
    explainRefusal(out, { ...added, file: args[0]!, steps, namesGate: table.gates.size > 1 });
    return EXIT.finding;
  }
  out.write(`${out.paint.green('✓ proven')}  ${oneLine(String(added.row.label))}`);
  out.say(`Saved in ${added.file}:`, indent(rowText(added.row)), ...asList(added.warning));
  return EXIT.ok;
}
