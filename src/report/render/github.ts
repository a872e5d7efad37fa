import path from 'node:path';
import type { Place } from '../../base/paths.js';
import { count, shorten } from '../../base/words.js';
import { type FindingEntry, headingOf, type Page } from '../page.js';
import { defused, visible } from '../text.js';
import { detailsOf, placeOf } from './plain.js';

/** GitHub keeps this many errors of a step, and as many warnings. */
const MOST_PER_LEVEL = 10;

interface Annotation {
  title: string;
  message: string;
  place?: Place;
}

const encode = (text: string, special: RegExp): string => defused(visible(text)).replace(special, encodeURIComponent);

function workflowCommand(level: string, { title, message, place }: Annotation, root: string): string {
  const properties = { file: place && path.join(root, place.file), line: place?.line, title };
  const given = Object.entries(properties).flatMap(([name, value]) =>
    value ? `${name}=${encode(String(value), /[%\r\n:,]/g)}` : [],
  );
  return `::${level} ${given.join(',')}::${encode(shorten(message, 4000), /[%\r\n]/g)}\n`;
}

/** Where there are too many, the last one that GitHub keeps names the rest. */
function withinLimit(annotations: Annotation[]): Annotation[] {
  if (annotations.length <= MOST_PER_LEVEL) return annotations;
  const rest = annotations.slice(MOST_PER_LEVEL - 1);
  const message = rest.map(({ title }) => title).join('\n');
  const last = { title: `gate-mutate: ${count(rest.length, 'more finding')}`, message };
  return [...annotations.slice(0, MOST_PER_LEVEL - 1), last];
}

const annotationOf = (entry: FindingEntry, place = placeOf(entry)): Annotation => ({
  title: headingOf(entry),
  message: detailsOf(entry),
  place,
});

/**
 * A finding is pinned to the line at which to mend it. A pull request shows annotations beside the files that it changes,
 * so while there is room, a run's finding is pinned to its row too.
 */
function annotationsOf(first: Annotation[], entries: FindingEntry[]): Annotation[] {
  const own = withinLimit([...first, ...entries.map((entry) => annotationOf(entry))]);
  const apart = entries.filter(({ finding: { row, place } }) => row && row.file !== place?.file);
  return [...own, ...apart.map((entry) => annotationOf(entry, entry.finding.row))].slice(0, MOST_PER_LEVEL);
}

/** Errors for what fails the command, and warnings for advisory findings, notices and stages that are red. */
export function toWorkflowCommands({ error, root, findings, notices, sections }: Page): string {
  const withTone = (wanted: string) => [...findings, ...notices].filter(({ tone }) => tone === wanted);
  const unmeasured = sections
    .flatMap(({ blocks }) => blocks)
    .flatMap((block) =>
      block.type === 'entry' ? { title: headingOf(block.entry), message: detailsOf(block.entry) } : [],
    );
  const errors = annotationsOf(error === null ? [] : [{ title: 'gate-mutate', message: error }], withTone('bad'));
  return [
    ...errors.map((annotation) => workflowCommand('error', annotation, root)),
    ...annotationsOf(unmeasured, withTone('warn')).map((annotation) => workflowCommand('warning', annotation, root)),
  ].join('');
}
