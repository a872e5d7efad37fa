import { showPlace } from '../base/paths.js';
import { count, listed } from '../base/words.js';
import { type Finding, findingsOf } from '../results/findings.js';
import type { Report, Result, RunEvent } from '../results/report.js';
import { gateAndColumn, nameOf, reasonOf, remarksOf, SIGNS, toneOf } from '../results/wording.js';
import { cellOf, type Grid, gridsOf } from './grid.js';
import type { Screen } from './screen.js';
import { caveatsOf, headlineOf, toolsOf, totalsOf } from './summary.js';
import { duration, oneLine, visible } from './text.js';

const VERDICT_WIDTH = 'false-alarm'.length;
const MOST_DETAILED = 30;
const MOST_DIFF_LINES = 24;

/** The report that people watch: a line per result as it comes, then the findings in full. */
export class Terminal {
  private phase = '';
  private progress?: { done: number; total: number };
  /** When the trials began, and how many results needed none. */
  private start?: { at: number; done: number };
  private readonly ticker?: NodeJS.Timeout;

  constructor(
    private readonly screen: Screen,
    private readonly verbose = false,
  ) {
    if (screen.isLive) this.ticker = setInterval(() => this.showStatus(), 1000).unref();
  }

  readonly onEvent = (event: RunEvent): void => {
    if (event.type === 'note') this.screen.write(this.screen.paint.dim(visible(event.text)));
    if (event.type === 'result') this.result(event.result);
    if (event.type === 'phase') [this.phase, this.progress, this.start] = [event.text, undefined, undefined];
    if (event.type === 'phase' && this.verbose) this.screen.write(this.screen.paint.dim(`${oneLine(event.text)}…`));
    if (event.type === 'progress') {
      this.progress = event;
      this.start ??= { at: Date.now(), done: event.done };
    }
    this.showStatus();
  };

  finish(report: Report): void {
    const { screen } = this;
    const { bold, dim, green, red } = screen.paint;
    clearInterval(this.ticker);
    screen.show('');
    for (const grid of gridsOf(report.results)) this.grid(grid);
    const findings = findingsOf(report).filter((finding) => finding.result ?? report.error === null);
    const shown = this.verbose ? findings : findings.slice(0, MOST_DETAILED);
    for (const finding of shown) this.finding(finding);
    if (shown.length < findings.length) {
      screen.say('', `${count(findings.length - shown.length, 'more finding')}: see them with --verbose.`);
    }
    if (report.results.length + report.gates.length === 0 || (report.error !== null && report.results.length === 0)) {
      return;
    }

    const tools = toolsOf(report);
    const footnotes = [...caveatsOf(report), ...(tools.length > 0 ? [`With ${tools.join(', ')}.`] : [])];
    const tree = report.tree.unchanged ? 'tree unchanged, ' : '';
    screen.write(
      '',
      ...footnotes.map((line) => dim(oneLine(line))),
      `${bold((report.ok ? green : red)(headlineOf(report)))}: ${totalsOf(report)} ${dim(`(${tree}${duration(report.durationMs)})`)}`,
    );
  }

  private showStatus(): void {
    if (!this.screen.isLive) return;
    if (!this.progress || !this.start) return this.screen.show(this.phase && `${this.phase}…`);
    const { done, total } = this.progress;
    const timed = done - this.start.done;
    const left =
      timed > 0 && done < total
        ? `, about ${duration(((Date.now() - this.start.at) / timed) * (total - done))} left`
        : '';
    this.screen.show(`${done} of ${total}${left}`);
  }

  private colourOf(result: Result) {
    const { green, red, yellow } = this.screen.paint;
    return { good: green, warn: yellow, bad: result.advisory ? yellow : red }[toneOf(result)];
  }

  private result(result: Result): void {
    const { screen } = this;
    const { ok, verdict, files } = result;
    const lane = gateAndColumn(result);
    const stale = result.consumer && verdict === 'survived' && !ok ? [reasonOf(result)] : [];
    const remarks = [...stale, ...remarksOf(result)].join('; ');
    const details = [listed(files, 3), lane && `[${lane}]`, remarks && `(${remarks})`].filter(Boolean).join(' ');
    const head = this.colourOf(result)(`${SIGNS[toneOf(result)]} ${verdict.padEnd(VERDICT_WIDTH)}`);
    screen.write(`${head} ${oneLine(nameOf(result))}  ${screen.paint.dim(oneLine(details))}`.trimEnd());
    if (this.verbose && ok && result.diff) screen.write(...this.evidence(result));
  }

  private evidence({ diff, output }: Result): string[] {
    const lines = this.screen.diff(diff, '    ');
    const cut = this.verbose || lines.length <= MOST_DIFF_LINES ? lines : [...lines.slice(0, MOST_DIFF_LINES), '    …'];
    return [...cut, ...(output ? this.screen.quoted(output, '    ') : [])];
  }

  private finding({ kind, subject, reason, hint, place, advisory, result }: Finding): void {
    const { bold, dim, red, yellow } = this.screen.paint;
    const field = (name: string, value: string | undefined) =>
      value ? [`  ${dim(`${name}:`)} ${oneLine(value)}`] : [];
    this.screen.write(
      '',
      `${(advisory ? yellow : red)(bold(advisory ? `${kind} (advisory)` : kind))}  ${bold(oneLine(subject))}`,
      `  ${oneLine(reason)}`,
      ...field(result ? 'row' : 'gate', place && showPlace(place) + (result ? ` (${result.id})` : '')),
      ...field('why', result?.why),
      ...(result ? this.evidence(result) : []),
      ...field('hint', hint),
      ...field('log', result?.log),
    );
  }

  private grid({ title, columns, rows }: Grid): void {
    const { bold } = this.screen.paint;
    const table = [[title, ...columns], ...rows.map(({ name, cells }) => [name, ...cells.map(cellOf)])].map((line) =>
      line.map(oneLine),
    );
    const widths = table[0]!.map((_, column) => table.reduce((most, line) => Math.max(most, line[column]!.length), 0));
    const lines = table.map((line, row) =>
      line.map((text, column) => {
        const result = rows[row - 1]?.cells[column - 1];
        const padded = column === columns.length ? text : text.padEnd(widths[column]!);
        return row === 0 ? bold(padded) : result ? this.colourOf(result)(padded) : padded;
      }),
    );
    this.screen.write('', lines.map((line) => line.join('  ')).join('\n'));
  }
}
