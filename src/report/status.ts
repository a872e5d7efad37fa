import type { Screen } from './screen.js';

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
