import type { Secrets } from '../base/secrets.js';
import { DEATH_CODES } from '../base/signals.js';
import type { Ending } from '../process/runner.js';
import type { Gate } from '../table/model.js';
import { Checks, normaliseNames } from './checks.js';
import { type Diagnostic, isComplaint, type Mark, placeAt } from './diagnostic.js';
import { type FormatInput, type Names, NoReport, Unreadable } from './format.js';
import type { LoadedFormat } from './formats/index.js';
import { text, unreadLines } from './formats/text.js';
import { labelIn } from './messages.js';
import { fileIn, namesOf } from './names.js';
import { detach, type Output } from './output.js';
import type { Line } from './prefixes.js';
import { spellingsOf, uncaughtException, withoutSource } from './quoted-source.js';
import { type Broken, quoteTest } from './quotes.js';
import { saysNotRun } from './scripts/wording.js';
import { scriptsOf, type Sources } from './sources.js';

export type { Broken };

/** What one run of a gate left behind. */
export interface GateOutput {
  /** The output is not masked, so what is taken from it for a table must be checked against these. */
  secrets?: Secrets;
  ending: Ending;
  /** Both streams. */
  output: Output;
  stdout?: Output;
  /** The gate's `reportFile`, if this trial wrote it. */
  report?: Output;
  broken: Broken;
  /** The files that the gate ran on. */
  source?: Sources;
}

/** Its functions read the output again, so they work only until the trial is discarded. */
export interface Observation extends GateOutput, Pick<Names, 'isBroken'> {
  checks: Checks;
  /** Why the format found no evidence. `absent` tells no report from a broken one. */
  unreadable?: { why: string; absent: boolean };
  /** Every diagnostic. Where the format names only the gate's own checks, what their tools print is among them. */
  diagnostics(): Iterable<Diagnostic>;
  /** The lines of both streams, apart from the prefixes of task runners. */
  lines(): Iterable<Line>;
  /** Whether a task runner adds such a line around any command that it runs. */
  isWrapperLine(line: string): boolean;
  /** The name of another format that the output seems to be in. */
  likelyFormat(): string | undefined;
  /** The lines of both streams that no reader of text knows. */
  unreadLines(): Iterable<string>;
  /** Whether the output or the report holds a text, outside the source that a stack trace, frame, diff or listing quotes. */
  says(text: string): boolean;
  /** If the gate failed, the first line of an exception that nothing caught, such as `TypeError: x is not a function`. */
  exception?: string;
}

/** How a gate's trials are read. */
export interface Reader {
  gate: Gate;
  format: LoadedFormat;
  /** The labels of all its rows, selected or not. */
  labels: ReadonlySet<string>;
}

function* byPatterns(
  { gate: { patterns }, labels }: Pick<Reader, 'gate' | 'labels'>,
  input: FormatInput,
): Generator<Diagnostic> {
  const given = Object.entries(patterns).filter(([, pattern]) => pattern) as [keyof typeof patterns, RegExp][];
  for (const line of given.length > 0 ? input.output.lines() : []) {
    for (const [status, pattern] of given) {
      const match = pattern.exec(line) ?? pattern.exec(input.tools.prefixes.strip(line));
      const check = match?.groups?.message ? labelIn(match.groups.message, labels) : match?.slice(1).find(Boolean);
      if (check === undefined) continue;
      const file = status === 'failed' ? fileIn(line.replace(check, ' '), input) : undefined;
      const mark: Mark = { check, status, kind: 'mark', text: line, place: placeAt(file), listed: pattern.test(line) };
      const isBlocked = status === 'failed' && saysNotRun(line.slice(line.indexOf(check) + check.length));
      yield isBlocked ? { ...mark, status: 'skipped', skip: 'blocked' } : mark;
      break;
    }
  }
}

