import { unique } from '../base/collections.js';
import { kebab } from '../base/words.js';
import { stemsOf, wholeNamesOf } from '../output/checks.js';
import type { Gate, Row } from '../table/model.js';
import type { Baseline } from './baseline.js';

/** gate-mutate's own hook does nothing under gate-mutate, so it cannot be made to fail. */
const isOwnCheck = (name: string): boolean =>
  /^(npx )?gate-mutate( --staged)?( --allow-edits)?$/.test(stemsOf(name).at(-1)!);

const provingRows = (gate: Gate, rows: Row[]): Row[] =>
  rows.filter((row) => row.targets.has(gate.name) && !row.control);

export const isRowless = (gate: Gate, rows: Row[]): boolean => provingRows(gate, rows).length === 0;

/** The checks that neither have a row nor are exempt. */
export function uncoveredChecks(gate: Gate, rows: Row[], declared: string[]): string[] {
  const own = provingRows(gate, rows);
  const covering = new Set([...own.flatMap((row) => [row.id, ...row.targets.get(gate.name)!]), ...gate.exempt]);
  const all = new Set(declared);
  // Where `lint` is itself a check, its row does not stand for `lint: css` as well.
  const covers = (name: string) =>
    stemsOf(name).some((stem) => covering.has(stem) && (stem === name || !all.has(stem)));
  return declared.filter((name) => !covers(name) && !isOwnCheck(name));
}

/** The checks that the gate lists. A test goes by the name that a row has for it, such as `class.name`. */
export function reportedChecks({ trial, reader }: Baseline): string[] {
  const listed = trial.checks.where((check) => check.listed && !check.parent);
  return unique(listed.map((check) => wholeNamesOf(check).find((name) => reader.labels.has(name)) ?? check.name));
}

/** The declared checks that the baseline does not report. */
export function silentChecks(baseline: Baseline, rows: Row[], declared: string[]): string[] {
  const { gate, format } = baseline.reader;
  if (format.failuresOnly && !gate.patterns.passed) return [];
  const unreported = declared.filter((name) => !baseline.checkOf(name));
  const byId = new Map(provingRows(gate, rows).map((row) => [row.id, row.targets.get(gate.name)!]));
  const areIds = unreported.some((name) => byId.get(name)?.includes(name) === false);
  if (!areIds) return unreported;
  const reported = reportedChecks(baseline);
  if (reported.length >= declared.length) return [];
  const spelt = new Set(reported.flatMap(stemsOf).map(kebab));
  const likely = unreported.filter((id) => !spelt.has(id) && !byId.get(id)?.some((label) => baseline.checkOf(label)));
  const missing = declared.length - reported.length;
  return likely.length === missing ? likely : [`${missing} of the ${declared.length} declared checks`];
}
