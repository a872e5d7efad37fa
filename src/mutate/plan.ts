import path from 'node:path';
import { asList, unique } from '../base/collections.js';
import type { Edit } from '../base/edit.js';
import { codeOf, messageOf, UsageError } from '../base/errors.js';
import { LIMITS, megabytes } from '../base/limits.js';
import { showPlace } from '../base/paths.js';
import { isSecretName, MASK } from '../base/secrets.js';
import { count, quote } from '../base/words.js';
import { splitNul, tryGit } from '../git/git.js';
import { excuseFor, snippetFor } from '../probes/plant.js';
import { readSource } from '../files/language.js';
import type { Row, Step, Table, Variables } from '../table/model.js';
import { changesEnvironment, takesFiles } from '../table/steps.js';
import { type Mutation, toChange } from './change.js';
import { diffOf, writtenBy } from './diff.js';
import { Draft } from './draft.js';
import { type FileFinder, fileSets } from './files.js';
import { applyPatchStep, applyStep, type StepContext } from './steps.js';
import { OutsideCheckout, Unapplied } from './unapplied.js';

/** A mutation, described for people. */
export interface Planned extends Mutation {
  /** Relative to the project root. */
  files: string[];
  diff: string;
  unapplied?: { reason: string; hint?: string };
  /** Why it is unapplied, where that is no fault of the row. */
  skipped?: string;
}

/** A row's mutation for one of its files, or for all of them `together`. */
export interface Mutant extends Planned {
  row: Row;
}

export interface Planning extends StepContext {
  finder: FileFinder;
}

const unapplied = (files: string[], error: Unapplied): Planned => ({
  ...{ files, changes: [], env: {}, hide: [], diff: '' },
  unapplied: { reason: error.message, hint: error.hint },
  ...(error instanceof OutsideCheckout && { skipped: error.message }),
});

async function applySteps(draft: Draft, steps: Step[], files: string[], planning: Planning): Promise<Planned> {
  const env: Variables = {};
  const hide: string[] = [];
  /** By the edit, the lines of the steps that changed it. */
  const written = new Map<Edit, { state: Edit['after']; lines: string[] }>();
  let current = files;
  for (const step of steps) {
    Object.assign(env, step.env);
    hide.push(...asList(step.hide));
    for (const patch of step.patch ?? []) applyPatchStep(draft, patch);
    if (!step.patch && !changesEnvironment(step)) {
      for (const file of step.file ? [step.file] : current) await applyStep(draft, step, file, planning);
    }
    if (step.rename && !step.file) current = [step.rename];
    for (const edit of draft.edits) {
      const { state, lines = [] } = written.get(edit) ?? {};
      if (state !== edit.after) written.set(edit, { state: edit.after, lines: [...lines, ...writtenBy(step)] });
    }
  }
  const { edits } = draft;
  // A rename or a patch can carry an ignored file's lines to any other file of the mutation.
  const isPrivate = (await draft.ignoredFile()) !== undefined;
  const shown = (edit: Edit) =>
    diffOf(edit, draft.nameOf(edit), isPrivate ? (written.get(edit)?.lines ?? []) : undefined);
  const message = steps.findLast((step) => step.message !== undefined)?.message;
  const environment = [
    ...Object.entries(env).map(([name, value]) =>
      value === null ? `unset ${name}\n` : `set ${name}=${isSecretName(name) && value ? MASK : value}\n`,
    ),
    ...hide.map((program) => `hide ${program}\n`),
    ...asList(message).map((text) => `commit message: ${text.trimEnd()}\n`),
  ];
  if (edits.length + environment.length === 0) throw new Unapplied('the steps together change nothing');
  return {
    files: files.length > 0 ? files : unique(edits.map((edit) => draft.nameOf(edit))),
    changes: edits.map((edit) => ({ ...toChange(edit), plannedIn: planning.finder.location.repoRoot })),
    env,
    hide,
    message,
    diff: [...edits.map(shown), ...environment].join(''),
  };
}

