import { EXIT } from '../../base/errors.js';
import { showPlace } from '../../base/paths.js';
import { count } from '../../base/words.js';
import type { Finding } from '../../results/findings.js';
import type { Report, Result, RunEvent } from '../../results/report.js';
import { toolsOf } from '../about.js';
import type { Screen } from '../screen.js';
import { Status } from '../status.js';
import { duration, oneLine, visible } from '../text.js';
import { cellOf, type Grid, gridsOf } from './grid.js';
import { type Fault, faultsOf } from './groups.js';
import { resultLine, ResultLines, tinted, VERDICT_WIDTH } from './result-lines.js';
import { caveatsOf, headlineOf, totalsOf } from './summary.js';

const MOST_DETAILED = 30;
const MOST_EXAMPLES = 3;
const MOST_DIFF_LINES = 24;

/** The report that people watch: the results as they come, a line for each check at fault, and then each in full. */
export class Terminal {
  private phase = '';
  private progress?: { done: number; total: number };
  /** When the trials began, and how many results needed none. */
  private start?: { at: number; done: number };
  private readonly status?: Status;
  private readonly lines: ResultLines;

  constructor(
    private readonly screen: Screen,
    private readonly verbose = false,
  ) {
    this.lines = new ResultLines(screen);
    if (screen.isLive) this.status = new Status(screen, 'live', () => this.describeProgress());
  }

  readonly onEvent = (event: RunEvent): void => {
    if (event.type === 'result') return this.result(event.result);
    if (event.type === 'note') this.screen.write(this.screen.paint.dim(visible(event.text)));
    if (event.type === 'phase') [this.phase, this.progress, this.start] = [event.text, undefined, undefined];
    if (event.type === 'phase' && this.verbose) this.screen.write(this.screen.paint.dim(`${oneLine(event.text)}…`));
    if (event.type === 'progress') {
      this.progress = event;
      this.start ??= { at: Date.now(), done: event.done };
    }
    this.status?.refresh();
  };

  finish(report: Report): void {
    const { screen } = this;
    const { bold, dim } = screen.paint;
    this.status?.stop();
    this.lines.endRow();
    for (const grid of gridsOf(report.results)) this.grid(grid);
    // After an error, what the baselines told of the checks may be half the story.
    const wasMeasured = report.error === null || (report.exitCode === EXIT.treeChanged && report.gates.length > 0);
    const faults = faultsOf(report).filter(({ findings }) => wasMeasured || findings[0]!.result);
    this.faults(faults);
    if (report.results.length + faults.length === 0 && (report.gates.length === 0 || report.error !== null)) return;

    const tools = toolsOf(report);
    const footnotes = [...caveatsOf(report), ...(tools.length > 0 ? [`With ${tools.join(', ')}.`] : [])];
    const headline = bold(screen.tint(report.ok ? 'good' : 'bad', headlineOf(report)));
    const tree = report.tree.unchanged ? 'tree unchanged, ' : '';
    screen.write(
      '',
      ...footnotes.map((line) => dim(oneLine(line))),
      `${headline}: ${totalsOf(report)} ${dim(`(${tree}${duration(report.durationMs)})`)}`,
    );
  }

  private describeProgress(): string {
    if (!this.progress || !this.start) return this.phase && `${this.phase}…`;
    const { done, total } = this.progress;
    const timed = done - this.start.done;
    const left =
      timed > 0 && done < total
        ? `, about ${duration(((Date.now() - this.start.at) / timed) * (total - done))} left`
        : '';
    return `${done} of ${total}${left}`;
  }

  private result(result: Result): void {
    if (!this.verbose) return this.lines.add(result);
    this.screen.write(resultLine(this.screen, [result]), ...(result.ok && result.diff ? this.evidence(result) : []));
  }

  private evidence({ diff, output }: Result): string[] {
    const lines = this.screen.diff(diff, '    ');
    const cut = this.verbose || lines.length <= MOST_DIFF_LINES ? lines : [...lines.slice(0, MOST_DIFF_LINES), '    …'];
    return [...cut, ...(output ? this.screen.quoted(output, '    ') : [])];
  }

  private kindOf({ kind, advisory }: Fault | Finding, width = 0): string {
    const text = (advisory ? `${kind} (advisory)` : kind).padEnd(width);
    return this.screen.tint(advisory ? 'warn' : 'bad', this.screen.paint.bold(text));
  }

  private faults(faults: Fault[]): void {
    const { screen, verbose } = this;
    const { bold, dim } = screen.paint;
    if (faults.length > 1) {
      const line = (fault: Fault) =>
        `  ${this.kindOf(fault, VERDICT_WIDTH)} ${oneLine(fault.title)}  ${dim(oneLine(fault.extent))}`.trimEnd();
      screen.write('', bold(`${count(faults.length, 'check')} at fault`), faults.map(line).join('\n'));
    }
    let shown = 0;
    for (const fault of verbose ? faults : faults.slice(0, MOST_DETAILED)) {
      const examples = verbose ? fault.findings : fault.examples.slice(0, MOST_EXAMPLES);
      const isWhole = examples.length === fault.findings.length;
      if (!isWhole) {
        const head = `${this.kindOf(fault)}  ${bold(oneLine(fault.title))}  ${count(fault.findings.length, 'finding')}`;
        screen.write('', head, ...screen.folders(fault.files));
      }
      for (const finding of examples) {
        const head = isWhole
          ? `\n${this.kindOf(finding)}  ${bold(oneLine(finding.subject))}`
          : `  ${dim('such as:')} ${this.kindOf(finding)}  ${oneLine(finding.subject)}`;
        screen.write(head, ...this.details(finding));
      }
      shown += examples.length;
    }
    const rest = faults.flatMap(({ findings }) => findings).length - shown;
    if (rest > 0) screen.say('', `--verbose shows ${count(rest, 'more finding')} in full.`);
  }

  private details({ reason, hint, place, result }: Finding): string[] {
    const { screen } = this;
    return [
      `  ${oneLine(reason)}`,
      ...screen.field(result ? 'row' : 'gate', place && showPlace(place) + (result ? ` (${result.id})` : '')),
      ...screen.field('why', result?.why),
      ...(result ? this.evidence(result) : []),
      ...screen.field('hint', hint),
      ...screen.field('log', result?.log),
    ];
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
        return row === 0 ? bold(padded) : result ? tinted(this.screen, result, padded) : padded;
      }),
    );
    this.screen.write('', lines.map((line) => line.join('  ')).join('\n'));
  }
}
