import { detach, type Output } from './output.js';

/** A line of output, apart from what a task runner put before it. */
export interface Line {
  text: string;
  /** The same for all lines of one task. Empty where there is none. */
  prefix: string;
  scope?: string;
}

const PACKAGE = String.raw`(?:@[\w.-]+/)?[\w.-]+|//`;
const TASK = String.raw`[a-zA-Z][\w:.-]*`;
const STATUS = String.raw`(?:ok|pass|fail|skip|error|fatal|warn|debug|note|x|todo)(?:ed|ped|ure|ing)?`;

/** `pkg:task: `, but for `FAIL:lint: ` and grep's `a.txt:word: `. */
const TURBO = new RegExp(String.raw`^(?!${STATUS}:)(${PACKAGE})(?<!\.[a-z]{1,4}):${TASK}:(?: |$)`, 'i');
/** `packages/a lint: ` */
const PNPM = new RegExp(String.raw`^(\.|(?:[\w.@-]+/)+[\w@-]+) ${TASK}:(?: |$)`);
/** `[lint] `, as concurrently and loggers write. */
const BRACKETS = new RegExp(String.raw`^\[(?!${STATUS}\])\w[\w:@/.-]*\](?: |$)`, 'i');

/** Lines by which a runner shows a prefix that would else pass for ordinary text. The group is its scope. */
const ANNOUNCEMENTS: [RegExp, (match: RegExpExecArray) => string][] = [
  [new RegExp(`^(${PACKAGE}):${TASK}:(?= cache (?:hit|miss|bypass))`), ([prefix]) => prefix],
  [new RegExp(String.raw`^(\S+) ${TASK}(?=\$ )`), ([start]) => `${start}:`],
  [new RegExp(`^> nx run (${PACKAGE}):`), ([, project]) => `${project}:`],
];

/** What npm, pnpm, nx and turbo print above a task whose lines get no prefix. The last group is its scope. */
const BANNER = new RegExp(
  String.raw`^(?:> (${PACKAGE})@\S* ${TASK}(?: (/.*))?$|> nx run (${PACKAGE}):|::group::(${PACKAGE}):${TASK}$)`,
);
const MOST_PREFIXES = 2000;
const LONGEST_PREFIX = 500;

function splitByShape(raw: string): Line | undefined {
  const head = raw.slice(0, LONGEST_PREFIX);
  const match = TURBO.exec(head) ?? PNPM.exec(head) ?? BRACKETS.exec(head);
  if (!match) return undefined;
  return { text: raw.slice(match[0].length), prefix: match[0].trimEnd(), scope: match[1] };
}

export const withoutPrefix = (raw: string): string => splitByShape(raw)?.text ?? raw;

export function* linesOf(output: Output): Generator<Line> {
  const announced = new Map<string, string>();
  let banner: string | undefined;
  for (const raw of output.lines()) {
    const head = raw.slice(0, LONGEST_PREFIX);
    if (!/[:\]$]|^>/.test(head)) {
      yield { text: raw, prefix: '', scope: banner };
      continue;
    }
    for (const [shape, prefixOf] of announced.size < MOST_PREFIXES ? ANNOUNCEMENTS : []) {
      const match = shape.exec(head);
      if (match) announced.set(detach(prefixOf(match)), detach(match[1]!));
    }
    const scope = BANNER.exec(head)?.slice(1).findLast(Boolean);
    if (scope) banner = detach(scope);
    const prefix = announced.size > 0 ? raw.slice(0, raw.search(/:(?: |$)/) + 1) : '';
    if (announced.has(prefix)) yield { text: raw.slice(prefix.length + 1), prefix, scope: announced.get(prefix) };
    else yield splitByShape(raw) ?? { text: raw, prefix: '', scope: banner };
  }
}

/** Keeps a reader for each task, since the lines of tasks that run at once are mixed. */
export class PerTask<T> {
  private readonly readers = new Map<string, T>();

  constructor(private readonly create: () => T) {}

  of({ prefix }: Line): T {
    // Prefixes that never repeat, such as times, share one.
    const key = this.readers.has(prefix) || this.readers.size < MOST_PREFIXES ? prefix : '';
    if (!this.readers.has(key)) this.readers.set(detach(key, LONGEST_PREFIX), this.create());
    return this.readers.get(key)!;
  }

  get all(): T[] {
    return [...this.readers.values()];
  }
}
