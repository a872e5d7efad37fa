import path from 'node:path';
import { asList } from '../base/collections.js';
import { EXIT, UsageError } from '../base/errors.js';
import { isGlob } from '../base/globs.js';
import { type Location, lstat, resolveFolder, showPlace, whyForbidden } from '../base/paths.js';
import { indent, listed, quote, shellWord } from '../base/words.js';
import { locate, readTable, recoverProject } from '../project/project.js';
import type { Screen } from '../report/screen.js';
import { oneLine } from '../report/text.js';
import { addRow, gatesFor, type Reaction, type Refused } from '../setup/add/add.js';
import { stepsFromEditor } from '../setup/add/editor.js';
import { rowText } from '../setup/table-text.js';
import { normalName } from '../table/model.js';
import type { StepDefinition } from '../table/schema.js';
import { type Context, showPhases } from './context.js';
import type { Flags } from './flags.js';

interface Refusal extends Refused {
  /** As the user wrote it. */
  file: string;
  steps: StepDefinition[];
  namesGate: boolean;
  gap?: string;
}

/** The flags that give the same mutation again, where there are any. */
function flagsFor([step, ...more]: StepDefinition[]): string[] {
  const { append, create, replace, delete: deletes } = more.length > 0 ? ({} as StepDefinition) : step!;
  if (replace) return ['--find', replace.find!, '--with', replace.with];
  if (append !== undefined) return ['--append', append];
  if (create !== undefined) return ['--create', create];
  return deletes ? ['--delete'] : [];
}

function commandFor({ file, steps, namesGate, gap }: Refusal, { gate, label = 'LABEL' }: Reaction): string {
  const words = ['add', file, ...flagsFor(steps), ...(namesGate ? ['--gate', gate] : []), '--label', label];
  return `  npx gate-mutate ${[...words, ...(gap ? ['--gap', gap] : [])].map(shellWord).join(' ')}`;
}

const withHint = (text: string, hint?: string): string[] => [
  oneLine(text),
  ...(hint ? [`  hint: ${oneLine(hint)}`] : []),
];

function describe({ gate, verdict, label, reason, hint }: Reaction): string[] {
  const name = gate === 'gate' ? 'The gate' : `The gate ${quote(gate)}`;
  if (verdict === 'quiet' || (verdict === 'survived' && label === gate)) {
    return [`${name} stayed green: either no check watches this, or the mutation is harmless.`];
  }
  if (verdict !== 'false-alarm') return withHint(`${verdict}: ${label ?? name}: ${reason}`, hint);
  return withHint(
    `${name} failed, and named no check.`,
    'give --label, or give the gate a "format" or a "fail" pattern',
  );
}

/** How to save what a gate misses, where that is what happened. */
function adviceOnGap(refusal: Refusal): string[] {
  const { reactions, gap } = refusal;
  const withVerdict = (wanted: string) => reactions.find(({ verdict }) => verdict === wanted);
  if (withVerdict('proven') ?? withVerdict('noticed')) return ['It is caught, so it is no gap: leave --gap out.'];
  const missed = withVerdict('unenforced') ?? withVerdict('survived') ?? (gap ? withVerdict('quiet') : undefined);
  if (!missed) return [];
  const advice = gap ? 'Name the check that should catch it:' : 'To record it as a known gap:';
  return [advice, commandFor({ ...refusal, gap: gap ?? 'REASON' }, missed)];
}

/** Says why `add` saved no row, and what to try. */
function explainRefusal(out: Screen, refusal: Refusal): void {
  const { mutation, reactions, choices, gap } = refusal;
  if (mutation.unapplied) out.say(...withHint(`unapplied: ${mutation.unapplied.reason}`, mutation.unapplied.hint));
  else out.write(...out.diff(mutation.diff, '  '));
  if (choices.length > 1) {
    const labels = listed(choices.map(({ label }) => quote(label!)));
    out.say(gap ? 'Several checks miss it.' : `Several checks failed: ${labels}.`);
    out.say(
      'Narrow the mutation, or choose the one that it is for:',
      ...choices.map((one) => commandFor(refusal, one)),
    );
  }
  for (const reaction of choices.length > 1 ? [] : reactions) {
    out.say(...describe(reaction));
    const isGreen = reaction.verdict === 'quiet' || reaction.verdict === 'survived';
    if (reaction.output && !isGreen) out.write(...out.quoted(reaction.output, '  '));
  }
  out.say('No row was saved.', ...(choices.length > 1 ? [] : adviceOnGap(refusal)));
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
  if (flags.inPlace) throw new UsageError('--in-place does not go with "add", which tries its edits in a copy only.');
  if (flags.auto) return (await import('./add-auto.js')).addAutoCommand(context);
  if (args.length !== 1) {
    throw new UsageError('Name the file to break. Or, to search for rows, run: npx gate-mutate add --auto');
  }
  if ((flags.budget ?? flags.jobs) !== undefined) {
    throw new UsageError('--budget and --jobs go with "add --auto" only.');
  }
  const step = stepFromFlags(flags);
  const gap = flags.gap?.trim();
  if (gap === '') throw new UsageError('--gap needs a reason.');
  const says = flags.says?.trim().normalize('NFC');
  if (says === '') throw new UsageError('--says needs some text.');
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
  const { allowEdits, cold, gate } = flags;
  const spec = { project, signal, allowEdits, cold, emit: showPhases(out) };
  const added = await addRow(spec, table, { file, steps, label, says, gate, gap });
  out.show('');
  if (added.outcome === 'refused') {
    explainRefusal(out, { ...added, file: args[0]!, steps, gap, namesGate: table.gates.size > 1 });
    return EXIT.finding;
  }
  if (added.outcome === 'known') {
    const { twin, verdict } = added;
    const isAsSaved = (twin.gap === undefined) === (gap === undefined);
    const advice = isAsSaved ? '' : gap ? ' Give it a "gap" there.' : ' Remove its "gap".';
    out.say(`The verdict is ${verdict}, and the table has this row already, at ${showPlace(twin.place)}.${advice}`);
    return isAsSaved ? EXIT.ok : EXIT.finding;
  }
  const mark = gap ? out.paint.yellow(`○ ${added.verdict}`) : out.paint.green(`✓ ${added.verdict}`);
  out.write(`${mark}  ${oneLine(String(added.row.label))}`);
  out.say(`Saved in ${added.file}:`, indent(rowText(added.row)), ...asList(added.warning));
  return EXIT.ok;
}
