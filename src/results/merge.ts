import fs from 'node:fs';
import { groupBy, unique } from '../base/collections.js';
import { CannotMeasure, ExpectedError, messageOf, UsageError } from '../base/errors.js';
import { indent, listed } from '../base/words.js';
import { conclude, findingsOf, withoutResult } from './findings.js';
import { type Report, reportSchema } from './report.js';

interface Part {
  file: string;
  report: Report;
}

function readReport(file: string): Part {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(fs.readFileSync(file)));
  } catch (error) {
    throw new UsageError(`${file} cannot be read as a report: ${messageOf(error)}`);
  }
  const parsed = reportSchema.safeParse(value);
  // The value itself, as parsing would drop the keys of a later release.
  if (parsed.success) {
    const report = value as Report;
    if (parsed.data.findings) return { file, report };
    const findings = report.error === null ? findingsOf({ ...report, findings: [] }).map(withoutResult) : [];
    return { file, report: { ...report, findings } };
  }
  const key = parsed.error.issues[0]!.path.join('.');
  const isLater = key === 'version' && typeof (value as Report).version === 'number';
  const cause = isLater ? 'a later gate-mutate may read its version' : `"${key || 'version'}" is missing or wrong`;
  throw new UsageError(`${file} is not a report that --json or --report wrote: ${cause}.`);
}

/** What must be alike in all shards. A shard that ran nothing knows no tree and no tools. */
function factsOf({ instrument, selection }: Report): [string, string | null][] {
  const tools = Object.entries(instrument.tools).flatMap(([gate, own]) =>
    Object.entries(own).map(([tool, version]): [string, string] => [`the version of ${tool} (${gate})`, version]),
  );
  return [
    ['the table', instrument.table],
    ['the tree', instrument.tree],
    // A shard with nothing to run has only this to show which tree it saw.
    ['the checkout', instrument.checkout ?? null],
    ['the version of gate-mutate', instrument.gateMutate],
    ['the version of Node', instrument.node],
    ['the flags', instrument.flags.join(' ') || 'none'],
    ['the number of shards', String(selection.shard?.of ?? 'none')],
    ['the selected rows', instrument.table && selection.rows.join(' ')],
    ...tools,
  ];
}

function mismatches(parts: Part[]): string[] {
  const facts = parts.flatMap(({ file, report }) => factsOf(report).map(([name, value]) => ({ file, name, value })));
  const differences = [...groupBy(facts, ({ name }) => name)].flatMap(([name, all]) => {
    const [first, ...rest] = all.filter(({ value }) => value !== null);
    const other = rest.find(({ value }) => value !== first!.value);
    const show = (fact: typeof other) =>
      `${fact!.file} has ${fact!.value!.slice(0, /^[\da-f]{64}$/.test(fact!.value!) ? 12 : 80)}`;
    return other ? [`they differ in ${name}: ${show(first)}, and ${show(other)}`] : [];
  });
  const byShard = groupBy(parts, ({ report }) => report.selection.shard?.index ?? 1);
  const of = parts[0]!.report.selection.shard?.of ?? 1;
  const missing = Array.from({ length: of }, (_, index) => index + 1).filter((index) => !byShard.has(index));
  const repeated = [...byShard].filter(([, same]) => same.length > 1);
  return [
    ...differences,
    ...(missing.length > 0
      ? [
          `${missing.length > 1 ? 'shards' : 'shard'} ${listed(missing.map((index) => `${index}/${of}`))} ${missing.length > 1 ? 'are' : 'is'} missing`,
        ]
      : []),
    ...repeated.map(([index, same]) => `shard ${index}/${of} is repeated: ${listed(same.map(({ file }) => file))}`),
  ];
}

const distinct = <T>(items: T[], keyOf: (item: T) => unknown = (item) => item): T[] =>
  [...groupBy(items, (item) => JSON.stringify(keyOf(item))).values()].map(([first]) => first!);

/** Reads reports and makes one of them. Throws unless they are all the shards of one run. */
export function mergeReports(files: string[]): { report: Report; merged: boolean } {
  const parts = files.map(readReport);
  const reports = parts.map(({ report }) => report);
  const first = reports[0]!;
  if (parts.length === 1 && first.selection.shard === null) return { report: first, merged: false };
  const refuse = (why: string[]) =>
    new CannotMeasure(`These reports do not belong together:\n${indent(why.join('\n'))}`);
  const problems = mismatches(parts);
  if (problems.length > 0) throw refuse(problems);

  const byRow = groupBy(
    reports.flatMap((report) => report.results),
    (result) => result.id,
  );
  const owners = reports.flatMap((report) => unique(report.results.map((result) => result.id)));
  const stoppedEarly =
    reports.some((report) => !report.ok) ||
    first.instrument.flags.some((flag) => ['--failed', '--budget'].includes(flag));
  if (owners.length > byRow.size || (!stoppedEarly && first.selection.rows.some((id) => !byRow.has(id)))) {
    throw refuse(['they did not split the rows alike; do ignored files that a row matches differ between them?']);
  }
  const errors = parts.flatMap(({ file, report }) =>
    report.error ? [new ExpectedError(`${file}: ${report.error}`, report.exitCode)] : [],
  );
  const merged: Report = {
    ...first,
    findings: reports.flatMap((report) => report.findings),
    results: first.selection.rows.flatMap((id) => byRow.get(id) ?? []),
    unselected: unique(reports.flatMap((report) => report.unselected)).filter((id) => !byRow.has(id)),
    uncovered: distinct(reports.flatMap((report) => report.uncovered)),
    silent: distinct(reports.flatMap((report) => report.silent)),
    gates: distinct(
      reports.flatMap((report) => report.gates),
      (gate) => [gate.name, gate.column],
    ),
    notes: unique(
      reports.flatMap(({ notes, selection }) => notes.filter((note) => !selection.shardNotes?.includes(note))),
    ),
    selection: { rows: first.selection.rows, shard: null },
    tree: { unchanged: true, changes: unique(reports.flatMap((report) => report.tree.changes)) },
    instrument: {
      ...first.instrument,
      tools: Object.assign({}, ...reports.map((report) => report.instrument.tools)) as Report['instrument']['tools'],
      tree: reports.find((report) => report.instrument.tree)?.instrument.tree ?? null,
    },
    durationMs: Math.max(...reports.map((report) => report.durationMs)),
  };
  return { report: conclude(merged, errors), merged: true };
}
