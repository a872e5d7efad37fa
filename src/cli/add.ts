import path from 'node:path';
import { asList } from '../base/collections.js';
import { EXIT, UsageError } from '../base/errors.js';
import { isGlob } from '../base/globs.js';
import { type Location, lstat, resolveFolder, showPlace, whyForbidden } from '../base/paths.js';
import { indent, listed, quote, shellWord } from '../base/words.js';
import { locate, readTable, recoverProject } from '../project/project.js';
import type { Screen } from '../report/screen.js';
import { oneLine } from '../report/text.js';
import { addRow, gatesFor, type Reaction, type Refused } from '../setup/add.js';
import { stepsFromEditor } from '../setup/editor.js';
import { rowText } from '../setup/table-text.js';
import { normalName } from '../table/model.js';
import type { StepDefinition } from '../table/schema.js';
import { type Context, finishWithNote, showPhases } from './context.js';
import type { Flags } from './flags.js';

export interface Refusal extends Refused {
  /** As the user wrote it. */
  file: string;
  steps: StepDefinition[];
  namesGate: boolean;
}

/** The flags that give the same mutation again, where there are any. */
function flagsFor([step, ...more]: StepDefinition[]): string[] {
  const { append, create, replace, delete: deletes } = more.length > 0 ? ({} as StepDefinition) : step!;
  if (replace) return ['--find', replace.find!, '--with', replace.with];
  if (append !== undefined) return ['--append', append];
  if (create !== undefined) return ['--create', create];
  return deletes ? ['--delete'] : [];
}

function commandFor({ file, steps, namesGate }: Refusal, { gate, label }: Reaction): string {
  const words = ['add', file, ...flagsFor(steps), ...(namesGate ? ['--gate', gate] : []), '--label', label!];
  return `  npx gate-mutate ${words.map(shellWord).join(' ')}`;
}

const withHint = (text: string, hint?: string): string[] => [
  oneLine(text),
  ...(hint ? [`  hint: ${oneLine(hint)}`] : []),
];

function describe({ gate, verdict, label, reason, hint }: Reaction): string[] {
  const name = gate === 'gate' ? 'The gate' : `The gate ${quote(gate)}`;
  if (verdict === 'quiet') return [`${name} stayed green: either no check watches this, or the mutation is harmless.`];
  if (verdict !== 'false-alarm') return withHint(`${verdict}: ${label ?? name}: ${reason}`, hint);
  return withHint(
    `${name} failed, and named no check.`,
    'give --label, or give the gate a "format" or a "fail" pattern',
  );
}

/** Says why `add` saved no row, and what to try. */
export function explainRefusal(out: Screen, refusal: Refusal): void {
  const { mutation, reactions } = refusal;
  const proven = reactions.filter(({ verdict }) => verdict === 'proven');
  if (mutation.unapplied) out.say(...withHint(`unapplied: ${mutation.unapplied.reason}`, mutation.unapplied.hint));
  else out.write(...out.diff(mutation.diff, '  '));
  if (proven.length > 1) {
    out.say(`Several checks failed: ${listed(proven.map(({ label }) => quote(label!)))}.`);
    out.say('Narrow the mutation, or choose the one that it is for:', ...proven.map((one) => commandFor(refusal, one)));
  }
  for (const reaction of proven.length > 1 ? [] : reactions) {
    out.say(...describe(reaction));
    if (reaction.output && reaction.verdict !== 'quiet') out.write(...out.quoted(reaction.output, '  '));
  }
  out.say('No row was saved.');
}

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

/** Gives the path relative to the project root. */
function fileToBreak(location: Location, given: string, step: StepDefinition | undefined): string {
  const file = path.relative(location.projectRoot, resolveFolder(given));
  const stats = lstat(given);
  const why = whyForbidden(location, file) ?? (stats?.isDirectory() ? 'is a folder; name a file in it' : undefined);
  if (why) throw new UsageError(`${file || '.'} ${why}.`);
  if (stats || !step || step.create !== undefined) return file;
  const wayOut = isGlob(file) ? 'Name one file, and widen the row afterwards.' : 'To plant it, use --create.';
  throw new UsageError(`${file} does not exist. ${wayOut}`);
}

export async function addCommand(context: Context): Promise<number> {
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

  const steps = step ? [step] : await stepsFromEditor(path.join(project.projectRoot, file), project.repoRoot);
  if (steps.length === 0) {
    out.say('The scratch copy was not changed, so no row was saved.');
    return EXIT.finding;
  }
  const label = flags.label && normalName(flags.label);
  const added = await addRow({ project, signal, emit: showPhases(out) }, table, {
    file,
    steps,
    label,
    gate: flags.gate,
  });
  out.show('');
  if (added.outcome === 'known') {
    return finishWithNote(
      context,
      `It is proven, and the table has this row already, at ${showPlace(added.twin.place)}.`,
    );
  }
  if (added.outcome === 'refused') {
    explainRefusal(out, { ...added, file: args[0]!, steps, namesGate: table.gates.size > 1 });
    return EXIT.finding;
  }
  out.write(`${out.paint.green('✓ proven')}  ${oneLine(String(added.row.label))}`);
  out.say(`Saved in ${added.file}:`, indent(rowText(added.row)), ...asList(added.warning));
  return EXIT.ok;
}
