import { groupBy, unique } from '../../base/collections.js';
import { showPlace } from '../../base/paths.js';
import { count, grouped } from '../../base/words.js';
import { findingsOf, type RunFinding } from '../../results/findings.js';
import type { Report, Result } from '../../results/report.js';
import { gateAndColumn, titleOf } from '../../results/wording.js';
import { filesInBrief } from '../folders.js';
import type { Block, Entry, Field, FindingEntry, Page, Section, TestCase } from '../page.js';
import { caseOf, entryOf, field, manyFiles, pageOf, type Pass, toolsOf } from './common.js';
import { evidenceOf, filesOf, isKnownGap, linesOf, remarksOf, resultLine, toneOf } from './results.js';
import { gridsOf, tablesOf } from './run-grids.js';

/** A check at fault shows one finding for each row and cause, up to this many. The others are folded. */
const MOST_EXAMPLES = 3;
/** Of a sweep's failures, so many get an entry with their diff. The others are listed. */
const MOST_SWEPT = 50;
const MOST_GATES = 10;

/** For each result, the id of the entry that tells of it. */
type Links = Map<Result, string>;

const rowOf = (result: Result): Block[] => [
  ...field('row', `${showPlace(result.place)} (${result.id})`),
  ...field('why', result.why),
  ...evidenceOf(result),
];

function findingEntry(finding: RunFinding): FindingEntry {
  const { result, gate, column = null, subject } = finding;
  const entry = entryOf(finding, result && rowOf(result));
  const lane = gate === subject && !result ? '' : gateAndColumn({ gate, column });
  return {
    ...entry,
    title: lane ? `${subject} [${lane}]` : subject,
    body: [...entry.body, ...field('log', result?.log, 'path')],
  };
}

/** Whether a result had a trial of its own, or shows something that the rest of its sweep does not. */
const standsOut = ({ evidence, collateral }: Result): boolean => evidence !== 'pooled' || collateral.length > 0;

/** All the findings of one check: the first in full, and the others inside it. */
function checkEntry(findings: RunFinding[], id: string, links: Links): FindingEntry {
  const first = findings[0]!;
  const entry = { ...findingEntry(first), id };
  for (const { result } of findings) if (result) links.set(result, id);
  if (findings.length === 1) return entry;

  const causes = groupBy(findings, ({ id: row, kind, hint }) => JSON.stringify([row, kind, hint]));
  const examples = new Set(Array.from(causes.values(), ([one]) => one).slice(0, MOST_EXAMPLES));
  const others = findings.flatMap((finding, at): Block[] => {
    const { result } = finding;
    if (at === 0 || !result || !(at < MOST_SWEPT || examples.has(finding) || standsOut(result))) return [];
    links.set(result, `${id}-${at}`);
    return [{ type: 'entry', entry: { ...findingEntry(finding), id: `${id}-${at}`, folded: !examples.has(finding) } }];
  });
  const files = unique(findings.flatMap((finding) => finding.files));
  return {
    ...entry,
    kind: unique(findings.map(({ kind }) => kind)).join(', '),
    title: first.gate === 'gate' ? first.subject : `${first.subject} [${first.gate}]`,
    remark: [count(findings.length, 'finding'), filesInBrief(files), first.advisory && 'advisory']
      .filter(Boolean)
      .join('; '),
    body: [...manyFiles(files), ...field('such as', first.result && titleOf(first.result)), ...entry.body, ...others],
  };
}

/** One line for results that pass alike, which opens to the first of them and to those that stand out. */
function passedEntry(results: Result[], id: string, links: Links): Entry {
  const detailsOf = (result: Result) => [...field('', result.reason), ...rowOf(result)];
  const others = results.flatMap((result, at): Block[] => {
    const hasOwn = at > 0 && standsOut(result);
    links.set(result, hasOwn ? `${id}-${at}` : id);
    return hasOwn
      ? [{ type: 'entry', entry: { ...resultLine([result]), id: `${id}-${at}`, body: detailsOf(result) } }]
      : [];
  });
  return { ...resultLine(results), id, body: [...manyFiles(filesOf(results)), ...detailsOf(results[0]!), ...others] };
}

