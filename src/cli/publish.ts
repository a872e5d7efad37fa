import fs from 'node:fs';
import path from 'node:path';
import { EXIT, messageOf, UsageError } from '../base/errors.js';
import { type Location, lstat, resolveLinks } from '../base/paths.js';
import { isOwnReport, REPORT_KINDS } from '../base/report-file.js';
import type { AnyReport } from '../report/about.js';
import { Progress } from '../report/audit/progress.js';
import { print } from '../report/ci.js';
import { type Formats, render, type ReportKind } from '../report/formats.js';
import { toWorkflowCommands } from '../report/github.js';
import { Terminal } from '../report/run/terminal.js';
import { Status } from '../report/status.js';
import { oneLine, toJson, visible } from '../report/text.js';
import type { AuditReport } from '../results/audit.js';
import type { CiReport } from '../results/ci.js';
import type { CompareReport } from '../results/compare.js';
import type { Report, RunEvent } from '../results/report.js';
import type { Context } from './context.js';

/** Before the run, so that an hour is not spent on a report that cannot be written. */
function checkDestination(file: string): void {
  if (!REPORT_KINDS.some((kind) => kind === path.extname(file))) {
    throw new UsageError(`--report ${file}: the name must end in ${REPORT_KINDS.join(', ')}.`);
  }
  const real = resolveLinks(path.resolve(file));
  const stats = lstat(real);
  if (stats?.isDirectory()) throw new UsageError(`--report ${file}: that is a folder.`);
  if (stats?.size && !isOwnReport(real)) {
    throw new UsageError(
      `--report ${file}: that file exists and is not a report of gate-mutate. Name another, or remove it.`,
    );
  }
}

function checkDestinations({ flags }: Context): void {
  for (const file of flags.report ?? []) checkDestination(file);
}

/** Writes the files of `--report` and the step summary, and tells of those that could not be written. */
function writeFiles<R extends AnyReport>({ flags }: Context, report: R, formats: Formats<R>): string[] {
  const summary = process.env.GITHUB_ACTIONS === 'true' && process.env.GITHUB_STEP_SUMMARY;
  const files = (flags.report ?? []).map((file) => ({ file, kind: path.extname(file), flag: 'w' }));
  if (summary) files.push({ file: summary, kind: '.md', flag: 'a' });
  return files.flatMap(({ file, kind, flag }) => {
    const text = render(report, kind as ReportKind, formats);
    try {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, text, { flag });
      return [];
    } catch (error) {
      return `The report ${file} could not be written: ${messageOf(error)}`;
    }
  });
}

/** Sends a report to all that the flags and the environment ask for, and gives the exit code. */
function publish<R extends AnyReport>(context: Context, report: R, formats: Formats<R>, show: () => void): number {
  const { flags, err } = context;
  const unwritten = writeFiles(context, report, formats);
  const exitCode = unwritten.length > 0 && report.exitCode <= EXIT.finding ? EXIT.usage : report.exitCode;
  const error = [report.error, ...unwritten].filter(Boolean).join('\n') || null;
  if (flags.json) process.stdout.write(toJson({ ...report, ok: exitCode === EXIT.ok, exitCode, error }));
  else show();
  if (error !== null) err.say(error);
  if (process.env.GITHUB_ACTIONS === 'true') {
    (flags.json ? process.stderr : process.stdout).write(toWorkflowCommands(report, formats.annotationsOf(report)));
  }
  return exitCode;
}

/** Shows a run's events as they come, and then publishes its report. */
class RunPublisher {
  private readonly terminal?: Terminal;

  constructor(private readonly context: Context) {
    checkDestinations(context);
    if (!context.flags.json) this.terminal = new Terminal(context.out, context.flags.verbose);
  }

  readonly onEvent = (event: RunEvent): void => {
    if (this.terminal) this.terminal.onEvent(event);
    else if (event.type === 'note') this.context.err.say(event.text);
  };

  /** Gives the exit code. */
  async finish(report: Report): Promise<number> {
    const formats = await import('../report/run/formats.js');
    return publish(this.context, report, formats, () => this.terminal?.finish(report));
  }
}

/** Shows an audit's notes and progress as they come, and then publishes its report. */
export class AuditPublisher {
  private readonly progress = new Progress();
  private readonly status: Status;

  constructor(private readonly context: Context) {
    checkDestinations(context);
    // A live line must share its stream with the notes, or they would write over it.
    const isLive = this.notes.isLive;
    this.status = new Status(isLive ? this.notes : context.err, isLive ? 'live' : 'log', () =>
      oneLine(this.progress.describe()),
    );
  }

  private get notes() {
    return this.context.flags.json ? this.context.err : this.context.out;
  }

  readonly onEvent = (event: RunEvent): void => {
    if (event.type === 'note') return this.notes.write(this.notes.paint.dim(visible(event.text)));
    this.progress.take(event);
    // A log waits for figures to go with the phase.
    if (this.notes.isLive || event.type === 'progress') this.status.refresh();
  };

  /** Gives the exit code. */
  async finish(report: AuditReport): Promise<number> {
    const { out, flags } = this.context;
    this.status.stop();
    const formats = await import('../report/audit/formats.js');
    return publish(this.context, report, formats, () => formats.showAudit(out, report, flags.verbose));
  }
}

interface Reports {
  run: Report;
  audit: AuditReport;
  ci: CiReport;
  compare: CompareReport;
}

export interface Publisher<R> {
  onEvent: (event: RunEvent) => void;
  /** Gives the exit code. `location` is for a report that does not say where its project is. */
  finish(report: R, location?: Location): Promise<number>;
}

/** Call it before the work starts, as it refuses a `--report` that cannot be written. */
export function publisherFor<C extends keyof Reports>(command: C, context: Context): Publisher<Reports[C]> {
  if (command === 'run') return new RunPublisher(context) as Publisher<Reports[C]>;
  if (command === 'audit') return new AuditPublisher(context) as Publisher<Reports[C]>;
  return {
    onEvent: () => {},
    async finish(report) {
      if (context.flags.json) process.stdout.write(toJson(report));
      else print({ gates: [], ...report } as CiReport, context.out);
      if (report.error) context.err.say(report.error);
      return report.exitCode;
    },
  };
}
