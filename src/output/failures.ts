import { pushTo } from '../base/collections.js';
import { detached, type Diagnostic, finding, type Test } from './diagnostic.js';

const MOST_HELD = 10_000;

/** A test that never ran has not failed, but something has. */
export const neverRan = (test: Test): Diagnostic[] => [
  { ...test, status: 'skipped', skip: test.skip ?? 'blocked' },
  finding(test.tool, '', 'failed', test.text, test.place),
];

/** A test as part of a suite. If the suite is skipped or a TODO, so is the test, though Node 20 does not say so. */
export const inSuite = (test: Diagnostic, suite: string, excused: boolean): Diagnostic =>
  test.kind === 'statement' || test.kind === 'remark'
    ? test
    : {
        ...test,
        status: excused ? 'skipped' : test.status,
        within: [...(test.within ?? []), suite],
      };

/** What a runner says of a failed test further down, where it shows the error. */
export interface Detail extends Test {
  /** The names under which its mark may have been printed. */
  marked: string[];
  ran: boolean;
}

/** The failed marks of a task. They are held to its end, so that a mark and its detail make one diagnostic. */
export class Failures {
  private held: { test: Diagnostic; ran: boolean }[] = [];
  private readonly undetailed = new Map<string, number[]>();
  private readonly nextOf = new Map<string, number>();

  /** Says whether there was room for it. */
  hold(mark: Diagnostic): boolean {
    if (this.held.length >= MOST_HELD) return false;
    const test = detached(mark);
    pushTo(this.undetailed, test.check, this.held.push({ test, ran: true }) - 1);
    return true;
  }

  /** Adds to the first mark of that name which has no detail yet. Gives the test back if there is none. */
  detail({ marked, ran, ...detail }: Detail): Diagnostic[] {
    for (const name of marked) {
      const position = this.nextOf.get(name) ?? 0;
      const index = this.undetailed.get(name)?.[position];
      if (index === undefined) continue;
      const { test } = this.held[index]!;
      this.nextOf.set(test.check, position + 1);
      const own = detached(detail);
      const { id = test.id, place = test.place, within = test.within, listed = test.listed } = own;
      const aliases = [test.check, ...(test.aliases ?? []), ...(own.aliases ?? [])];
      this.held[index] = {
        test: { ...own, text: test.text, parent: test.parent, id, place, within, listed, aliases },
        ran,
      };
      return [];
    }
    return ran ? [detail] : neverRan(detail);
  }

  /** Says that a mark which is held is a runner's line for a whole suite. */
  claimSuite(name: string, tool: string): void {
    const one = this.held[this.undetailed.get(name)?.at(-1) ?? -1];
    if (one?.test.kind !== 'mark') return;
    const { check, status, text, place, listed } = one.test;
    one.test = { kind: 'test', tool, check, status, text, place, listed, parent: true };
  }

  end(): Diagnostic[] {
    const { held } = this;
    this.held = [];
    this.undetailed.clear();
    this.nextOf.clear();
    const suitesOf = (ran: boolean) =>
      new Set(held.flatMap((one) => (one.ran === ran && !one.test.parent && one.test.within) || []));
    const [withRun, withUnrun] = [suitesOf(true), suitesOf(false)];
    // A suite has not failed either, if none of its failed tests ran.
    const isHollow = ({ parent, check }: Diagnostic) => parent && withUnrun.has(check) && !withRun.has(check);
    return held.flatMap(({ test, ran }) =>
      test.kind !== 'test' || (ran && !isHollow(test)) ? [test] : neverRan(test),
    );
  }
}
