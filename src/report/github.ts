import path from 'node:path';
import type { Place } from '../base/paths.js';
import { count, shorten } from '../base/words.js';
import type { AnyReport } from './about.js';
import { defused, visible } from './text.js';

/** GitHub keeps this many errors of a step, and as many warnings. */
const MOST_PER_LEVEL = 10;

export interface Annotation {
  level: 'error' | 'warning';
  title: string;
  message: string;
  place?: Place;
}

const encode = (text: string, special: RegExp): string => defused(visible(text)).replace(special, encodeURIComponent);

function workflowCommand({ level, title, message, place }: Annotation, root: string): string {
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
  const last = { level: rest[0]!.level, title: `gate-mutate: ${count(rest.length, 'more finding')}`, message };
  return [...annotations.slice(0, MOST_PER_LEVEL - 1), last];
}

/** The workflow commands for a report's error and its findings. */
export function toWorkflowCommands({ error, instrument }: AnyReport, findings: Annotation[]): string {
  const all: Annotation[] =
    error === null ? findings : [{ level: 'error', title: 'gate-mutate', message: error }, ...findings];
  return ['error', 'warning']
    .flatMap((level) => withinLimit(all.filter((annotation) => annotation.level === level)))
    .map((annotation) => workflowCommand(annotation, instrument.root))
    .join('');
}
