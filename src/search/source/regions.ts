// The part of a script that belongs to one check. It is told from indentation and names, which serves every language.
import { pushTo } from '../../base/collections.js';
import type { Span } from '../../mutate/syntax.js';

const NAME = /[A-Za-z_]\w*/g;
const DEFINITION =
  /^\s*(?:(?:export|const|let|var|local|readonly|declare -\w+|async) +)*(?:(?:function|def) +(?<routine>\w+)|(?<shell>\w+)\s*\(\)\s*\{|(?<value>\w+)(?::[^=]+)?\s*[:?+]?=(?!=))|\bfor\s*\(?(?:const |let |var )?(?<loop>[\w, [\]()]+?) +(?:in|of) /;
/** How many names are followed from a check, as in a loop's variable → its list → that list's folder. */
const DEEPEST = 3;
const MOST_CALLERS = 60;

interface Line extends Span {
  text: string;
  /** Infinite for a blank line. */
  indent: number;
}

interface Definition extends Span {
  isRoutine: boolean;
}

export class Layout {
  private readonly lines: Line[];
  private readonly definitions = new Map<string, Definition[]>();

  /** `said` are the script's messages, whose words are no names. */
  constructor(
    text: string,
    private readonly said: Span[],
  ) {
    this.lines = Array.from(text.matchAll(/^.*$/gm), ({ 0: line, index }) => ({
      ...{ text: /^\s*(#|\/\/|\/?\*)/.test(line) ? '' : line, start: index, end: index + line.length },
      indent: /^\s*($|#|\/\/)/.test(line) ? Infinity : line.search(/\S/),
    }));
    for (const [index, line] of this.lines.entries()) {
      const { routine, shell, value, loop } = DEFINITION.exec(line.text.slice(0, 300))?.groups ?? {};
      const isRoutine = Boolean(routine ?? shell) || /=> *\{?$/.test(line.text);
      for (const name of (routine ?? shell ?? value ?? loop)?.match(NAME) ?? []) {
        pushTo(this.definitions, name, { ...(loop ? this.headAt(index) : this.statementAt(index)), isRoutine });
      }
    }
  }

  /** Where a name gets the value that it has at a place: the last definition before it, or else the first. */
  definitionOf(name: string, at: number): Definition | undefined {
    const all = this.definitions.get(name) ?? [];
    return all.findLast(({ start }) => start <= at) ?? all[0];
  }

  /** The definitions of the names that some spans use, and of the names that those use. */
  used(spans: Span[], depth = DEEPEST): Span[] {
    const found = new Set<Span>();
    for (let last = spans; depth-- > 0;) {
      const next = last.flatMap((span) =>
        this.namesIn(span).flatMap((name) => this.definitionOf(name, span.end) ?? []),
      );
      // A function with messages of its own is a check of its own.
      last = next.filter((one) => !found.has(one) && !(one.isRoutine && this.said.some((said) => holds(one, said))));
      for (const one of last) found.add(one);
    }
    return [...found];
  }

  /** The lines that open the blocks around a place, and the calls of the function that it is in. */
  around(at: number): Span[] {
    const spans: Span[] = [];
    let index = this.lines.findIndex(({ end }) => at <= end);
    for (let { indent } = this.lines[index]!; index >= 0; index--) {
      const line = this.lines[index]!;
      if (line.indent >= indent && line.end < at) continue;
      indent = line.indent;
      if (line.end < at) spans.push(this.headAt(index));
      const { routine, shell, value } = DEFINITION.exec(line.text.slice(0, 300))?.groups ?? {};
      const name = routine ?? shell ?? (/=>/.test(line.text) ? value : undefined);
      if (name) spans.push(...this.callsOf(name, index));
    }
    return spans;
  }

  private callsOf(name: string, own: number): Span[] {
    const call = new RegExp(`(?<![\\w.$-])${name}[( ]`);
    const callers = [...this.lines.keys()].filter((index) => index !== own && call.test(this.lines[index]!.text));
    return callers.slice(0, MOST_CALLERS).flatMap((index) => {
      const loop = this.lines.slice(0, index).findLastIndex(({ indent }) => indent < this.lines[index]!.indent);
      return [
        this.headAt(index),
        ...(/^\s*(for|while)\b/.test(this.lines[loop]?.text ?? '') ? [this.headAt(loop)] : []),
      ];
    });
  }

  private namesIn({ start, end }: Span): string[] {
    const lines = this.lines.filter((line) => line.end >= start && line.start < end);
    return lines.flatMap((line) =>
      Array.from(line.text.matchAll(NAME)).flatMap(({ 0: name, index }) => {
        const at = { start: line.start + index, end: line.start + index };
        const isProse =
          line.text[index - 1] !== '$' && line.text[index - 1] !== '{' && this.said.some((one) => holds(one, at));
        return at.start < start || isProse || line.text[index - 1] === '.' ? [] : name;
      }),
    );
  }

  /** A line, with those that go on from it. */
  private headAt(index: number): Span {
    let last = index;
    while (/[\\,([|]\s*$/.test(this.lines[last]!.text) && this.lines[last + 1]) last++;
    return { start: this.lines[index]!.start, end: this.lines[last]!.end };
  }

  /** A line, with all that is indented under it. */
  private statementAt(index: number): Span {
    const { start, indent } = this.lines[index]!;
    let last = index;
    for (let next = index + 1; (this.lines[next]?.indent ?? -1) > indent; next++) {
      if (this.lines[next]!.indent < Infinity) last = next;
    }
    return { start, end: this.lines[last]!.end };
  }
}

export const holds = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end;