export function readObservation({ gate, format, labels }: Reader, observed: GateOutput): Observation {
  const { ending, output, stdout, report, broken, source = () => undefined } = observed;
  const { tools } = format;
  const names = namesOf(labels, broken.paths);
  let checks = new Checks(labels);
  const needsPass = (line: string) => !checks.isFull || names.mayHoldLabel(line);
  const inputOf = (results: Output): FormatInput => ({
    ...names,
    output: results,
    log: output,
    tools,
    source,
    needsPass,
  });
  const isQuote = quoteTest(broken, tools.prefixes);

  /** A quote names no check. A line that gives its place still shows that something is wrong there. */
  function* unquoted(diagnostics: Iterable<Diagnostic>): Generator<Diagnostic> {
    for (const one of diagnostics) {
      if (!isComplaint(one) || !one.check || !isQuote(one)) {
        normaliseNames(one);
        yield one;
      } else if (one.kind === 'rule' && one.place && names.isBroken(one.place.file)) {
        yield { ...one, check: '', aliases: undefined };
      }
    }
  }
  /** A gate's own pattern for a status replaces what the format reads of it. */
  function* unreplaced(diagnostics: Iterable<Diagnostic>): Generator<Diagnostic> {
    for (const one of diagnostics) if (!gate.patterns[one.status === 'warned' ? 'failed' : one.status]) yield one;
  }
  function byFormat(results: Output): Iterable<Diagnostic> {
    const read = unquoted(format.read(inputOf(results)));
    return Object.values(gate.patterns).some(Boolean) ? unreplaced(read) : read;
  }

  let unreadable: Observation['unreadable'];
  let readable: Output | undefined;
  const isMissing = Boolean(gate.reportFile && !report);
  if (isMissing) unreadable = { why: `this trial did not write ${gate.reportFile}`, absent: true };
  for (const results of isMissing ? [] : report ? [report] : stdout ? [stdout, output] : [output]) {
    try {
      for (const diagnostic of byFormat(results)) checks.add(diagnostic);
      [readable, unreadable] = [results, undefined];
      break;
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      const why = `${gate.reportFile ?? 'the output'} cannot be read as ${gate.format}: ${error.message}`;
      [checks, unreadable] = [new Checks(labels), { why, absent: error instanceof NoReport }];
      if (!unreadable.absent) break;
    }
  }
  const patterned = () => (isMissing ? [] : unquoted(byPatterns({ gate, labels }, inputOf(report ?? output))));
  for (const diagnostic of patterned()) checks.add(diagnostic);
  if (gate.format === 'exit') {
    const status = ending.exitCode === 0 ? 'passed' : 'failed';
    checks.add({ check: gate.name, status, kind: 'mark', text: `exit ${ending.exitCode}`, listed: true });
  }

  function* diagnostics(): Generator<Diagnostic> {
    if (readable) yield* byFormat(readable);
    yield* patterned();
    if (format.document || (gate.format === 'text' && !gate.patterns.failed)) return;
    for (const one of unquoted(text.read(inputOf(output)))) {
      if (gate.format === 'exit' || one.kind === 'rule') yield one;
    }
  }
  function says(said: string): boolean {
    const holding = [output, report].filter((one): one is Output => one?.includes(said) === true);
    // To show the offending line of a broken file is a complaint, so such a file is not taken for a script.
    const scripts = holding.length > 0 ? scriptsOf(gate).filter((file) => !names.isBroken(file)) : [];
    const code = scripts.flatMap((file) => spellingsOf(said, source(file) ?? ''));
    return holding.some((one) => withoutSource(() => tools.prefixes.lines(one), code).includes(said));
  }
  const exception = ending.exitCode === 0 ? undefined : uncaughtException(output, () => tools.prefixes.lines(output));
  return {
    ...observed,
    checks,
    unreadable: gate.patterns.failed && !isMissing ? undefined : unreadable,
    isBroken: names.isBroken,
    diagnostics,
    says,
    exception: exception && detach(exception),
    lines: () => tools.prefixes.lines(output),
    isWrapperLine: (line) => tools.isWrapperLine(line),
    // A tool's own format comes first, as its output may hold TAP too.
    likelyFormat: () => Object.entries(format.others).findLast(([, { sign }]) => sign && output.has(sign))?.[0],
    unreadLines: () => unreadLines(inputOf(output)),
  };
}

/** Why a trial that did not run to its end is no evidence. */
export function cutShort({ ending }: GateOutput): { verdict: 'timeout' | 'crashed'; reason: string } | undefined {
  const { how, exitCode, signal, durationMs } = ending;
  if (how === 'timeout') {
    return { verdict: 'timeout', reason: `the gate ran out of time after ${Math.round(durationMs / 100) / 10} s` };
  }
  if (how === 'overflow') {
    return { verdict: 'crashed', reason: 'the gate passed the limit of 256 MB of output; make it quieter' };
  }
  if (how === 'signalled') return { verdict: 'crashed', reason: `the gate died of ${signal}` };
  if (!DEATH_CODES.includes(exitCode!)) return undefined;
  return {
    verdict: 'crashed',
    reason: `the gate exited ${exitCode}, which means that it died of signal ${exitCode! - 128}`,
  };
}
