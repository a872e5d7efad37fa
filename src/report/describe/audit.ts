import { groupBy, sumOf, unique } from '../../base/collections.js';
import { count, grouped, listed, shorten } from '../../base/words.js';
import { isProse } from '../../files/kind.js';
import { type AuditedStage, type AuditReport, FAULTS, type ProbeMap } from '../../results/audit.js';
import type { Finding } from '../../results/finding.js';
import { filesInBrief } from '../folders.js';
import { filesByState, mappedFiles, STATES } from '../map.js';
import type { Block, Entry, FindingEntry, Page, TestCase } from '../page.js';
import { duration } from '../text.js';
import { entryOf, field, lineOf, manyFiles, pageOf } from './common.js';

const isAboutProse = ({ kind, files }: Finding): boolean => kind !== 'dead' && files.length > 0 && files.every(isProse);

export function auditEntry(finding: Finding): FindingEntry {
  const { probe, subject } = finding;
  const fault = probe && probe !== 'tool' && (FAULTS as Record<string, string>)[probe];
  return {
    ...entryOf(finding),
    title: fault ? `${fault} gets past ${subject}` : subject,
    folded: isAboutProse(finding),
  };
}

const entriesOf = (findings: Finding[]): FindingEntry[] =>
  findings.map(auditEntry).sort((a, b) => Number(a.folded) - Number(b.folded));

const hasNoTool = ({ tools, caught, unenforced }: ProbeMap): boolean =>
  tools.length + caught.length + unenforced.length === 0;

const stageName = ({ run, cwd }: AuditedStage): string => (['', '.'].includes(cwd) ? run : `${run} (in ${cwd})`);

const listOf = (head: [string, string, string], entries: Entry[]): Block => ({ type: 'list', head, entries });

/** What the map leaves unsaid: why files are excused, which are undecided, and the probes that have no column. */
function remarksOn(mapped: ProbeMap[], toolless: string[]): Entry[] {
  const excuses = mapped.flatMap(({ probe, excused }) =>
    Object.entries(excused).flatMap(([reason, files]) => (files.length > 0 ? { reason, probe, files } : [])),
  );
  const excused = [...groupBy(excuses, ({ reason }) => reason)].map(([reason, own]) => {
    const [probes, files] = [own.map(({ probe }) => probe), unique(own.flatMap((one) => one.files))];
    return lineOf('soft', 'excused', probes.join(', '), `${filesInBrief(files)} (${reason})`, manyFiles(files));
  });
  const open = mapped
    .filter(({ undecided }) => undecided.length > 0)
    .map(({ probe, undecided }) => lineOf('warn', 'undecided', probe, filesInBrief(undecided), manyFiles(undecided)));
  const noTool = lineOf('soft', 'no tool', toolless.join(', '), 'the project has no tool for these faults');
  return [...open, ...excused, ...(toolless.length > 0 ? [noTool] : [])];
}

/** The stages that fail with no fault planted, each with its output. */
function redStages({ gates }: AuditReport): Entry[] {
  const stages = gates.flatMap((gate) => gate.stages).filter(({ baseline }) => baseline === 'red');
  return Array.from(groupBy(stages, stageName), ([name, [stage]]) => ({
    ...lineOf('warn', 'red', name, '', field('', stage!.reason, 'output')),
    reason: 'it fails with no fault planted, so it was not measured',
  }));
}

function commandBlocks({ gates, leftOut }: AuditReport): Block[] {
  const run = gates.map(({ run: command, source, stages }) => {
    const time = duration(sumOf(stages, ({ durationMs }) => durationMs));
    const body = stages.flatMap((stage) => field('stage', stageName(stage), 'command'));
    return lineOf('soft', 'run', command, `${source}; ${time}`, body);
  });
  const left = leftOut.map(({ command, source, reason }) =>
    lineOf('soft', 'left out', command, `${source}: ${reason}`),
  );
  return [listOf(['', 'Command', 'Found in'], [...run, ...left])];
}

