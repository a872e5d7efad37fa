// What every kind of report says of an audit.
import { groupBy, unique } from '../../base/collections.js';
import { count } from '../../base/words.js';
import type { AuditedStage, AuditReport, ProbeMap } from '../../results/audit.js';
import type { Finding } from '../../results/finding.js';
import { headline, type Tone } from '../about.js';
import { filesInBrief } from '../folders.js';
import { filesByState, MARKS, type State } from './map.js';

const hasNoTool = ({ tools, caught, unenforced }: ProbeMap): boolean =>
  tools.length + caught.length + unenforced.length === 0;

const filesOf = ({ caught, missed, unenforced, undecided }: ProbeMap): string[] =>
  [caught, missed, unenforced, undecided].flat();

/** The probes that are the map's columns. */
export const mappedProbes = ({ probes }: AuditReport): ProbeMap[] =>
  probes.filter((probe) => !hasNoTool(probe) && filesOf(probe).length > 0);

export const toollessProbes = ({ probes }: AuditReport): string[] => probes.filter(hasNoTool).map(({ probe }) => probe);

/** Such as "tsc (syntax, type), eslint (lint)". */
export function toolsAndProbes(report: AuditReport): string {
  const pairs = mappedProbes(report).flatMap(({ probe, tools }) => tools.map((tool) => ({ tool, probe })));
  const byTool = groupBy(pairs, ({ tool }) => tool);
  return Array.from(byTool, ([tool, own]) => `${tool} (${own.map(({ probe }) => probe).join(', ')})`).join(', ');
}

export const STAGE_TONES = { green: 'good', red: 'bad', skipped: 'warn' } as const;

const READING_ORDER: State[] = ['caught', 'missed', 'unenforced', 'excused', 'undecided'];

/** The signs that the map can hold. */
export function legendOf(report: AuditReport): [Tone, string, string][] {
  const lists = mappedProbes(report).map(filesByState);
  const states = READING_ORDER.filter((state) => lists.some((own) => own[state].length > 0));
  return states.map((state) => [MARKS[state].tone, MARKS[state].sign, state]);
}

export const HOW_TO_READ = 'Numbers count files; 3/12 is 3 of 12.';

export const stageName = ({ run, cwd }: AuditedStage): string => (['', '.'].includes(cwd) ? run : `${run} (in ${cwd})`);

/** The stages that were not measured, as they are red or were skipped. */
export const unmeasuredStages = ({ gates }: AuditReport): AuditedStage[] => {
  const stages = gates.flatMap((gate) => gate.stages).filter(({ baseline }) => baseline !== 'green');
  return Array.from(groupBy(stages, stageName).values(), ([stage]) => stage!);
};

export const whyUnmeasured = ({ baseline }: AuditedStage): string =>
  baseline === 'red' ? 'fails with no fault planted, so it was not measured' : 'was not measured';

export const titleOf = ({ probe, gate }: Finding): string => [probe, gate].filter(Boolean).join(' · ');

/** The misses that are no finding, by their reason. */
export function excusesOf(report: AuditReport): { reason: string; probes: string[]; files: string[] }[] {
  const all = mappedProbes(report).flatMap(({ probe, excused }) =>
    Object.entries(excused).flatMap(([reason, files]) => (files.length > 0 ? { reason, probe, files } : [])),
  );
  return Array.from(
    groupBy(all, ({ reason }) => reason),
    ([reason, own]) => ({
      reason,
      probes: own.map(({ probe }) => probe),
      files: unique(own.flatMap(({ files }) => files)),
    }),
  );
}

/** What the map leaves unsaid, each as a name and a line. */
export function remarksOf(report: AuditReport): { name: string; text: string }[] {
  const toolless = toollessProbes(report);
  return [
    ...excusesOf(report).map(({ reason, probes, files }) => ({
      name: 'Excused',
      text: `${probes.join(', ')}: ${filesInBrief(files)} (${reason})`,
    })),
    ...(toolless.length > 0 ? [{ name: 'No tool for', text: toolless.join(', ') }] : []),
    ...mappedProbes(report)
      .filter(({ undecided }) => undecided.length > 0)
      .map(({ probe, undecided }) => ({ name: 'Undecided', text: `${probe}: ${filesInBrief(undecided)}` })),
  ];
}

export const headlineOf = (report: AuditReport): string =>
  headline(report, report.findings.length > 0 ? count(report.findings.length, 'finding') : undefined, 'No finding');

/** An audit that passes and left something unmeasured is not all good. */
export function toneOf(report: AuditReport): Tone {
  const isPartial =
    unmeasuredStages(report).length > 0 || mappedProbes(report).some(({ undecided }) => undecided.length > 0);
  return !report.ok ? 'bad' : isPartial ? 'warn' : 'good';
}

export function totalsOf(report: AuditReport): string {
  const red = unmeasuredStages(report).filter(({ baseline }) => baseline === 'red').length;
  const probes = mappedProbes(report);
  const [caught, all] = [probes.flatMap((probe) => probe.caught).length, probes.flatMap(filesOf).length];
  const faults = all > 0 ? `${caught} of ${all} faults caught` : 'no fault planted';
  return faults + (red > 0 ? `, ${count(red, 'red stage')}` : '');
}

/** What `--write` did, or would do. */
export function nextStepOf(report: AuditReport): string {
  if (report.written) return `Saved ${count(report.written.rows, 'row')} in ${report.written.file}.`;
  return report.error === null && mappedProbes(report).length > 0 ? 'Save it as a table with --write.' : '';
}
