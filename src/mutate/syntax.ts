import type { Replacement } from './line-ends.js';

export type Keys = (string | number)[];

/** A data language whose text can be edited at a path. `parse` throws on text that is not valid. */
export interface Syntax {
  name: string;
  parse(text: string): unknown;
  /** For a language with aliases: the data with each alias as its name, and the edit that writes out one on a path. */
  aliases?: { parse(text: string): unknown; writeOut(text: string, keys: Keys): Replacement | undefined };
  /** Every key but the last exists. */
  set(text: string, keys: Keys, value: unknown): Replacement[];
  unset(text: string, keys: Keys): Replacement[];
}

export interface Span {
  start: number;
  end: number;
}

export const lineStart = (text: string, offset: number): number =>
  offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;

export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end === -1 ? text.length : end;
}

export const startsLine = (text: string, offset: number): boolean =>
  text.slice(lineStart(text, offset), offset).trim() === '';

/** Adds a member to a bracketed list or map, laid out as the last one is. */
export function addMember(text: string, open: number, members: Span[], member: string): Replacement[] {
  const last = members.at(-1);
  if (!last) return [{ start: open + 1, end: open + 1, text: member }];
  const gap = startsLine(text, last.start) ? `\n${text.slice(lineStart(text, last.start), last.start)}` : ' ';
  return [{ start: last.end, end: last.end, text: `,${gap}${member}` }];
}

/** Removes a member of a bracketed list or map with one comma, and leaves the comments around it. */
export function removeMember(text: string, members: Span[], index: number): Replacement[] {
  const commaAfter = (span?: Span) => {
    const comma = /(?:\s|(?:\/\/|#).*\n|\/\*(?:(?!\*\/)[^])*\*\/)*,/y;
    comma.lastIndex = span?.end ?? text.length;
    return comma.test(text) ? comma.lastIndex - 1 : undefined;
  };
  let { start, end } = members[index]!;
  const own = commaAfter(members[index]);
  let comma = own ?? commaAfter(members[index - 1]);
  if (own !== undefined && text.slice(end, own).trim() === '') {
    end = own + 1 + /^ */.exec(text.slice(own + 1, own + 80))![0].length;
    comma = undefined;
  }
  if (startsLine(text, start) && text.slice(end, lineEnd(text, end)).trim() === '') {
    [start, end] = [lineStart(text, start), Math.min(text.length, lineEnd(text, end) + 1)];
  } else if (comma !== undefined && comma < start && text.slice(comma + 1, start).trim() === '') {
    [start, comma] = [comma, undefined];
  }
  const removed = [{ start, end }, ...(comma === undefined ? [] : [{ start: comma, end: comma + 1 }])];
  return removed.sort((a, b) => a.start - b.start).map((span) => ({ ...span, text: '' }));
}