/** What some steps make of some files. Writes nothing. */
export async function planSteps(steps: Step[], files: string[], planning: Planning): Promise<Planned> {
  const absent = await planning.finder.outsideCheckout();
  const missing = [...files, ...steps.flatMap((step) => asList(step.file))].find((file) => absent.has(file));
  if (missing !== undefined) return unapplied(files, new OutsideCheckout(missing));
  const draft = new Draft(planning.finder);
  try {
    return await applySteps(draft, steps, files, planning);
  } catch (error) {
    if (!(error instanceof Unapplied)) throw error;
    const ignored = await draft.ignoredFile();
    const hint = `git ignores ${ignored}, so nothing in it is quoted here`;
    return unapplied(files, ignored === undefined ? error : new Unapplied(error.reason, hint));
  }
}

/** The globs of a row with a probe mean the files that an audit would hold against the gate. A plain path means itself. */
async function suitedSets(
  row: Row,
  sets: string[][],
  finder: FileFinder,
  mayBeEmpty: boolean,
): Promise<string[][] | Unapplied> {
  const probe = row.steps.find(takesFiles)?.probe;
  if (probe === undefined) return sets;
  const { location } = finder;
  const listing = await tryGit({ repoRoot: location.projectRoot }, [
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
  ]);
  const notIgnored = listing === undefined ? undefined : new Set(splitNul(listing));
  const absent = await finder.outsideCheckout();
  const plain = new Set(row.files.map((file) => path.normalize(file)));
  const suits = (file: string) => {
    // There is no telling whether the probe suits a file that is not here, so it stays, to be skipped.
    if (absent.has(file)) return true;
    const source = (notIgnored?.has(file) ?? true) ? readSource(location.projectRoot, file) : undefined;
    return source !== undefined && snippetFor(probe, source) !== undefined && excuseFor(probe, source) === undefined;
  };
  const suited = sets
    .map((set) => set.filter((file) => plain.has(file) || suits(file)))
    .filter((set) => set.length > 0);
  return suited.length > 0 || mayBeEmpty
    ? suited
    : new Unapplied(`the probe ${probe} suits none of the files that match`);
}

function resultsPerMutant(row: Row, { gates }: Table): number {
  let results = 0;
  for (const [name, labels] of row.targets) results += gates.get(name)!.columns.length * Math.max(1, labels.length);
  return results;
}

/** Rethrows what is not the table's fault. */
function causeOf(error: unknown): string {
  if (error instanceof UsageError || codeOf(error) === 'ENAMETOOLONG') return messageOf(error);
  // A text longer than the engine allows.
  if (!(error instanceof RangeError)) throw error;
  return `the mutated file is over the limit of ${megabytes(LIMITS.mutatedFileBytes)}; insert less.`;
}

/** Turns rows into mutants, in table order. Writes nothing. */
export async function plan(
  rows: Row[],
  table: Table,
  planning: Planning,
  onlyFiles = new Map<Row, Set<string>>(),
): Promise<Mutant[]> {
  const { finder } = planning;
  const sets = new Map<Row, string[][] | Unapplied>();
  let results = 0;
  for (const row of rows) {
    const all = await fileSets(row, finder, true);
    const only = onlyFiles.get(row);
    const chosen =
      only && Array.isArray(all) ? all.filter((set) => set.length === 0 || set.some((file) => only.has(file))) : all;
    const own = Array.isArray(chosen) ? await suitedSets(row, chosen, finder, only !== undefined) : chosen;
    sets.set(row, own);
    results += (own instanceof Unapplied ? 1 : own.length) * resultsPerMutant(row, table);
    if (results <= LIMITS.results) continue;
    throw new UsageError(
      `${showPlace(row.place)}: with row ${quote(row.id)} the run passes the limit of ${count(LIMITS.results, 'result')}. ` +
        'Narrow its "files", set "together: true", or split the run with --shard.',
    );
  }
  const mutants: Mutant[] = [];
  const errors = new Set<string>();
  for (const [row, own] of sets) {
    if (own instanceof Unapplied) mutants.push({ row, ...unapplied(row.files, own) });
    for (const files of own instanceof Unapplied ? [] : own) {
      try {
        mutants.push({ row, ...(await planSteps(row.steps, files, planning)) });
      } catch (error) {
        errors.add(`${showPlace(row.place)}: row ${row.id}: ${causeOf(error)}`);
      }
    }
  }
  if (errors.size > 0) throw new UsageError([...errors].slice(0, 100).join('\n'));
  return mutants;
}
