import { pushTo } from '../base/collections.js';
import { normalName } from '../base/words.js';
import { detached, type Diagnostic, isComplaint, isResult, type Status } from './diagnostic.js';
import { endsOf, withoutParameters } from './names.js';

const DETAIL = / \(|: | - /g;

/** Each label that a reported name matches, longest first: the name, and all that comes before a detail. */
export function stemsOf(name: string): string[] {
  // This runs for each marked line, and matchAll copies its pattern each time.
  if (name.search(DETAIL) === -1) return [name];
  const stems = Array.from(name.matchAll(DETAIL), ({ index }) => name.slice(0, index).trimEnd());
  return [name, ...stems.slice(0, 20).reverse()];
}

export const matches = (name: string, label: string): boolean =>
  name.startsWith(label) && stemsOf(name).includes(label);

/** A check as a trial reported it: the worst of its diagnostics. */
export type Check = Diagnostic & {
  name: string;
  /** How many of them said that it passed. */
  passes: number;
};

/** The whole names of a diagnostic's check. Those of a test hold with and without its parameters. */
export function wholeNamesOf({ check, id, aliases, kind }: Diagnostic): string[] {
  const names = [check];
  const add = (name: string) => names.includes(name) || names.push(name);
  if (id !== undefined) add(id);
  aliases?.forEach(add);
  if (kind === 'test') names.map(withoutParameters).forEach(add);
  return names;
}

/** Each label that matches a diagnostic's check. */
export function labelsOf(diagnostic: Diagnostic): string[] {
  const names = wholeNamesOf(diagnostic);
  return names.length === 1 ? stemsOf(names[0]!) : [...new Set(names.flatMap(stemsOf))];
}

/** What a test has in common with its runs on other parameters, and with no other check. */
export const identityOf = ({ check, id = check, kind }: Pick<Diagnostic, 'check' | 'id' | 'kind'>): string =>
  kind === 'test' ? withoutParameters(id) : id;

/** A script's words about a check are kept apart from its result, which outranks them. */
const keyOf = (diagnostic: Diagnostic): string =>
  isResult(diagnostic) ? (diagnostic.id ?? diagnostic.check) : `${diagnostic.kind}\n${diagnostic.check}`;

const RANK: Record<Status, number> = { skipped: 0, passed: 1, warned: 2, failed: 3 };
/** Past this many names, only those that a row is about are kept. */
const MOST = { complaints: 10_000, others: 50_000 };
const MOST_FOR_A_LABEL = 10_000;

/** The checks that a trial named. Of two diagnostics of one check, the worse counts. */
export class Checks {
  private readonly byKey = new Map<string, Check>();
  private readonly byLabel = new Map<string, Check[]>();

  private readonly counts = { complaints: 0, others: 0 };

  constructor(private readonly labels: ReadonlySet<string>) {}

  /** Those that the gate lists, and those that failed. */
  get all(): Check[] {
    return this.where((check) => check.listed || check.status === 'failed');
  }

  get failed(): Check[] {
    return this.where((check) => check.status === 'failed');
  }

  /** Whether it has stopped keeping the passes that no row is about. */
  get isFull(): boolean {
    return this.counts.others >= MOST.others;
  }

  where(wanted: (check: Check) => unknown): Check[] {
    return [...this.byKey.values()].filter(wanted);
  }

  /** The check here that a diagnostic, of this trial or another, is about. */
  of(diagnostic: Diagnostic): Check | undefined {
    return this.byKey.get(keyOf(diagnostic));
  }

  matching(label: string): Check[] {
    return this.byLabel.get(label) ?? [];
  }

  add(diagnostic: Diagnostic): void {
    if (!diagnostic.check) return;
    const known = this.of(diagnostic);
    const passes = (known?.passes ?? 0) + Number(diagnostic.status === 'passed');
    if (known) {
      const listed = known.listed || diagnostic.listed;
      const isWorse = RANK[diagnostic.status] > RANK[known.status];
      // The fields that only some diagnostics have must not outlive theirs.
      if (isWorse) {
        Object.assign(
          known,
          { skip: undefined, warning: undefined, tool: undefined, place: undefined },
          detached(diagnostic),
        );
      }
      known.passes = passes;
      if (listed) known.listed = listed;
      return this.pin(known, diagnostic);
    }
    const sort = isComplaint(diagnostic) ? 'complaints' : 'others';
    if (++this.counts[sort] > MOST[sort] && !this.isOfInterest(diagnostic)) return;
    const kept = detached(diagnostic);
    const check = Object.assign(kept, { name: kept.check, passes });
    this.byKey.set(keyOf(check), check);
    for (const label of labelsOf(check)) pushTo(this.byLabel, label, check);
    this.pin(check, diagnostic);
  }

  /** Tests of one name may be one check here. A label such as `a.test.js > adds` means the one that failed in that file or package. */
  private pin(check: Check, failure: Diagnostic): void {
    if (failure.kind !== 'test' || failure.status !== 'failed') return;
    const places = [failure.place?.file, failure.scope].flatMap((one) => (one ? endsOf(one.split('/'), '/') : []));
    for (const label of places.flatMap((place) => wholeNamesOf(failure).map((name) => `${place} > ${name}`))) {
      if (!this.labels.has(label) || this.matching(label).includes(check)) continue;
      check.aliases = [...(check.aliases ?? []), label];
      pushTo(this.byLabel, label, check);
    }
  }

  private isOfInterest(diagnostic: Diagnostic): boolean {
    return labelsOf(diagnostic).some((one) => this.labels.has(one) && this.matching(one).length < MOST_FOR_A_LABEL);
  }
}

/** `normalName`, with a short cut for the many names that it would not change. */
export const normalised = (name: string): string => (/[^ -~]|^ | {2}| $/.test(name) ? normalName(name) : name);

/** Spaces and composes a diagnostic's names as labels are. */
export function normaliseNames(diagnostic: Diagnostic): void {
  const { check, id, aliases } = diagnostic;
  diagnostic.check = normalised(check);
  if (id) diagnostic.id = id === check ? diagnostic.check : normalised(id);
  if (aliases) diagnostic.aliases = aliases.map(normalised);
}
