import path from 'node:path';
import { shorten } from '../base/words.js';
import { findingsOf } from '../results/findings.js';
import type { Report } from '../results/report.js';
import { detailsOf } from './test-cases.js';
import { defused, visible } from './text.js';

/** GitHub shows no more than this many for a job. */
const MOST_ANNOTATIONS = 50;

const encode = (text: string, special: RegExp): string => defused(visible(text)).replace(special, encodeURIComponent);

function annotation(
  level: string,
  properties: Record<string, string | number | null | undefined>,
  message: string,
): string {
  const given = Object.entries(properties).flatMap(([name, value]) =>
    value ? `${name}=${encode(String(value), /[%\r\n:,]/g)}` : [],
  );
  return `::${level} ${given.join(',')}::${encode(shorten(message, 4000), /[%\r\n]/g)}\n`;
}

/** Workflow commands that pin each finding to its row. */
export function toAnnotations(report: Report): string {
  const ofFindings = findingsOf(report)
    .slice(0, MOST_ANNOTATIONS)
    .map((finding) => {
      const { kind, subject, place, advisory } = finding;
      const where = { file: place && path.join(report.instrument.root, place.file), line: place?.line };
      return annotation(advisory ? 'warning' : 'error', { ...where, title: `${kind}: ${subject}` }, detailsOf(finding));
    });
  return (
    (report.error === null ? '' : annotation('error', { title: 'gate-mutate' }, report.error)) + ofFindings.join('')
  );
}
