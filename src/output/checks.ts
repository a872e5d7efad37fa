import { pushTo } from '../base/collections.js';
import { normalName } from '../table/model.js';
import type { Check, Status } from './format.js';
import { detach } from './output.js';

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

const RANK: Record<Status, number> = { skipped: 0, passed: 1, failed: 2 };
/** Past this many names, only those that a row is about are kept. */
const MOST_NAMES = 50_000;
const MOST_FOR_A_LABEL = 1000;

/** The checks that a trial reported, by name. Of two reports of one name, a failure counts. */
export class Checks {
  private readonly byName = new Map<string, Check>();
  private readonly byStem = new Map<string, Check[]>();

  constructor(private readonly labels: ReadonlySet<string>) {}

  get all(): Check[] {
    return [...this.byName.values()];
  }

  get failed(): Check[] {
    return this.all.filter((check) => check.status === 'failed');
  }

  named(name: string): Check | undefined {
    return this.byName.get(name);
  }

  matching(label: string): Check[] {
    return this.byStem.get(label) ?? [];
  }

  add(reported: Check): void {
    const written = normalName(reported.name);
    const known = this.byName.get(written);
    if (!written || (known && RANK[known.status] >= RANK[reported.status])) return;
    if (!known && this.byName.size >= MOST_NAMES && !this.isOfInterest(written, reported.status)) return;
    const check = { ...reported, name: detach(written, 2000), line: detach(reported.line) };
    if (known) return void Object.assign(known, check);
    this.byName.set(check.name, check);
    for (const stem of stemsOf(check.name)) pushTo(this.byStem, stem, check);
  }

  private isOfInterest(name: string, status: Status): boolean {
    if (status === 'failed' && this.byName.size < MOST_NAMES + MOST_FOR_A_LABEL) return true;
    return stemsOf(name).some((stem) => this.labels.has(stem) && this.matching(stem).length < MOST_FOR_A_LABEL);
  }
}
