import type { Ending } from '../process/runner.js';
import type { Gate } from '../table/model.js';
import { Checks } from './checks.js';
import { type Check, type Format, NoReport, type Status, Unreadable } from './format.js';
import type { Output } from './output.js';

/** The files that a trial broke, which a gate may well quote. */
export interface Broken {
  paths: string[];
  texts(): { before: string; after: string }[];
}

/** What one run of a gate left behind. */
export interface GateOutput {
  ending: Ending;
  /** Both streams. */
  output: Output;
  stdout?: Output;
  /** The gate's `reportFile`, if this trial wrote it. */
  report?: Output;
  broken: Broken;
}

export interface Observation extends GateOutput {
  checks: Checks;
  /** Why the format found no evidence. `absent` tells no report from a broken one. */
  unreadable?: { why: string; absent: boolean };
}

/** How a gate's trials are read. */
export interface Reader {
  gate: Gate;
  format: Format;
  /** The labels of all its rows, selected or not. */
  labels: ReadonlySet<string>;
}

function* byPatterns({ patterns }: Gate, output: Output): Generator<Check> {
  const given = Object.entries(patterns).filter(([, pattern]) => pattern) as [Status, RegExp][];
  for (const line of given.length > 0 ? output.lines() : []) {
    for (const [status, pattern] of given) {
      const name = pattern.exec(line)?.slice(1).find(Boolean);
      if (name === undefined) continue;
      yield { name, status, line };
      break;
    }
  }
}

export function readObservation({ gate, format, labels }: Reader, observed: GateOutput): Observation {
  const { ending, output, stdout, report } = observed;
  let checks = new Checks(labels);
  let unreadable: Observation['unreadable'];
  if (gate.format === 'exit') {
    checks.add({
      name: gate.name,
      status: ending.exitCode === 0 ? 'passed' : 'failed',
      line: `exit ${ending.exitCode}`,
    });
  }
  if (gate.reportFile && !report) {
    return { ...observed, checks, unreadable: { why: `this trial did not write ${gate.reportFile}`, absent: true } };
  }
  for (const source of report ? [report] : stdout ? [stdout, output] : [output]) {
    try {
      for (const check of format.read({ output: source, isLabel: (name) => labels.has(name) })) {
        if (!gate.patterns[check.status]) checks.add(check);
      }
      unreadable = undefined;
      break;
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      const why = `${gate.reportFile ?? 'the output'} cannot be read as ${gate.format}: ${error.message}`;
      [checks, unreadable] = [new Checks(labels), { why, absent: error instanceof NoReport }];
      if (!unreadable.absent) break;
    }
  }
  for (const check of byPatterns(gate, report ?? output)) checks.add(check);
  return { ...observed, checks, unreadable: gate.patterns.failed ? undefined : unreadable };
}

/** A shell reports a child that died of SIGILL, ABRT, BUS, FPE, KILL, SEGV or TERM with one of these. */
const DEATH_CODES = [132, 134, 135, 136, 137, 139, 143];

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
