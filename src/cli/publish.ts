// Sends a command's report to all that the flags and the environment ask for.
import fs from 'node:fs';
import path from 'node:path';
import { EXIT, messageOf, UsageError } from '../base/errors.js';
import { type Location, lstat, resolveLinks } from '../base/paths.js';
import { isOwnReport, REPORT_KINDS } from '../base/report-file.js';
import { describeAudit } from '../report/describe/audit.js';
import { describeCi } from '../report/describe/ci.js';
import { describeCompare } from '../report/describe/compare.js';
import { describeRun } from '../report/describe/run.js';
import { Live } from '../report/live.js';
import type { Page } from '../report/page.js';
import { toJson } from '../report/text.js';
import type { AuditReport } from '../results/audit.js';
import type { CiReport } from '../results/ci.js';
import type { CompareReport } from '../results/compare.js';
import type { Report, RunEvent } from '../results/report.js';
import type { Context } from './context.js';

interface Reports {
  run: Report;
  audit: AuditReport;
  ci: CiReport;
  compare: CompareReport;
}

const DESCRIBERS: { [C in keyof Reports]: (report: Reports[C]) => Page } = {
  run: describeRun,
  audit: describeAudit,
  ci: describeCi,
  compare: describeCompare,
};

const isOnGitHub = (): boolean => process.env.GITHUB_ACTIONS === 'true';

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

/** Writes the files of `--report` and the step summary, and tells of those that could not be written. */
async function writeFiles({ flags }: Context, report: object, page: () => Page): Promise<string[]> {
  const summary = isOnGitHub() && process.env.GITHUB_STEP_SUMMARY;
  const files = (flags.report ?? []).map((file) => ({ file, kind: path.extname(file), flag: 'w' }));
  if (summary) files.push({ file: summary, kind: '.md', flag: 'a' });
  if (files.length === 0) return [];
  const { RENDERERS } = await import('../report/render/files.js');
  return files.flatMap(({ file, kind, flag }) => {
    const text = RENDERERS[kind]?.(page()) ?? toJson(report);
    try {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, text, { flag });
      return [];
    } catch (error) {
      return `The report ${file} could not be written: ${messageOf(error)}`;
    }
  });
}

export interface Publisher<R> {
  onEvent: (event: RunEvent) => void;
  /** Gives the exit code. `location` is for a report that does not say where its project is. */
  finish(report: R, location?: Location): Promise<number>;
}

/** Call it before the work starts, as it refuses a `--report` that cannot be written. */
export function publisherFor<C extends keyof Reports>(command: C, context: Context): Publisher<Reports[C]> {
  const { flags, err } = context;
  for (const file of flags.report ?? []) checkDestination(file);
  const live = new Live(command, context, flags);

  async function finish(report: Reports[C], location?: Location): Promise<number> {
    const root = location && { root: path.relative(location.repoRoot, location.projectRoot) };
    let described: Page | undefined;
    const page = () => (described ??= { ...DESCRIBERS[command](report), ...root });
    // A JSON file is known as our own by its first two keys.
    const ordered = Object.assign({ version: 1, ok: report.ok }, report);
    const unwritten = await writeFiles(context, ordered, page);
    const exitCode = unwritten.length > 0 && report.exitCode <= EXIT.finding ? EXIT.usage : report.exitCode;
    const error = [report.error, ...unwritten].filter(Boolean).join('\n') || null;
    live.finish(page);
    if (flags.json) process.stdout.write(toJson({ ...ordered, ok: exitCode === EXIT.ok, exitCode, error }));
    if (error !== null) err.say(error);
    if (isOnGitHub()) {
      const { toWorkflowCommands } = await import('../report/render/github.js');
      (flags.json ? process.stderr : process.stdout).write(toWorkflowCommands(page()));
    }
    return exitCode;
  }
  return { onEvent: live.onEvent, finish };
}
