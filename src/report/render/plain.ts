// A finding as plain text, for the formats that carry one message for each: JUnit, annotations and SARIF.
import type { Place } from '../../base/paths.js';
import { folderLines } from '../folders.js';
import { type Block, type Entry, type FindingEntry, headingOf } from '../page.js';

function linesOf(block: Block): string[] {
  if (block.type === 'files') return folderLines(block.files).map(({ name, holds }) => `  ${name}  ${holds}`.trimEnd());
  if (block.type === 'entry') return block.entry.folded ? [] : ['', headingOf(block.entry), detailsOf(block.entry)];
  if (!('label' in block)) return [];
  const gap = block.type === 'diff' || block.type === 'output' ? '\n' : ' ';
  return [(block.label && `${block.label}:${gap}`) + block.text.trimEnd()];
}

export const plainText = (blocks: Block[]): string => blocks.flatMap(linesOf).join('\n');

export const detailsOf = ({ reason, body }: Entry): string => [reason, plainText(body)].filter(Boolean).join('\n');

/** Where a finding is pinned: the line at which to mend it, or else its first file. */
export function placeOf({ finding: { place, files } }: FindingEntry): Place | undefined {
  return place ?? (files[0] === undefined ? undefined : { file: files[0], line: null });
}
