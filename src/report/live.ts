// What a command shows while it runs: its notes, results, findings and progress.
import type { Result, RunEvent } from '../results/report.js';
import { auditEntry } from './describe/audit.js';
import { alike, evidenceOf, isSwept, resultLine, toneOf } from './describe/results.js';
import type { Page } from './page.js';
import { Progress, Status } from './progress.js';
import { Terminal } from './render/terminal.js';
import type { Screen } from './screen.js';
import { oneLine } from './text.js';

const MOST_FAILURES = 3;

/** With `json`, standard output is kept for the report, so only notes and progress are shown, on standard error. */
export class Live {
  private readonly screen: Screen;
  private readonly terminal: Terminal;
  private readonly progress: Progress;
  private readonly status?: Status;
  /** The results of a sweep, and a row's failures past the first few, are held to share a line. */
  private row = { id: '', swept: false, failures: 0, held: [] as Result[] };
  private readonly fresh: Result[] = [];

  constructor(
    private readonly command: Page['command'],
    { out, err }: { out: Screen; err: Screen },
    private readonly flags: { json?: boolean; verbose?: boolean } = {},
  ) {
    this.screen = flags.json ? err : out;
    this.terminal = new Terminal(this.screen, flags.verbose);
    this.progress = new Progress(command === 'run' ? 'results' : 'ms');
    const describe = () => oneLine(this.progress.describe());
    // A live line must share its stream with the notes, or they would write over it. In a log, a run's results are its progress.
    if (this.screen.isLive) this.status = new Status(this.screen, 'live', describe);
    else if (command !== 'run') this.status = new Status(err, 'log', describe);
  }

  readonly onEvent = (event: RunEvent): void => {
    const { json, verbose } = this.flags;
    if (event.type === 'note') return this.terminal.note(event.text);
    if (event.type === 'result') return json ? undefined : this.result(event.result);
    if (event.type === 'finding') {
      return json || this.command !== 'audit' ? undefined : this.terminal.finding(auditEntry(event.finding));
    }
    if (event.type === 'phase' && verbose && !json) this.terminal.note(`${oneLine(event.text)}…`);
    this.progress.take(event);
    // A log waits for figures to go with the phase.
    if (this.screen.isLive || event.type === 'progress') this.status?.refresh();
  };

  /** Stops the progress, and unless JSON is wanted, shows what is left of the page. */
  finish(page: () => Page): void {
    this.status?.stop();
    this.endRow();
    if (!this.flags.json) this.terminal.page(page());
  }

  private result(result: Result): void {
    if (this.flags.verbose) {
      return this.terminal.line(resultLine([result]), result.ok && result.diff ? evidenceOf(result) : []);
    }
    if (result.id !== this.row.id) this.endRow(result.id);
    // A sweep's results come in one burst, and its first may not show that it is one.
    if (this.fresh.push(result) === 1) setImmediate(() => this.showFresh());
  }

  private endRow(next = ''): void {
    this.showFresh();
    for (const group of alike(this.row.held)) {
      this.terminal.line(resultLine(group, this.row.swept ? 'file' : 'more file'));
    }
    this.row = { id: next, swept: false, failures: 0, held: [] };
  }

  private showFresh(): void {
    const { row } = this;
    row.swept ||= isSwept(this.fresh);
    for (const result of this.fresh.splice(0)) {
      if (row.swept || (toneOf(result) !== 'good' && ++row.failures > MOST_FAILURES)) row.held.push(result);
      else this.terminal.line(resultLine([result]));
    }
  }
}
