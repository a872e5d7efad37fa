import type { Result, RunEvent } from '../results/report.js';
import type { Task } from './lane.js';
import { type Outcome, toResult } from './results.js';

/** Collects results as they come, and passes them on in table order. */
export class Ledger {
  private readonly slots: (Result | undefined)[];
  private emitted = 0;
  private done = 0;
  private failed = false;

  constructor(
    total: number,
    private readonly emit: (event: RunEvent) => void,
    private readonly bail = false,
  ) {
    this.slots = Array<undefined>(total).fill(undefined);
  }

  /** False once `--bail` has seen a finding. */
  readonly goOn = (): boolean => !(this.bail && this.failed);

  isOpen(task: Task): boolean {
    return this.slots[task.slot] === undefined;
  }

  record(task: Task, results: Result[]): void {
    for (const [index, result] of results.entries()) this.slots[task.slot + index] = result;
    this.failed ||= results.some((result) => !result.ok && !result.advisory);
    this.done += results.length;
    for (let result; (result = this.slots[this.emitted]); this.emitted++) this.emit({ type: 'result', result });
    this.progress();
  }

  /** Gives each label of a task the same outcome. */
  settle(task: Task, outcome: Outcome): void {
    this.record(
      task,
      task.labels.map((label) => toResult(task, label, outcome)),
    );
  }

  progress(): void {
    this.emit({ type: 'progress', done: this.done, total: this.slots.length });
  }

  /** All results so far. Those that were waiting for an earlier one are passed on now. */
  finish(): Result[] {
    for (const result of this.slots.slice(this.emitted)) if (result) this.emit({ type: 'result', result });
    this.emitted = this.slots.length;
    return this.slots.filter((result) => result !== undefined);
  }
}
