import fs from 'node:fs';
import path from 'node:path';
import { EXIT, messageOf, UsageError } from '../base/errors.js';
import { isInside, lstat, resolveLinks } from '../base/paths.js';
import { isOwnReport, REPORT_KINDS } from '../base/report-file.js';
import { findRepoRoot } from '../git/repository.js';
import { Terminal } from '../report/terminal.js';
import { toJson } from '../report/text.js';
import type { Report, RunEvent } from '../results/report.js';
import type { Context } from './context.js';

const RENDERERS: Record<string, () => Promise<(report: Report) => string>> = {
  '.json': async () => toJson,
  '.xml': async () => (await import('../report/junit.js')).toJunit,
  '.md': async () => (await import('../report/markdown.js')).toMarkdown,
  '.html': async () => (await import('../report/html.js')).toHtml,
} satisfies Record<(typeof REPORT_KINDS)[number], unknown>;

/** Before the run, so that an hour is not spent on a report that cannot be written. */
function checkDestination(file: string, projectRoot: string): void {
  if (!RENDERERS[path.extname(file)]) {
    throw new UsageError(`--report ${file}: the name must end in ${REPORT_KINDS.join(', ')}.`);
  }
  const real = resolveLinks(path.resolve(file));
  const stats = lstat(real);
  if (stats?.isDirectory()) throw new UsageError(`--report ${file}: that is a folder.`);
  const inProject =
    findRepoRoot(path.dirname(real)) !== undefined || isInside(resolveLinks(path.resolve(projectRoot)), real);
  if (stats?.size && inProject && !isOwnReport(real)) {
    throw new UsageError(
      `--report ${file}: that file exists and is not a report of gate-mutate. Name another, or remove it.`,
    );
  }
}

/** Sends a run's events and its report to all that the flags and the environment ask for. */
export class Publisher {
  private readonly terminal?: Terminal;

  constructor(private readonly context: Context) {
    const { flags, out } = context;
    for (const file of flags.report ?? []) checkDestination(file, flags.C ?? '.');
    if (!flags.json) this.terminal = new Terminal(out, flags.verbose);
  }

  readonly onEvent = (event: RunEvent): void => {
    if (this.terminal) this.terminal.onEvent(event);
    else if (event.type === 'note') this.context.err.say(event.text);
  };

  /** Gives the exit code. */
  async finish(measured: Report): Promise<number> {
    const { flags, err } = this.context;
    const unwritten = await this.writeFiles(measured);
    const exitCode = unwritten.length > 0 && measured.exitCode <= EXIT.finding ? EXIT.usage : measured.exitCode;
    const error = [measured.error, ...unwritten].filter(Boolean).join('\n') || null;
    this.terminal?.finish(measured);
    if (flags.json) process.stdout.write(toJson({ ...measured, ok: exitCode === EXIT.ok, exitCode, error }));
    if (error !== null) err.say(error);
    if (process.env.GITHUB_ACTIONS === 'true') {
      const { toAnnotations } = await import('../report/github.js');
      (flags.json ? process.stderr : process.stdout).write(toAnnotations(measured));
    }
    return exitCode;
  }

  private async writeFiles(report: Report): Promise<string[]> {
    const summary = process.env.GITHUB_ACTIONS === 'true' && process.env.GITHUB_STEP_SUMMARY;
    const files = (this.context.flags.report ?? []).map((file) => ({ file, kind: path.extname(file), flag: 'w' }));
    const unwritten: string[] = [];
    for (const { file, kind, flag } of summary ? [...files, { file: summary, kind: '.md', flag: 'a' }] : files) {
      const text = (await RENDERERS[kind]!())(report);
      try {
        fs.mkdirSync(path.dirname(file), { recursive: true });
        fs.writeFileSync(file, text, { flag });
      } catch (error) {
        unwritten.push(`The report ${file} could not be written: ${messageOf(error)}`);
      }
    }
    return unwritten;
  }
}