/** Findings that have no result are counted too, so that the numbers add up to the headline's. */
function totalsOf({ totals, results, unselected }: Report, findings: RunFinding[]): string {
  const gaps = results.filter(isKnownGap).length;
  const advisory = results.filter((result) => !result.ok && result.advisory).length;
  const others = groupBy(
    findings.filter(({ result }) => !result),
    ({ kind }) => kind,
  );
  const nouns: Record<string, string> = {
    uncovered: 'uncovered check',
    silent: 'silent check',
    'no rows': 'rowless gate',
  };
  return [
    [
      count(totals.declared, 'result'),
      `${grouped(totals.passed)} passed${gaps > 0 ? ` (${count(gaps, 'known gap')})` : ''}`,
      `${grouped(totals.failed)} failed${advisory > 0 ? ` (${advisory} advisory)` : ''}`,
      `${totals.skipped} skipped`,
    ].join(', '),
    ...Array.from(others, ([kind, { length }]) => (nouns[kind] ? count(length, nouns[kind]) : kind)),
    ...(unselected.length > 0 ? [`${count(unselected.length, 'row')} unselected`] : []),
  ].join('; ');
}

const CAVEATS = {
  full: '"noticed" (full): the check failed, but so did something else that could have turned the gate red.',
  pooled: '"noticed" (pooled): the check failed, but another mutation of that trial may have caused or enabled it.',
  focused: '"noticed" (focused): the check failed when run alone; the whole gate was not run.',
};

function factsOf(report: Report): Field[] {
  const commands = [...new Map(report.gates.map(({ name, run }) => [name, run]))];
  const noticed = new Set(report.results.flatMap(({ verdict, evidence }) => (verdict === 'noticed' ? evidence : [])));
  const tools = toolsOf(report).join(', ');
  return [
    ...commands
      .slice(0, MOST_GATES)
      .flatMap(([name, run]) => field(name === 'gate' ? name : `gate ${name}`, run, 'command')),
    ...field('', commands.length > MOST_GATES && `And ${count(commands.length - MOST_GATES, 'more gate')}.`),
    ...[...noticed].flatMap((evidence) => field('', CAVEATS[evidence])),
    ...field('', tools && `With ${tools}.`),
  ];
}

/** One for each result, in table order, and one for each other finding. */
function casesOf(results: Result[], findings: RunFinding[]): TestCase[] {
  const byResult = new Map(findings.map((finding) => [finding.result, finding]));
  const ofFinding = (finding: RunFinding) => caseOf(findingEntry(finding), finding.gate);
  const ofResult = (result: Result): TestCase => {
    const finding = byResult.get(result);
    // A known gap passes, and should stay in sight.
    const outcome = toneOf(result) === 'warn' ? 'skipped' : 'passed';
    return {
      ...(finding ? ofFinding(finding) : { suite: result.gate, outcome, message: remarksOf([result]) }),
      name: result.label === null ? titleOf(result) : `${result.id}: ${titleOf(result)}`,
      durationMs: result.durationMs,
    };
  };
  return [...results.map(ofResult), ...findings.filter(({ result }) => !result).map(ofFinding)];
}

export function describeRun(report: Report): Page {
  const { results, totals, gates, error } = report;
  const links: Links = new Map();
  const findings = findingsOf(report);
  const byCheck = groupBy(findings, ({ gate, subject, result, kind }) =>
    JSON.stringify([gate, subject, !result && kind]),
  );
  const entries = Array.from(byCheck.values(), (own, at) => checkEntry(own, `finding-${at}`, links));
  entries.sort((a, b) => Number(a.tone !== 'bad') - Number(b.tone !== 'bad'));

  const listing = (id: string, title: string, tone: string): Section => {
    const lines = linesOf(results.filter((result) => toneOf(result) === tone));
    const own = lines.map((same, at) => passedEntry(same, `${id}-${at}`, links));
    return { id, title, wasLive: true, blocks: [{ type: 'list', head: ['Verdict', 'Check', 'Files'], entries: own }] };
  };
  const listings = [
    listing('unproven', 'Skipped, or known gaps', 'warn'),
    listing('passed', 'Results that pass', 'good'),
  ];
  const grids: Block[] = [{ type: 'grids', grids: gridsOf(report, links) }, ...tablesOf(results)];
  const gaps = results.filter(isKnownGap).length;
  const unproven = [totals.skipped > 0 && `${totals.skipped} skipped`, gaps > 0 && count(gaps, 'known gap')];
  const isIdle = results.length > 0 && totals.passed === 0;
  const pass: Pass = isIdle
    ? ['Nothing failed', 'nothing was proven']
    : [results.length > 0 ? 'Passed' : 'Nothing to prove', ...unproven];
  const page = pageOf('run', { ...report, findings }, pass, () => []);
  return {
    ...page,
    findings: entries,
    isEmpty: results.length + findings.length === 0 && (gates.length === 0 || error !== null),
    totals: totalsOf(report, findings),
    aside: `${report.tree.unchanged ? 'tree unchanged, ' : ''}${page.aside}`,
    facts: factsOf(report),
    sections: [{ id: 'grid', title: 'Rows and checks', blocks: grids }, ...listings],
    cases: casesOf(results, findings),
  };
}
