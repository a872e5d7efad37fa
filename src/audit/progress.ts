// How far an audit has come, in milliseconds of its stages' own runs.
import { sumOf } from '../base/collections.js';
import type { Campaign } from '../engine/campaign.js';
import type { Plant } from './plants.js';
import { type AuditGate, roleOf, type Stage } from './stages.js';

export class Progress {
  private done = 0;
  private total = 0;

  /** `msOf` gives how long one run of a stage takes. */
  constructor(
    private readonly campaign: Campaign,
    readonly msOf: (stage: Stage) => number,
  ) {}

  /** Of sweeping these plants, which are grouped by probe. */
  costOf(stage: Stage, work: Plant[][]): number {
    const isOwn = ({ probe }: Plant) => probe !== 'syntax' && roleOf(stage, probe) === 'own';
    return this.msOf(stage) * sumOf(work, ([plant]) => (isOwn(plant!) ? 3 : 1));
  }

  /** Of showing that the failure of each stage gets through the whole gate. */
  wholeCostOf({ stages }: AuditGate): number {
    return 4 * sumOf(stages, this.msOf);
  }

  expect(ms: number): void {
    this.total += ms;
  }

  advance(ms: number): void {
    this.done = Math.min(this.total, this.done + ms);
    this.campaign.emit({ type: 'progress', done: this.done, total: this.total });
  }
}
