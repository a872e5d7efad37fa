import { showPlace } from '../../base/paths.js';
import { count } from '../../base/words.js';
import type { AuditReport } from '../../results/audit.js';
import type { Finding } from '../../results/finding.js';
import { filesInBrief } from '../folders.js';
import { andMore, entry, fenced, folderTable, inline, list, MOST_ENTRIES, page, section, table } from '../markdown.js';
import { cellOf, mappedFiles, rollUp, talliesOf } from './map.js';
import {
  headlineOf,
  HOW_TO_READ,
  legendOf,
  mappedProbes,
  nextStepOf,
  remarksOf,
  stageName,
  titleOf,
  toolsAndProbes,
  totalsOf,
  unmeasuredStages,
  whyUnmeasured,
} from './summary.js';

function findingEntry(finding: Finding): string {
  const { kind, files, reason, hint, place, reproduce } = finding;
  return entry(
    `✗ ${kind}`,
    titleOf(finding) + (files.length > 0 ? `: ${filesInBrief(files)}` : ''),
    list([`Found: ${reason}`, hint && `Hint: ${hint}`, place && `At ${showPlace(place)}`]),
    files.length > 3 ? folderTable(files) : '',
    fenced(reproduce, 'sh'),
  );
}

function mapSection(report: AuditReport): string {
  const probes = mappedProbes(report);
  const rows = rollUp(mappedFiles(probes), 40).map(({ name, files }) => [
    name,
    ...talliesOf(files).map((tally) => cellOf(tally).text),
  ]);
  const tools = toolsAndProbes(report);
  const signs = legendOf(report).map(([, sign, meaning]) => `${sign} ${meaning}`);
  return section(
    'Map',
    table(['Folder', ...probes.map(({ probe }) => probe)], rows),
    rows.length > 0 ? `Signs: ${signs.join(', ')}. ${HOW_TO_READ}` : '',
    list([tools && `Tools: ${tools}`, ...remarksOf(report).map(({ name, text }) => `${name}: ${text}`)]),
  );
}

export function toMarkdown(report: AuditReport): string {
  const { findings, gates, leftOut, notes } = report;
  const stages = gates.flatMap(({ source, stages: own }) => own.map((one) => [stageName(one), source, one.baseline]));
  const notRun = leftOut.map(({ command, source, reason }) => [command, source, reason]);
  return page(report, `gate-mutate audit: ${headlineOf(report)}`, totalsOf(report), [
    ...findings.slice(0, MOST_ENTRIES).map(findingEntry),
    andMore(findings.length, MOST_ENTRIES, 'finding'),
    fenced(report.error, 'text'),
    mapSection(report),
    section(
      'What was run',
      table(['Command', 'Found in', 'Baseline'], stages),
      ...unmeasuredStages(report).map((stage) =>
        entry(stage.baseline, `${stageName(stage)} ${whyUnmeasured(stage)}`, fenced(stage.reason, 'text')),
      ),
      notRun.length > 0
        ? entry('left out', count(notRun.length, 'command'), table(['Command', 'Found in', 'Why'], notRun))
        : '',
      notes.length > 0 ? entry('notes', count(notes.length, 'note'), fenced(notes.join('\n'), 'text')) : '',
    ),
    inline(nextStepOf(report)),
  ]);
}