/** Such as "3 of 4 stages shown to fail; not shown: cspell docs". */
function stageTotals({ stages }: AuditReport): string[] {
  const rest = stages.filter(({ shown }) => !shown).map(({ command }) => shorten(command, 60));
  const shown = `${stages.length - rest.length} of ${count(stages.length, 'stage')} shown to fail`;
  return stages.length === 0 ? [] : rest.length === 0 ? [shown] : [shown, `not shown: ${listed(rest, 20)}`];
}

/** Such as "tsc (syntax, type), eslint (lint)". */
function toolsAndProbes(mapped: ProbeMap[]): string {
  const probesOf = (tool: string) => mapped.filter(({ tools }) => tools.includes(tool)).map(({ probe }) => probe);
  const all = unique(mapped.flatMap(({ tools }) => tools));
  return all.map((tool) => `${tool} (${probesOf(tool).join(', ')})`).join(', ');
}

const skip = (name: string, message?: string): TestCase => ({ suite: 'audit', name, outcome: 'skipped', message });

function caseOfProbe({ probe, caught, undecided }: ProbeMap): TestCase {
  if (undecided.length > 0) return skip(probe, 'undecided');
  return caught.length > 0 ? { suite: 'audit', name: probe, outcome: 'passed' } : skip(probe, 'no fault was caught');
}

export function describeAudit(report: AuditReport): Page {
  const { stages, written, error, findings } = report;
  const toolless = report.probes.filter(hasNoTool).map(({ probe }) => probe);
  const hasFiles = (probe: ProbeMap) => Object.values(filesByState(probe)).some(({ length }) => length > 0);
  const mapped = report.probes.filter((probe) => !hasNoTool(probe) && hasFiles(probe));
  const files = mappedFiles(mapped);
  // The faults are counted in the map's own cells, so that the two always add up alike.
  const cells = files.flatMap(({ states }) => states.filter((state) => state !== undefined));
  const numberOf = (state: string) => cells.filter((cell) => cell === state).length;
  const [all, caught] = [cells.length, numberOf('caught')];
  const rest = STATES.filter((state) => state !== 'caught' && numberOf(state) > 0);
  const faults = [
    `${grouped(caught)} of ${count(all, 'fault')} caught`,
    ...rest.map((state) => `${grouped(numberOf(state))} ${state}`),
  ];

  const stageLines = stages.map(({ command, shown, reason }) =>
    lineOf(shown ? 'good' : 'warn', shown ? 'shown' : 'not shown', command, reason),
  );
  const notShown = stages.filter(({ shown }) => !shown);
  const doubt =
    notShown.length > 0
      ? `${count(notShown.length, 'stage')} not shown to fail`
      : caught < all && `${count(all - caught, 'fault')} not caught`;
  const page = pageOf('audit', report, [all > 0 ? 'No finding' : 'Nothing was measured', doubt], entriesOf);
  const saved = written && `Saved ${count(written.rows, 'row')} in ${written.file}.`;
  const nextStep = saved ?? (error === null && all > 0 && 'Save it as a table with --write.');
  const map: Block = { type: 'map', probes: mapped.map(({ probe }) => probe), files };
  const outputs = redStages(report).map((entry): Block => ({ type: 'entry', entry }));
  return {
    ...page,
    isEmpty: error !== null && all + stages.length + findings.length === 0,
    totals: [all > 0 ? faults.join(', ') : 'no fault planted', ...stageTotals(report)].join('; '),
    facts: [...field('tools', toolsAndProbes(mapped)), ...field('', nextStep)],
    sections: [
      { id: 'map', title: 'Map', blocks: [map, listOf(['', 'Probes', 'Files'], remarksOn(mapped, toolless))] },
      { id: 'stages', title: 'Stages', blocks: [listOf(['', 'Stage', 'Why not'], stageLines), ...outputs] },
      { id: 'commands', title: 'What was run', blocks: commandBlocks(report), wasLive: true },
    ],
    cases: [
      ...page.cases,
      ...mapped.filter(({ probe }) => !findings.some((finding) => finding.probe === probe)).map(caseOfProbe),
      ...toolless.map((probe) => skip(probe, 'the project has no tool for it')),
      ...notShown.map(({ command, reason }) => skip(command, reason ?? 'it was not shown to fail')),
    ],
  };
}
