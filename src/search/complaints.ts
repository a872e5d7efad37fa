// What a gate complained of in a trial, also where no format knows its output.
import path from 'node:path';
import { asList, groupBy } from '../base/collections.js';
import { ancestors } from '../base/paths.js';
import { cutShort } from '../output/observation.js';
import { detach } from '../output/output.js';
import type { Trial } from '../strategies/strategy.js';
import type { Baseline } from '../verdict/baseline.js';
import { reportedChecks } from '../verdict/coverage.js';
import { distinctText, failedChecks } from '../verdict/suspects.js';
import { checkSites, type Guard, type Site, siteOf } from './source/guard.js';
import { hasHole, piecesOf } from './source/literal.js';
import { FAILING_LEAD, fit } from './source/messages.js';

const MOST_LINES = 5000;
/** What a shell or a tool says when the gate stumbles, and no check has spoken. */
const BROKE_DOWN = /No such file|Permission denied|not found$|parse error|[Ss]yntax error/;
const STACK = /^\s+at .*:\d+:\d+\)?$|^Traceback /;

/** A check, by its label or its words, or one place where a check complains. */
export type Target = string | Site;

export interface Complaint {
  /** The lines that say it, the first of them first. */
  lines: string[];
  /** The lines around those, where a script shows what it found. */
  near: string;
  /** The name that the gate's format reads in it. */
  label?: string;
  site?: Site;
  /** Where `site` is an item of a list, the complaint that prints it, as in `fail(`it has ${item}`)`. */
  outer?: Site;
  targets: Target[];
}

export interface Reaction {
  complaints: Complaint[];
  isRed: boolean;
  /** It failed, and printed nothing that it does not print when it passes. */
  isSilent: boolean;
  /** The gate may have stopped before its other checks. */
  crashed: boolean;
}

/** Counts and times differ between runs that say the same. */
const shapeOf = (line: string): string => line.trim().replace(/\d+/g, '0');

export function linesIn({ output, secrets }: Pick<Trial, 'output' | 'secrets'>): string[] {
  const lines: string[] = [];
  for (const line of output.lines()) {
    if (line.trim() && lines.push(detach(secrets?.mask(line) ?? line)) === MOST_LINES) break;
  }
  return lines;
}

/** A check's name and the one message beside it are one complaint, as when make names the target of an `echo`. */
function merged(complaints: Complaint[]): Complaint[] {
  const [named, detail] = [complaints.find(({ label }) => label), complaints.find(({ label, site }) => !label && site)];
  if (!named || !detail || complaints.length > 2) return complaints;
  const own = named.targets.filter((one) => typeof one === 'string' || one.role !== 'target');
  const [lines, near] = [[...named.lines, ...detail.lines], `${named.near}\n${detail.near}`];
  return [{ ...named, lines, near, site: detail.site, targets: [...own, ...detail.targets] }];
}

export class Listener {
  /** The checks that the gate lists when it passes. */
  readonly listed: string[];
  /** The lines of success that are about one item of a check, as in `✓ docs/a.md` and `✓ the flag --fast is documented`. */
  readonly items: Set<string>;
  private readonly paths: Set<string>;
  private readonly usual: Set<string>;
  private readonly source: Set<string>;
  private readonly checks: Set<Site>;

  constructor(
    private readonly guard: Guard,
    private readonly baseline: Baseline,
    files: string[],
  ) {
    this.paths = new Set(files.flatMap((file) => [...ancestors(file)].flatMap((one) => [one, path.basename(one)])));
    const reported = baseline.reader.gate.format === 'exit' ? [] : reportedChecks(baseline);
    const filledIn = reported.filter((label) => !this.isWritten(label));
    const repeated = guard.clues
      .filter(({ text }) => hasHole(text) && /\p{L} +\p{L}|\p{L}{8}/u.test(piecesOf(text).join('\n')))
      .map(({ text }) => filledIn.filter((label) => fit({ pieces: piecesOf(text).map((one) => one.trim()) }, label)))
      .filter((labels) => labels.length > 1);
    this.items = new Set([...reported.filter((label) => this.isOfFile(label)), ...repeated.flat()]);
    this.listed = reported.filter((label) => !this.items.has(label));
    this.usual = new Set(linesIn(baseline.trial).map(shapeOf));
    this.source = new Set(guard.scripts.flatMap(({ text }) => text.split('\n').map((line) => line.trim())));
    this.checks = new Set(checkSites(guard));
  }

  /** Whether a label is the same whatever is broken. One that is a file's name or holds a count is not. */
  isLasting(label: string): boolean {
    const { baseline } = this;
    if (baseline.reader.labels.has(label)) return true;
    if (baseline.checkOf(label) && !this.items.has(label) && !this.isOfFile(label)) return true;
    return this.isWritten(label) && !(/[./]/.test(label) && this.paths.has(label));
  }

  private isWritten(words: string): boolean {
    return this.guard.scripts.some(({ text }) => text.includes(words));
  }

  /** Whether a label names a file or a folder that the gate came across, and that no script spells out. */
  private isOfFile(label: string): boolean {
    return label
      .split(/[\s:]+/)
      .some((word) => this.paths.has(word.replace(/^\.\/|\/$/g, '')) && !this.isWritten(word));
  }

