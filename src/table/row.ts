import { asList, isRecord, unique } from '../base/collections.js';
import { showPlace } from '../base/paths.js';
import { didYouMean, kebab, listed, quote } from '../base/words.js';
import { AUDIT_TABLE } from './find.js';
import { checkPaths, type Reading } from './gate.js';
import { definitionOf, type Gate, labelsOf, normalName, type Row } from './model.js';
import type { Problems } from './problems.js';
import type { RowDefinition } from './schema.js';
import { takesFiles, toSteps } from './steps.js';

export interface RowReading extends Reading {
  tableRoot: string;
  /** A gate with errors of its own has a name and no value. */
  gates: Map<string, Gate | undefined>;
  /** False where a file could not be parsed, so that a gate may only seem to be missing. */
  allGatesKnown: boolean;
}

const names = (written: string | string[] | undefined): string[] => unique(asList(written).map(normalName));

function writtenTargets({ label, gate }: RowDefinition, reading: RowReading): [string, string[]][] {
  const { gates, complain } = reading;
  if (isRecord(label)) {
    if (gate) complain(['gate'], 'does not go with a label map, which names its own gates; remove it');
    if (Object.keys(label).length === 0) complain(['label'], 'names no gate; add one');
    return Object.entries(label).map(([name, labels]) => [normalName(name), names(labels)]);
  }
  if (gate) return [[normalName(gate), names(label)]];
  // A gate that is added in a file of its own, as by an audit or by `init --gate`, leaves the rows that were there as they are.
  const [only] =
    [
      [...gates].filter(([, one]) => gates.size === 1 || one?.place.file !== AUDIT_TABLE),
      [...gates].filter(([, one]) => one?.place.file === reading.place.file),
      [...gates].filter(([name, one]) => name === 'gate' && one?.place.file !== reading.place.file),
    ].find((some) => some.length === 1) ?? [];
  if (only) return [[only[0], names(label)]];
  if (gates.size > 1) complain([], `needs "gate", as there are several: ${listed([...gates.keys()])}`);
  return [];
}

function targetsOf(row: RowDefinition, reading: RowReading): Row['targets'] {
  const { gates, complain } = reading;
  const targets: Row['targets'] = new Map();
  for (const [name, written] of writtenTargets(row, reading)) {
    const oneCheck = gates.get(name)?.format === 'exit';
    const labels = oneCheck && written.length === 0 ? [name] : written;
    targets.set(name, row.expect === 'green' ? [] : labels);
    if (!gates.has(name) && reading.allGatesKnown) {
      const help = didYouMean(name, gates.keys()) || ` The gates are: ${listed([...gates.keys()])}.`;
      complain([row.gate ? 'gate' : 'label'], `names the gate ${quote(name)}, which is not defined.${help}`);
    }
    if (row.expect === 'green') continue;
    if (labels.length === 0) complain([], 'needs a "label": the name of the check that must fail');
    if (oneCheck && !row.says) complain([], `needs "says", as the gate ${quote(name)} has "format: exit"`);
    if (oneCheck && labels.some((label) => label !== name)) {
      complain(['label'], `must be ${quote(name)}: a gate with "format: exit" is one check, labelled with its name`);
    }
  }
  return targets;
}

function checkGap({ gap }: RowDefinition, targets: Row['targets'], { gates, complain }: RowReading): void {
  const own = [...targets.keys()].map((name) => gates.get(name));
  if (!isRecord(gap) || own.includes(undefined)) return;
  const known = own.flatMap((gate) => [gate!.name, ...gate!.columns.flatMap(({ name }) => name ?? [])]);
  for (const key of Object.keys(gap).filter((written) => !known.includes(written))) {
    complain(['gap', key], `is neither a gate nor a column of this row; those are: ${listed(known)}`);
  }
}

/** The row's `id` is left empty unless it is written. */
export async function toRow(row: RowDefinition, reading: RowReading): Promise<Row> {
  const { complain } = reading;
  const control = row.expect === 'green';
  const files = asList(row.files);
  const targets = targetsOf(row, reading);
  const { steps, patchFiles } = await toSteps(row.mutation, reading, reading.tableRoot);
  checkPaths(['files'], files, reading);
  checkGap(row, targets, reading);
  if (files.length === 0 && steps.some(takesFiles)) complain([], 'needs "files": the path or glob to break');
  if (steps.find(takesFiles)?.create !== undefined && files.some((file) => /\*|\/$/.test(file))) {
    complain(['files'], 'must be the plain path of a file for a create step');
  }
  const hasMessage = steps.some((step) => step.message !== undefined);
  if (hasMessage && (row.git ?? 'commit') !== 'commit') complain(['git'], 'must be "commit" for a message step');
  if (control && !row.id && !row.label) complain([], 'is a control, so it needs an "id"');
  for (const key of ['says', 'gap', 'also'] as const) {
    if (control && row[key]) complain([key], 'means nothing for a control, which must stay green; remove it');
  }
  return {
    id: normalName(row.id ?? ''),
    place: reading.place,
    definition: definitionOf({ ...row, mutation: steps }),
    targets,
    files,
    steps,
    patchFiles,
    together: row.together ?? false,
    fast: row.fast ?? false,
    says: row.says?.trim().normalize('NFC'),
    also: names(row.also),
    control,
    gap: row.gap,
    git: hasMessage ? 'commit' : row.git,
    when: row.when,
    trials: row.trials,
    why: row.why,
  };
}

export function firstLabel(label: RowDefinition['label']): string | undefined {
  return asList(isRecord(label) ? Object.values(label)[0] : label)[0];
}

/** Written ids are taken first, so that a default never displaces one. */
export function assignIds(rows: Map<Row, RowDefinition>, problems: Problems): void {
  const owners = new Map<string, Row>();
  for (const row of [...rows.keys()].filter(({ id }) => id)) {
    const owner = owners.get(row.id);
    if (owner) problems.add(row.place, `the id ${quote(row.id)} is taken at ${showPlace(owner.place)}; rename one`);
    else owners.set(row.id, row);
  }
  const lastSuffix = new Map<string, number>();
  for (const [row, { label }] of rows) {
    if (row.id) continue;
    const stem = kebab(normalName(firstLabel(label) ?? labelsOf(row)[0] ?? '')) || 'row';
    let suffix = lastSuffix.get(stem) ?? 0;
    do row.id = ++suffix === 1 ? stem : `${stem}-${suffix}`;
    while (owners.has(row.id));
    lastSuffix.set(stem, suffix);
    owners.set(row.id, row);
  }
}
