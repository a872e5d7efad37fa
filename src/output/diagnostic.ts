import { detach } from './output.js';

export type Status = 'passed' | 'skipped' | 'warned' | 'failed';

/** Where a fault is. The file is as the tool printed it: relative, absolute, or in a header above. */
export interface Place {
  file: string;
  line?: number;
}

interface Said {
  /** Empty where something is wrong and no name is given. */
  check: string;
  status: Status;
  /** What was printed, for people to read. */
  text: string;
  place?: Place;
  /** The package or folder that a task runner's prefix or banner gives. */
  scope?: string;
}

/** An entry in the gate's own list of checks: a script's `FAIL lint`, a hook, or a target. */
interface MarkFields extends Said {
  kind: 'mark';
  /** The gate lists it, so it needs a row. Not so for a mark that a task runner only relays. */
  listed?: boolean;
  /** The targets around it, which fail when it does. */
  within?: string[];
  /** Why it was skipped: it had no files to check, a signal ended it, or something that it needs had failed. */
  skip?: 'no-files' | 'killed' | 'blocked';
  /** It failed, and the gate said that it ignores this. */
  warning?: 'tolerated';
}

/** The result of a test or a suite, from a test runner. */
interface TestFields extends Said {
  kind: 'test';
  tool?: string;
  /** The gate lists it, so it needs a row. */
  listed?: boolean;
  /** What tells it from other tests of its name, such as `class.name`. */
  id?: string;
  /** Other names by which a label may mean it. */
  aliases?: string[];
  /** The suites around it, which fail when it does. */
  within?: string[];
  /** It is a suite, and needs no row of its own. */
  parent?: boolean;
  /**
   * Why it did not run to its end: a signal ended it, or its set-up failed. `unnamed` is a skip that the runner gave
   * only by its file. That runner names no passes either, so a test of the same name may have run in another file.
   */
  skip?: 'killed' | 'blocked' | 'unnamed';
}

/** A finding of a linter, a compiler or a formatter. */
interface RuleFields extends Said {
  kind: 'rule';
  tool?: string;
  /** It comes from the gate's report, where the rules are the checks. */
  listed?: boolean;
  /** Other names by which a label may mean it. */
  aliases?: string[];
  /** The name of a step that fails when it does, such as its tool's. */
  within?: string[];
  /** For a warning, whether its tool fails for it, if that is known. A `fatal` one has the status `failed`. */
  warning?: 'tolerated' | 'fatal';
}

/** A script's verdict in its own words, as in `lint failed`. */
interface StatementFields extends Said {
  kind: 'statement';
}

/** Words after a check's name that give no verdict, as in `no-secrets: a key is in a.txt`. */
interface RemarkFields extends Said {
  kind: 'remark';
}

/** A field of another kind cannot be set, and reads as undefined. */
type Only<T> = T & { [Key in Exclude<keyof MarkFields | keyof TestFields | keyof RuleFields, keyof T>]?: undefined };

export type Mark = Only<MarkFields>;
export type Test = Only<TestFields>;
export type Rule = Only<RuleFields>;
export type Statement = Only<StatementFields>;
export type Remark = Only<RemarkFields>;

/** One thing that a gate said of one check. */
export type Diagnostic = Mark | Test | Rule | Statement | Remark;
export type Kind = Diagnostic['kind'];

export const PARSE_ERROR = 'parse error';

export const isComplaint = ({ status }: Pick<Diagnostic, 'status'>): boolean =>
  status === 'failed' || status === 'warned';

/** A mark or a test, which also says when it passes. */
export const isResult = ({ kind }: Pick<Diagnostic, 'kind'>): boolean => kind === 'mark' || kind === 'test';

export function placeAt(file: string | undefined, line?: string | number | null): Place | undefined {
  if (file === undefined) return undefined;
  return Number(line) > 0 ? { file, line: Number(line) } : { file };
}

export const finding = (
  tool: string | undefined,
  check: string,
  status: Status,
  text: string,
  place?: Place,
): Rule => ({
  kind: 'rule',
  tool,
  check,
  status,
  text,
  place,
});

/** An error where there is no severity, as most tools that give none mean that. */
export const statusOfSeverity = (severity = 'error'): Status =>
  /^(error|fatal|[x×✖]$)/i.test(severity) ? 'failed' : 'warned';

const LONGEST_NAME = 2000;
const detachName = (name: string): string => detach(name, LONGEST_NAME);

/** A copy that may be kept: it holds no slice of a block of output. */
export function detached<T extends Diagnostic>(diagnostic: T): T {
  const { check, text, place, id, aliases } = diagnostic;
  const copy = { ...diagnostic };
  copy.check = detachName(check);
  copy.text = detach(text);
  if (place) copy.place = { ...place, file: detachName(place.file) };
  if (id) copy.id = id === check ? copy.check : detachName(id);
  if (aliases) copy.aliases = aliases.map(detachName);
  return copy;
}