  /** Words that no script has may be from a file that git ignores, and then they must not reach the table. */
  private mayBeSaved(words: string, { secrets }: Trial): boolean {
    return !words.match(/[\p{L}\d_]{4,}/gu)?.some((word) => !this.isWritten(word) && secrets?.haveWord(word));
  }

  /** `planted` are the texts that the trial added. A gate that shows them does not thereby say them. */
  hear(trial: Trial, planted: string[]): Reaction {
    const { baseline } = this;
    const isRed = baseline.isRed(trial, false);
    const lines = linesIn(trial);
    const threw =
      trial.exception !== undefined ||
      (isRed && lines.some((line) => STACK.test(line) && !this.usual.has(shapeOf(line))));
    const named = baseline.reader.gate.format === 'exit' ? [] : failedChecks(baseline, trial);
    // An exception is read as a tool's complaint too, and is no check.
    const ofTools = named.filter(({ check }) => check.kind === 'test' || (check.kind === 'rule' && !threw));
    const marks = named.filter(
      ({ check, label }) => check.listed || check.kind === 'mark' || baseline.reader.labels.has(label),
    );
    const labelAt = new Map([...marks, ...ofTools].map(({ check, label }) => [check.text.trim(), label]));
    const passing = new Set(trial.checks.where(({ status }) => status === 'passed').map(({ text }) => text.trim()));

    const heard = lines.flatMap((line, index): Complaint[] => {
      const label = labelAt.get(line.trim());
      if (!label && (this.usual.has(shapeOf(line)) || this.source.has(line.trim()) || passing.has(line.trim()))) {
        return [];
      }
      const target = this.guard.sites.find(({ role, pieces }) => role === 'target' && pieces[0] === label);
      const isEcho = (site: Site) =>
        !FAILING_LEAD.test(line) && planted.some((text) => text !== label && line.includes(text) && fit(site, text));
      const site = target ?? siteOf(this.guard, line, isEcho);
      const outer = site?.role === 'listed' ? siteOf(this.guard, line, (one) => !this.checks.has(one)) : undefined;
      const isLasting = label !== undefined && (ofTools.some((one) => one.label === label) || this.isLasting(label));
      const rest = label && !isLasting && !site && !this.paths.has(label) ? label : '';
      const words = [rest.replace(/\S*[\d./]\S*/g, '').trim()].filter((one) => one && this.mayBeSaved(one, trial));
      const targets = [...(isLasting ? [label] : words), ...asList(outer), ...asList(site)];
      const near = lines.slice(Math.max(0, index - 2), index + 3).join('\n');
      return targets.length > 0 ? [{ lines: [line], near, label, site, outer, targets }] : [];
    });
    // A report, or a tool that spreads a failure over several lines, names a check on no line of the log.
    const apart = [...marks, ...ofTools].filter(
      ({ label, check }) =>
        !lines.some((line) => line.trim() === check.text.trim()) && !heard.some((one) => one.label === label),
    );
    heard.push(
      ...apart.map(({ label, check }) => ({
        lines: [check.text],
        near: check.place?.file ?? '',
        label,
        targets: [label],
      })),
    );

    const isSure = ({ label, site, outer, lines: [line = ''] }: Complaint) =>
      !site ||
      outer !== undefined ||
      (site.role !== 'summary' && (label !== undefined || this.checks.has(site) || FAILING_LEAD.test(line)));
    const ranks = [heard.filter(isSure), heard.filter(({ site }) => site?.role !== 'summary')];
    const telling = (isRed ? ranks : ranks.slice(0, 1)).find((rank) => rank.length > 0) ?? [];
    // A script may end by throwing the list of all that it has found.
    const throwsSummary = siteOf(this.guard, trial.exception ?? '')?.role === 'summary';
    const crashed =
      cutShort(trial) !== undefined ||
      (threw && !throwsSummary) ||
      (telling.length === 0 && lines.some((line) => BROKE_DOWN.test(line)));
    // A bare `grep` says nothing but the line that it found.
    const echo = () =>
      planted.find((text) => lines.some((line) => line.endsWith(text) && !this.usual.has(shapeOf(line))));
    const words =
      isRed && !crashed && telling.length === 0 ? (echo()?.trim() ?? distinctText(baseline, trial)) : undefined;
    if (words && this.mayBeSaved(words, trial)) {
      telling.push({ lines: lines.filter((line) => line.includes(words)), near: lines.join('\n'), targets: [words] });
    }
    const alike = groupBy(telling, ({ targets }) =>
      targets.map((one) => (typeof one === 'string' ? one : this.guard.sites.indexOf(one))).join('\n'),
    );
    const complaints = [...alike.values()].map((all) => ({
      ...{ ...all[0]!, lines: all.flatMap((one) => one.lines).slice(0, 200) },
      near: all
        .slice(0, 50)
        .map(({ near }) => near)
        .join('\n'),
    }));
    const isSilent = isRed && !cutShort(trial) && lines.every((line) => this.usual.has(shapeOf(line)));
    return { complaints: merged(complaints), isRed, isSilent, crashed: crashed || (isRed && complaints.length === 0) };
  }
}

/** Whether one check failed: with its name, or its words, or both. */
export function isAlone({ complaints }: Reaction): boolean {
  const named = complaints.filter(({ label }) => label !== undefined);
  return new Set(named.map(({ targets }) => targets[0])).size <= 1 && complaints.length - named.length <= 1;
}
