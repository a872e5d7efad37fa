import type { RunEvent } from '../results/report.js';
import type { Screen } from './screen.js';
import { duration } from './text.js';

/** The audit's own estimate counts as this many milliseconds of observed pace, which steadies the first guesses. */
const TRUST = 5000;

const roughly = (ms: number): string =>
  ms < 90_000 ? duration(Math.max(1, Math.ceil(ms / 5000)) * 5000).replace('.0', '') : `${Math.round(ms / 60_000)} min`;

/** Follows the events of a command, and tells how far it has come. */
export class Progress {
  private phase = '';
  private first?: { at: number; done: number };
  private last?: { at: number; done: number; total: number };

  /** A run counts results, and an audit or a comparison counts the milliseconds that it expects its work to take. */
  constructor(private readonly unit: 'results' | 'ms') {}

  take(event: RunEvent, at = Date.now()): void {
    if (event.type === 'phase') this.phase = event.text;
    if (event.type === 'phase' && this.unit === 'results') this.first = this.last = undefined;
    if (event.type !== 'progress') return;
    this.first ??= { at, done: event.done };
    this.last = { at, done: event.done, total: event.total };
  }

  describe(now = Date.now()): string {
    const { phase, first, last } = this;
    if (!first || !last || last.done >= last.total) return phase && `${phase}…`;
    if (this.unit === 'results') {
      const each = last.done > first.done && (now - first.at) / (last.done - first.done);
      return `${last.done} of ${last.total}${each === false ? '' : `, about ${duration(each * (last.total - last.done))} left`}`;
    }
    const pace = (last.at - first.at + TRUST) / (Math.max(0, last.done - first.done) + TRUST);
    const expected = pace * (last.total - last.done);
    // It counts down between events, but work that is overdue is not taken for done.
    const left = Math.max(expected - (now - last.at), expected / 2);
    const figures = `${Math.floor((100 * last.done) / last.total)}%, about ${roughly(left)} left`;
    return phase ? `${figures} · ${phase}` : figures;
  }
}

/** Says what a command is busy with: on one live line, or in a log as a line now and then. */
export class Status {
  private readonly started = Date.now();
  private readonly ticker = setInterval(() => this.refresh(), 1000).unref();
  private nextLineAt = 0;

  constructor(
    private readonly screen: Screen,
    private readonly style: 'live' | 'log',
    private readonly describe: () => string,
  ) {}

  refresh(): void {
    if (this.style === 'live') return this.screen.show(this.describe());
    const now = Date.now();
    const text = now >= this.nextLineAt && this.describe();
    if (!text) return;
    this.screen.say(text);
    // Ever further apart, so that an hour takes some 25 lines.
    this.nextLineAt = now + Math.max(10_000, (now - this.started) / 4);
  }

  stop(): void {
    clearInterval(this.ticker);
    this.screen.show('');
  }
}
