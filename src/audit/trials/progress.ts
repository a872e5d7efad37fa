import { sumOf } from '../../base/collections.js';
import type { RunEvent } from '../../results/report.js';
import type { Strategy } from '../../strategies/strategy.js';

/** About how long it takes to plant a trial's faults and to restore the copy. */
const OWN_MS = 100;

/** How far an audit has come, counted in the time that its stages' runs take. */
export class Progress<Work> {
  private doneMs = 0;
  private isStarted = false;
  private readonly left = new Map<Work, { runs: number; msEach: number }>();

  constructor(private readonly emit: (event: RunEvent) => void) {}

  expect(work: Work, runs: number, msEach: number): void {
    this.left.set(work, { runs, msEach: msEach + OWN_MS });
    this.show();
  }

  /** Nothing is shown before this, since an estimate that lacks the slowest stage's baseline is far too low. */
  start(): void {
    this.isStarted = true;
    this.show();
  }

  /** Follows a strategy, and counts its trials. Work that takes more runs than expected is taken to need one more. */
  *counting<T>(work: Work, strategy: Strategy<T>): Strategy<T> {
    let step = strategy.next();
    while (!step.done) {
      const trials = yield step.value;
      const own = this.left.get(work);
      if (own) {
        this.doneMs += trials.length * own.msEach;
        own.runs = Math.max(1, own.runs - trials.length);
      }
      this.show();
      step = strategy.next(trials);
    }
    return step.value;
  }

  finish(work: Work): void {
    this.left.delete(work);
    this.show();
  }

  private show(): void {
    if (!this.isStarted) return;
    const total = this.doneMs + sumOf([...this.left.values()], ({ runs, msEach }) => runs * msEach);
    this.emit({ type: 'progress', done: this.doneMs, total });
  }
}
