import type { GateRunner } from '../engine/gate-runner.js';
import type { Row } from '../table/model.js';
import type { History } from './history.js';
import type { Task } from './tasks.js';

/** Decides which rows still fit in `--budget`. Without one, all do. */
export class Budget {
  private readonly started = new Set<Row>();
  /** Kept free for the closing baselines. */
  private reservedMs = 0;
  private refused = false;

  constructor(
    private readonly deadline: number,
    private readonly history: History,
  ) {}

  get ranOut(): boolean {
    return this.refused;
  }

  /** Those of the rows that have gone unproven for longest come first, so that runs take turns. */
  inOrder<T>(items: T[], tasksOf: (item: T) => Task[]): T[] {
    if (this.deadline === Infinity) return items;
    const provenAt = ({ mutation }: Task) => this.history.get(mutation.row.id)?.provenAt ?? 0;
    const oldest = new Map(
      items.map((item) => [item, tasksOf(item).reduce((at, task) => Math.min(at, provenAt(task)), Date.now())]),
    );
    return items.toSorted((a, b) => oldest.get(a)! - oldest.get(b)!);
  }

  reserveClosing(runners: GateRunner[]): void {
    this.reservedMs += Math.max(0, ...runners.map(({ baselineMs }) => baselineMs));
  }

  /** Whether there is time for another gate's baseline, after a trial and a closing baseline of those before it. */
  mayOpenGate(): boolean {
    return this.reservedMs === 0 || this.fits(this.reservedMs);
  }

  /** Whether to start tasks that will take this long. A row that has begun is finished, and so is the first. */
  mayStart(tasks: Task[], ms: number): boolean {
    const rows = new Set(tasks.map(({ mutation }) => mutation.row));
    const isFirst = this.started.size === 0 && rows.size === 1;
    if (!isFirst && ![...rows].every((row) => this.started.has(row)) && !this.fits(ms)) return false;
    for (const row of rows) this.started.add(row);
    return true;
  }

  private fits(ms: number): boolean {
    const fits = Date.now() + ms + this.reservedMs <= this.deadline;
    this.refused ||= !fits;
    return fits;
  }
}
