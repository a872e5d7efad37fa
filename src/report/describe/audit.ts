import { groupBy, sumOf, unique } from '../../base/collections.js';
import { count, listed, shorten } from '../../base/words.js';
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
  const excused = Array.from(
    groupBy(excuses, ({ reason }) => reason),
    ([reason, own]) => {
      const files = unique(own.flatMap((one) => one.files));
      return lineOf(
        'soft',
        'excused',
        own.map(({ probe }) => probe).join(', '),
        `${filesInBrief(files)} (${reason})`,
        manyFiles(files),
      );
    },
  );
  return [
    ...mapped
      .filter(({ undecided }) => undecided.length > 0)
      .map(({ probe, undecided }) => lineOf('warn', 'undecided', probe, filesInBrief(undecided), manyFiles(undecided))),
    ...excused,
    ...(toolless.length > 0
      ? [lineOf('soft', 'no tool', toolless.join(', '), 'the project has no tool for these faults')]
      : []),
  ];
}

/** The stages that were not measured, each with the output that says why. */
function unmeasuredStages({ gates }: AuditReport): Entry[] {
  const stages = gates.flatMap((gate) => gate.stages).filter(({ baseline }) => baseline !== 'green');
  return Array.from(groupBy(stages, stageName), ([name, [stage]]) => {
    const { baseline, reason } = stage!;
    const why = baseline === 'red' ? 'it fails with no fault planted, so it was not measured' : 'it was not measured';
    return { ...lineOf('warn', baseline, name, '', field('', reason, 'output')), reason: why };
  });
}

function commandBlocks({ gates, leftOut }: AuditReport): Block[] {
  const run = gates.map(({ run: command, source, stages }) => {
    const time = duration(sumOf(stages, ({ durationMs }) => durationMs));
    return lineOf(
      'soft',
      'run',
      command,
      `${source}; ${time}`,
      stages.flatMap((stage) => field('stage', stageName(stage), 'command')),
    );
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

export function describeAudit(report: AuditReport): Page {
  const { stages, written, error } = report;
  const toolless = report.probes.filter(hasNoTool).map(({ probe }) => probe);
  const mapped = report.probes.filter(
    (probe) => !hasNoTool(probe) && Object.values(filesByState(probe)).some(({ length }) => length > 0),
  );
  const files = mappedFiles(mapped);
  // Counted in the map's own cells, so that the two always add up alike.
  const byState = groupBy(
    files.flatMap(({ states }) => states.flatMap((state) => state ?? [])),
    (state) => state,
  );
  const [all, caught] = [sumOf([...byState.values()], ({ length }) => length), byState.get('caught')?.length ?? 0];
  const rest = STATES.flatMap((state) =>
    state !== 'caught' && byState.has(state) ? `${byState.get(state)?.length} ${state}` : [],
  );
  const faults = all > 0 ? [`${caught} of ${count(all, 'fault')} caught`, ...rest].join(', ') : 'no fault planted';

  const unmeasured = unmeasuredStages(report);
  const notShown = stages.filter(({ shown }) => !shown);
  const doubtful = notShown.length || unmeasured.length;
  const tools = groupBy(
    mapped.flatMap(({ probe, tools: own }) => own.map((tool) => ({ tool, probe }))),
    ({ tool }) => tool,
  );
  const atFault = new Set(report.findings.map(({ probe }) => probe));
  const skip = (name: string, message?: string): TestCase => ({ suite: 'audit', name, outcome: 'skipped', message });
  const caseOfProbe = ({ probe, caught: own, undecided }: ProbeMap): TestCase =>
    undecided.length > 0
      ? skip(probe, 'undecided')
      : own.length > 0
        ? { suite: 'audit', name: probe, outcome: 'passed' }
        : skip(probe, 'no fault was caught');
  const stageLines = stages.map(({ command, shown, reason }) =>
    lineOf(shown ? 'good' : 'warn', shown ? 'shown' : 'not shown', command, reason),
  );

  return pageOf(report, {
    ...{ command: 'audit', found: report, entriesOf },
    isEmpty: error !== null && all + stages.length + report.findings.length === 0,
    passed: all > 0 ? 'No finding' : 'Nothing was measured',
    reservation:
      doubtful > 0
        ? `${count(doubtful, 'stage')} not shown to fail`
        : caught < all && `${count(all - caught, 'fault')} not caught`,
    totals: [faults, ...stageTotals(report)].join('; '),
    facts: [
      ...field(
        'tools',
        Array.from(tools, ([tool, own]) => `${tool} (${own.map(({ probe }) => probe).join(', ')})`).join(', '),
      ),
      ...field(
        '',
        written
          ? `Saved ${count(written.rows, 'row')} in ${written.file}.`
          : error === null && all > 0 && 'Save it as a table with --write.',
      ),
    ],
    sections: [
      {
        ...{ id: 'map', title: 'Map' },
        blocks: [
          { type: 'map', probes: mapped.map(({ probe }) => probe), files },
          listOf(['', 'Probes', 'Files'], remarksOn(mapped, toolless)),
        ],
      },
      {
        ...{ id: 'stages', title: 'Stages' },
        blocks: [
          listOf(['Shown to fail', 'Stage', 'Why not'], stageLines),
          ...unmeasured.map((entry): Block => ({ type: 'entry', entry })),
        ],
      },
      { id: 'commands', title: 'What was run', blocks: commandBlocks(report), wasLive: true },
    ],
    cases: [
      ...mapped.filter(({ probe }) => !atFault.has(probe)).map(caseOfProbe),
      ...toolless.map((probe) => skip(probe, 'the project has no tool for it')),
      ...unmeasured.map(({ title, reason }) => skip(title, reason)),
      ...notShown
        .filter(({ command }) => !unmeasured.some(({ title }) => title === command))
        .map(({ command, reason }) => skip(command, reason ?? 'it was not shown to fail')),
    ],
  });
}
