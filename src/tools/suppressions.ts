// Finds the comments that switch a tool off.
import type { Tool } from './tool.js';

export interface Suppression {
  /** `file`: from here to the end of the file. `line`: one line, or a stretch that a later comment ends. */
  scope: 'file' | 'line';
  line: number;
  /** None means every rule. */
  rules: string[];
  /** The comment, as far as it matters. */
  text: string;
}

interface Comment extends Omit<Suppression, 'scope'> {
  index: number;
}

function commentsIn(source: string, pattern: RegExp | undefined): Comment[] {
  let [line, counted] = [1, 0];
  return Array.from(pattern ? source.matchAll(new RegExp(pattern, `${pattern.flags}g`)) : [], (match) => {
    line += source.slice(counted, match.index).split('\n').length - 1;
    counted = match.index;
    // What follows two dashes is the author's reason.
    const rules = match.groups?.rules?.replace(/\s--[^]*/, '').match(/[^\s,"']+/g) ?? [];
    return { index: match.index, line, rules, text: match[0].trim().replace(/\s+/g, ' ') };
  });
}

const LEADING_COMMENTS = /^(\s|(\/\/|#).*|\/\*[^]*?\*\/)*/;

/** The suppressions of one tool in a file's text, in order. */
export function suppressionsIn({ suppressions = {} }: Pick<Tool, 'suppressions'>, source: string): Suppression[] {
  const limit = suppressions.onlyAtTop ? (LEADING_COMMENTS.exec(source)?.[0].length ?? 0) : Infinity;
  const starts = commentsIn(source, suppressions.file).filter(({ index }) => index < limit);
  const ends = starts.length > 0 ? commentsIn(source, suppressions.end) : [];
  const isEnded = (start: Comment) =>
    ends.some(
      (end) =>
        end.index > start.index && (end.rules.length === 0 || start.rules.some((rule) => end.rules.includes(rule))),
    );
  const single = commentsIn(source, suppressions.line).filter(
    ({ line }) => !starts.some((start) => start.line === line),
  );
  return [...starts, ...single]
    .map((one): Suppression => ({
      scope: starts.includes(one) && !isEnded(one) ? 'file' : 'line',
      line: one.line,
      rules: one.rules,
      text: one.text,
    }))
    .sort((a, b) => a.line - b.line);
}
