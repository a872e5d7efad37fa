import { detach, type Output } from './output.js';

/** A line of output, apart from what a task runner put before it. */
export interface Line {
  text: string;
  /** The same for all lines of one task. Empty where there is none. */
  prefix: string;
  scope?: string;
}

/** How a task runner marks the lines of its tasks. Each pattern starts with `^`, and its last group is the scope. */
export interface TaskPrefix {
  /** A prefix that is known by its form alone. It holds a colon, and case is ignored. */
  prefix?: RegExp;
  /** A line which shows that a prefix is in use, where that prefix could pass for ordinary text. */
  announcement?: { line: RegExp; prefix: (match: RegExpExecArray) => string };
  /** A line above a task whose lines get no prefix. */
  banner?: RegExp;
}

/** Parts of those patterns. */
export const PACKAGE = String.raw`(?:@[\w.-]+/)?[\w.-]+|//`;
export const TASK = String.raw`[a-zA-Z][\w:.-]*`;
export const STATUS = String.raw`(?:ok|pass|fail|skip|error|fatal|warn|debug|note|x|todo)(?:ed|ped|ure|ing)?`;

/** `[lint] `, as loggers and many runners write. */
const BRACKETS = new RegExp(String.raw`^\[(?!${STATUS}\])\w[\w:@/.-]*\](?: |$)`);
const MOST_PREFIXES = 2000;
const LONGEST_PREFIX = 500;

/** Matches where one of some patterns does. Each starts with `^`. */
export const anyOf = (patterns: RegExp[], flags = ''): RegExp =>
  new RegExp(`^(?:${patterns.map(({ source }) => source.slice(1)).join('|') || '(?!)'})`, flags);

const scopeIn = (match: RegExpExecArray | null): string | undefined =>
  match?.findLast((group, index) => index > 0 && group);

export class Prefixes {
  private readonly prefix: RegExp;
  private readonly banner: RegExp;
  private readonly announcements: NonNullable<TaskPrefix['announcement']>[];
  private readonly startsTask: RegExp;

  constructor(runners: TaskPrefix[]) {
    this.prefix = anyOf([...runners.flatMap(({ prefix }) => prefix ?? []), BRACKETS], 'i');
    this.banner = anyOf(runners.flatMap(({ banner }) => banner ?? []));
    this.announcements = runners.flatMap(({ announcement }) => announcement ?? []);
    this.startsTask = anyOf([this.banner, ...this.announcements.map(({ line }) => line)]);
  }

  private split(raw: string): Line | undefined {
    const match = raw[0] === '[' || raw.includes(':') ? this.prefix.exec(raw.slice(0, LONGEST_PREFIX)) : null;
    return match ? { text: raw.slice(match[0].length), prefix: match[0].trimEnd(), scope: scopeIn(match) } : undefined;
  }

  strip(raw: string): string {
    return this.split(raw)?.text ?? raw;
  }

  /** Gives a function that takes the lines of one output in order. */
  splitter(): (raw: string) => Line {
    const announced = new Map<string, string>();
    let banner: string | undefined;
    return (raw) => {
      if (raw === '' || raw[0] === ' ') return { text: raw, prefix: '', scope: banner };
      const head = raw.slice(0, LONGEST_PREFIX);
      if (this.startsTask.test(head)) {
        for (const { line, prefix } of announced.size < MOST_PREFIXES ? this.announcements : []) {
          const match = line.exec(head);
          if (match) announced.set(detach(prefix(match)), detach(scopeIn(match)!));
        }
        const scope = scopeIn(this.banner.exec(head));
        if (scope) banner = detach(scope);
      }
      const prefix = announced.size > 0 ? raw.slice(0, raw.search(/:(?: |$)/) + 1) : '';
      if (prefix && announced.has(prefix)) {
        return { text: raw.slice(prefix.length + 1), prefix, scope: announced.get(prefix) };
      }
      return this.split(raw) ?? { text: raw, prefix: '', scope: banner };
    };
  }

  *lines(output: Output): Generator<Line> {
    const split = this.splitter();
    for (const raw of output.lines()) yield split(raw);
  }
}

/** Keeps a reader for each task, since the lines of tasks that run at once are mixed. */
export class PerTask<T> {
  private readonly readers = new Map<string, T>();
  private plain: T | undefined;

  constructor(private readonly create: () => T) {}

  of({ prefix }: Line): T {
    const known = prefix === '' ? this.plain : this.readers.get(prefix);
    if (known) return known;
    // Prefixes that never repeat, such as times, share one.
    const key = this.readers.size < MOST_PREFIXES ? detach(prefix, LONGEST_PREFIX) : '';
    const reader = this.readers.get(key) ?? this.create();
    this.readers.set(key, reader);
    if (key === '') this.plain = reader;
    return reader;
  }

  get all(): T[] {
    return [...this.readers.values()];
  }
}
