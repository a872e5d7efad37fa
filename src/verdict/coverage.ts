import { unique } from '../base/collections.js';
import { kebab } from '../base/words.js';
import { type Check, stemsOf, wholeNamesOf } from '../output/checks.js';
import { messageHolds } from '../output/messages.js';
import type { Observation } from '../output/observation.js';
import type { Gate, Row } from '../table/model.js';
import type { Baseline } from './baseline.js';
import type { Verdict } from './verdicts.js';

/** gate-mutate's own hook does nothing under gate-mutate, so it cannot be made to fail. */
const isOwnCheck = (name: string): boolean =>
  /^(npx )?gate-mutate( --staged)?( --allow-edits)?$/.test(stemsOf(name).at(-1)!);

const provingRows = (gate: Gate, rows: Row[]): Row[] =>
  rows.filter((row) => row.targets.has(gate.name) && !row.control);

export const isRowless = (gate: Gate, rows: Row[]): boolean => provingRows(gate, rows).length === 0;

/** The gate's `checks` lists messages, of which a label or a `says` is some words. */
export const listsMessages = ({ checks }: Gate): boolean =>
  typeof checks === 'object' && 'pattern' in checks && checks.pattern.includes('(?<message>');

/** What a run showed of one row. */
export interface Shown {
  id: string;
  label: string | null;
  verdict: Verdict;
  /** Whether its trial was one of its own, and then the line of success that it took the place of. */
  evidence: string;
  displaced?: string;
}

const isCaught = ({ verdict }: Shown): boolean => verdict === 'proven' || verdict === 'noticed';

/** The checks that neither have a row nor are exempt. `alsoCovered` are those that a row was seen to stand for. */
export function uncoveredChecks(gate: Gate, rows: Row[], declared: string[], alsoCovered: string[] = []): string[] {
  const own = provingRows(gate, rows);
  const labels = [...own.flatMap((row) => row.targets.get(gate.name)!), ...gate.exempt];
  // A script that numbers its rules prints `rule 5`, where its source has only the number.
  const numbers = labels.flatMap((label) => /^\S+ (\d+)$/.exec(label)?.[1] ?? []);
  const covering = new Set([...own.map(({ id }) => id), ...labels, ...numbers, ...alsoCovered]);
  const words = listsMessages(gate)
    ? [...labels.filter((one) => one !== gate.name), ...own.flatMap(({ says }) => says ?? [])]
    : [];
  const all = new Set(declared);
  // Where `lint` is itself a check, its row does not stand for `lint: css` as well.
  const covers = (name: string) =>
    stemsOf(name).some((stem) => covering.has(stem) && (stem === name || !all.has(stem))) ||
    words.some((some) => messageHolds(name, some));
  return declared.filter((name) => !covers(name) && !isOwnCheck(name));
}

/** The line of success that a failure in other words has taken the place of: the first that the trial no longer prints. */
export function displacedCheck(baseline: Baseline, trial: Observation, label?: string): string | undefined {
  if (label !== undefined && baseline.checkOf(label)) return undefined;
  const isPrinted = (check: Check) => stemsOf(check.name).some((stem) => trial.checks.matching(stem).length > 0);
  return baseline.trial.checks.where((check) => check.listed && check.status === 'passed' && !isPrinted(check))[0]
    ?.name;
}

/** As `uncoveredChecks`, after a run. A line of success is covered by the row whose failure took its place. */
export function uncoveredAfter(
  baseline: Baseline,
  rows: Row[],
  declared: string[] | undefined,
  shown: Shown[],
): string[] {
  const { gate } = baseline.reader;
  const displaced = shown.flatMap((one) => one.displaced ?? []);
  const uncovered = uncoveredChecks(gate, rows, declared ?? reportedChecks(baseline), displaced);
  // A row that had no trial of its own here, as in another shard, may stand for one of them.
  const seen = new Set(
    shown.filter((one) => one.evidence === 'full' && one.verdict !== 'skipped').map(({ label }) => label),
  );
  const labels = unique(provingRows(gate, rows).flatMap((row) => row.targets.get(gate.name)!));
  const unseen = labels.filter((label) => !seen.has(label) && !baseline.checkOf(label));
  return !declared && uncovered.length <= unseen.length ? [] : uncovered;
}

/** The checks that the gate lists. A test goes by the name that a row has for it, such as `class.name`. */
export function reportedChecks({ trial, reader }: Baseline): string[] {
  const listed = trial.checks.where((check) => check.listed && !check.parent);
  return unique(listed.map((check) => wholeNamesOf(check).find((name) => reader.labels.has(name)) ?? check.name));
}

/** The declared checks that the baseline does not report, and that no row has shown to run. */
export function silentChecks(baseline: Baseline, rows: Row[], declared: string[], shown: Shown[] = []): string[] {
  const { gate, format } = baseline.reader;
  if (format.failuresOnly && !gate.patterns.passed) return [];
  const caught = new Set(shown.filter(isCaught).map(({ id }) => id));
  const tried = new Set(shown.map(({ id }) => id));
  // A row that was left to another shard is judged there.
  const holding = provingRows(gate, rows).filter(({ id }) => caught.has(id) || !tried.has(id));
  const absent = declared.filter((name) => !baseline.checkOf(name));
  const unreported = uncoveredChecks(
    { ...gate, exempt: [] },
    holding.map((row) => ({ ...row, id: '' })),
    absent,
  );
  const printsOnlyFailures = absent.length === declared.length && unreported.length < absent.length;
  if (printsOnlyFailures || listsMessages(gate)) return [];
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
