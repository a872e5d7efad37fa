import { groupBy } from '../../base/collections.js';
import { showPlace } from '../../base/paths.js';
import { count } from '../../base/words.js';
import type { AuditReport } from '../../results/audit.js';
import type { Finding } from '../../results/finding.js';
import { filesInBrief, folderOf } from '../folders.js';
import { block, command, entry, fileList, legend, page, paragraph, scrolling } from '../html.js';
import { duration, markup } from '../text.js';
import { cellOf, type MappedFile, mappedFiles, MARKS, rollUp, STATES, talliesOf } from './map.js';
import {
  excusesOf,
  headlineOf,
  HOW_TO_READ,
  legendOf,
  mappedProbes,
  nextStepOf,
  STAGE_TONES,
  stageName,
  titleOf,
  toneOf,
  toollessProbes,
  toolsAndProbes,
  totalsOf,
  whyUnmeasured,
} from './summary.js';

const MOST_OPEN = 3;
/** Past this a browser labours, so files in which every probe was caught get no line of their own. */
const MOST_FILES = 20_000;

function findingEntry(finding: Finding, index: number): string {
  const { kind, files, reason, hint, place, reproduce } = finding;
  const heading = { kind: `✗ ${kind}`, title: titleOf(finding), remark: filesInBrief(files), open: index < MOST_OPEN };
  return entry({ tone: 'bad', ...heading }, [
    paragraph(reason),
    files.length > 3 ? fileList(files) : '',
    paragraph(hint, 'Hint'),
    paragraph(place && showPlace(place), 'At'),
    command(reproduce, 'Reproduce'),
  ]);
}

function mapTree(report: AuditReport): string {
  const probes = mappedProbes(report).map(({ probe }) => probe);
  const all = mappedFiles(mappedProbes(report));
  if (all.length === 0) return '';
  const isListed = ({ states }: MappedFile) =>
    all.length <= MOST_FILES || states.some((state) => state && state !== 'caught');

  const fileLine = ({ path, states }: MappedFile) => {
    const cells = states.map((state) =>
      state ? `<i class="${MARKS[state].tone}">${MARKS[state].sign}</i>` : '<i></i>',
    );
    return `<p><span>${markup(path.slice(folderOf(path).length))}</span>${cells.join('')}</p>`;
  };
  const folderLine = (name: string, folder: string, files: MappedFile[], depth: number): string => {
    const cells = talliesOf(files).map((tally, probe) => {
      const { text, tone } = cellOf(tally);
      const counts = STATES.flatMap((state) => (tally[state] > 0 ? `${tally[state]} ${state}` : [])).join(', ');
      return counts ? `<i class="${tone}" title="${markup(`${probes[probe]}: ${counts}`)}">${text}</i>` : '<i></i>';
    });
    const inner = groupBy(files, ({ path }) => path.slice(folder.length, path.indexOf('/', folder.length) + 1));
    const body = [
      ...Array.from(inner, ([next, own]) => next && folderLine(next, folder + next, own, depth + 1)),
      ...(inner.get('') ?? []).filter(isListed).map(fileLine),
    ];
    const summary = `<summary><span>${markup(name)}</span>${cells.join('')}</summary>`;
    return `<details>${summary}<div style="--depth:${depth + 1}">${body.join('')}</div></details>`;
  };

  const head = `<p class="head"><span>Folder</span>${probes.map((probe) => `<i>${markup(probe)}</i>`).join('')}</p>`;
  const rows = rollUp(all).map(({ name, folder, files }) => folderLine(name, folder, files, 0));
  return (
    legend([...legendOf(report), ['soft', '', HOW_TO_READ]]) +
    scrolling(
      'Folders against probes',
      `<div class="map" style="--probes:${probes.length}">${head}${rows.join('\n')}</div>`,
    ) +
    (all.length > MOST_FILES
      ? '<p class="soft">Files in which every probe was caught are counted, not listed.</p>'
      : '')
  );
}

const remarkEntries = (report: AuditReport): string[] => [
  paragraph(toolsAndProbes(report), 'Tools'),
  paragraph(toollessProbes(report).join(', '), 'No tool for'),
  ...mappedProbes(report).map(({ probe, undecided }) =>
    undecided.length > 0
      ? entry({ tone: 'warn', kind: '? undecided', title: probe, remark: filesInBrief(undecided) }, [
          fileList(undecided),
        ])
      : '',
  ),
  ...excusesOf(report).map(({ reason, probes, files }) =>
    entry({ tone: 'soft', kind: '- excused', title: `${probes.join(', ')}: ${reason}`, remark: filesInBrief(files) }, [
      fileList(files),
    ]),
  ),
];

function commandEntries({ gates, leftOut, notes }: AuditReport): string[] {
  const stages = gates.flatMap(({ run, source, stages: own }) =>
    own.map((stage) => {
      const isGreen = stage.baseline === 'green';
      const remark = isGreen ? duration(stage.durationMs) : whyUnmeasured(stage);
      const heading = { kind: stage.baseline, title: stageName(stage), remark, open: stage.baseline === 'red' };
      return entry({ tone: STAGE_TONES[stage.baseline], ...heading }, [
        command(run, 'Gate'),
        paragraph(source, 'Found in'),
        block(stage.reason),
      ]);
    }),
  );
  const calm = (kind: string, title: string, body: string[]) =>
    body.length > 0 ? entry({ tone: 'soft', kind, title }, body) : '';
  const notRun = leftOut.map(
    ({ command: text, source, reason }) => `<p><code>${markup(text)}</code> ${markup(`in ${source}: ${reason}`)}</p>`,
  );
  return [
    ...stages,
    calm('left out', count(leftOut.length, 'command'), notRun),
    calm('notes', count(notes.length, 'note'), notes.length > 0 ? [block(notes.join('\n'))] : []),
  ];
}

export const toHtml = (report: AuditReport): string =>
  page(report, {
    name: 'gate-mutate audit',
    headline: headlineOf(report),
    tone: toneOf(report),
    totals: totalsOf(report),
    notes: [nextStepOf(report)],
    sections: [
      { id: 'findings', title: 'Findings', body: report.findings.map(findingEntry) },
      { id: 'error', title: 'Error', body: [block(report.error)] },
      { id: 'map', title: 'Map', body: [mapTree(report), ...remarkEntries(report)] },
      { id: 'commands', title: 'What was run', body: commandEntries(report) },
    ],
  });
