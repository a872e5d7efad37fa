import type { RunEvent } from '../../results/report.js';
import { duration } from '../text.js';

/** The audit's own estimate counts as this many milliseconds of observed pace, which steadies the first guesses. */
const TRUST = 5000;

const roughly = (ms: number): string =>
  ms < 90_000 ? duration(Math.max(1, Math.ceil(ms / 5000)) * 5000).replace('.0', '') : `${Math.round(ms / 60_000)} min`;

/** Follows an audit's events, whose progress is counted in estimated milliseconds of work. */
export class Progress {
  private phase = '';
  private first?: { at: number; done: number };
  private last?: { at: number; done: number; total: number };

  take(event: RunEvent, at = Date.now()): void {
    if (event.type === 'phase') this.phase = event.text;
    if (event.type !== 'progress') return;
    this.first ??= { at, done: event.done };
    this.last = { at, done: event.done, total: event.total };
  }

  describe(now = Date.now()): string {
    const { phase, first, last } = this;
    if (!first || !last || last.done >= last.total) return phase && `${phase}…`;
    const pace = (last.at - first.at + TRUST) / (Math.max(0, last.done - first.done) + TRUST);
    const expected = pace * (last.total - last.done);
    // It counts down between events, but work that is overdue is not taken for done.
    const left = Math.max(expected - (now - last.at), expected / 2);
    const figures = `${Math.floor((100 * last.done) / last.total)}%, about ${roughly(left)} left`;
    return phase ? `${figures} · ${phase}` : figures;
  }
}
