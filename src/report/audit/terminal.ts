import { showPlace } from '../../base/paths.js';
import { count } from '../../base/words.js';
import type { AuditedStage, AuditReport } from '../../results/audit.js';
import type { Finding } from '../../results/finding.js';
import { filesInBrief } from '../folders.js';
import type { Screen } from '../screen.js';
import { abridged, duration, oneLine } from '../text.js';
import { cellOf, mappedFiles, rollUp, talliesOf } from './map.js';
import {
  headlineOf,
  HOW_TO_READ,
  legendOf,
  mappedProbes,
  nextStepOf,
  remarksOf,
  STAGE_TONES,
  stageName,
  titleOf,
  toneOf,
  totalsOf,
  unmeasuredStages,
  whyUnmeasured,
} from './summary.js';

const WIDTH = 100;
const NARROWEST_NAMES = 24;
const REMARK_INDENT = 'No tool for: '.length;
const MOST_DETAILED = 5;
const MOST_LISTED = 15;
const MOST_OUTPUT_LINES = 12;

const headOf = (screen: Screen, finding: Finding): string =>
  screen.paint.bold(`${screen.tint('bad', `✗ ${finding.kind}`)}  ${oneLine(titleOf(finding))}`);

const findingInFull = (screen: Screen, finding: Finding, verbose: boolean): string[] => [
  headOf(screen, finding),
  `  ${screen.prose(finding.reason, 2)}`,
  ...(verbose ? finding.files.map((file) => `    ${oneLine(file)}`) : screen.folders(finding.files)),
  ...(finding.hint ? [`  ${screen.paint.dim('hint:')} ${screen.prose(finding.hint, '  hint: '.length)}`] : []),
  ...screen.field(
    'at',
    finding.place && !finding.hint?.startsWith(showPlace(finding.place)) ? showPlace(finding.place) : undefined,
  ),
  ...screen.field('reproduce', finding.reproduce),
];

function findingParagraphs(screen: Screen, { findings }: AuditReport, verbose: boolean): string[][] {
  const detailed = verbose ? findings : findings.slice(0, MOST_DETAILED);
  const rest = findings.slice(detailed.length);
  const lines = rest
    .slice(0, MOST_LISTED)
    .map((finding) =>
      `${headOf(screen, finding)}  ${screen.paint.dim(oneLine(filesInBrief(finding.files)))}`.trimEnd(),
    );
  return [
    ...detailed.map((finding) => findingInFull(screen, finding, verbose)),
    rest.length > 0 ? [...lines, `--verbose shows ${count(rest.length, 'more finding')} in full.`] : [],
  ];
}

function mapLines(screen: Screen, report: AuditReport): string[] {
  const probes = mappedProbes(report);
  const rows = rollUp(mappedFiles(probes));
  if (rows.length === 0) return [];
  const names = rows.map(({ name }) => oneLine(name));
  const tallies = rows.map(({ files }) => talliesOf(files));
  const layOut = (withTotals: boolean) => {
    const cells = tallies.map((own) => own.map((tally) => cellOf(tally, withTotals)));
    const widths = probes.map(({ probe }, at) => Math.max(probe.length, ...cells.map((own) => own[at]!.text.length)));
    return { cells, widths, room: widths.reduce((room, width) => room - width - 2, WIDTH) };
  };
  const longest = Math.max(...names.map((name) => name.length));
  const { cells, widths, room } = layOut(layOut(true).room >= Math.min(longest, NARROWEST_NAMES));
  const nameWidth = Math.min(longest, Math.max(room, 10));
  const padded = (text: string, at: number) => (at === probes.length - 1 ? text : text.padEnd(widths[at]!));
  const line = (name: string, columns: string[]) =>
    [abridged(name, nameWidth).padEnd(nameWidth), ...columns].join('  ');
  const signs = legendOf(report).map(
    ([tone, sign, meaning]) => `${screen.tint(tone, sign)} ${screen.paint.dim(meaning)}`,
  );
  return [
    screen.paint.bold(
      line(
        '',
        probes.map(({ probe }, at) => padded(oneLine(probe), at)),
      ),
    ),
    ...cells.map((own, row) =>
      line(
        names[row]!,
        own.map(({ text, tone }, at) => screen.tint(tone, padded(text, at))),
      ),
    ),
    [...signs, screen.paint.dim(HOW_TO_READ)].join('  '),
  ];
}

function stageLines(screen: Screen, stage: AuditedStage, verbose: boolean): string[] {
  const output = stage.reason ? screen.quoted(stage.reason.trimEnd(), '  ') : [];
  const half = MOST_OUTPUT_LINES / 2;
  const isWhole = verbose || output.length <= MOST_OUTPUT_LINES + 1;
  return [
    `${screen.paint.bold(`${screen.tint(STAGE_TONES[stage.baseline], stage.baseline)}  ${oneLine(stageName(stage))}`)} ${whyUnmeasured(stage)}`,
    ...(isWhole ? output : [...output.slice(0, half), '  …', ...output.slice(-half)]),
  ];
}

function closingLine(screen: Screen, report: AuditReport): string {
  const headline = screen.paint.bold(screen.tint(toneOf(report), headlineOf(report)));
  const time = screen.paint.dim(`(${duration(report.durationMs)})`);
  return `${headline}: ${totalsOf(report)} ${time}. ${oneLine(nextStepOf(report))}`.trimEnd();
}

/** The findings that matter most, the map, what was not measured, and one closing line. */
export function showAudit(screen: Screen, report: AuditReport, verbose = false): void {
  const remarks = remarksOf(report).map(({ name, text }) => {
    const line = `${name}:`.padEnd(REMARK_INDENT) + screen.prose(text, REMARK_INDENT);
    return name === 'Excused' ? screen.paint.dim(line) : line;
  });
  // An audit that ended before it planted anything has only its error to tell.
  const hasOutcome = report.error === null || mappedProbes(report).length + report.findings.length > 0;
  const paragraphs = [
    ...findingParagraphs(screen, report, verbose),
    mapLines(screen, report),
    remarks,
    ...unmeasuredStages(report).map((stage) => stageLines(screen, stage, verbose)),
    hasOutcome ? [closingLine(screen, report)] : [],
  ];
  for (const lines of paragraphs) if (lines.length > 0) screen.write('', lines.join('\n'));
}
