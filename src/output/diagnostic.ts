import { detach } from './output.js';

export type Status = 'passed' | 'skipped' | 'warned' | 'failed';

/**
 * How a check was reported:
 * - `mark`: in the gate's own list of checks, as `FAIL lint`, a hook or a target
 * - `test`: by a test runner
 * - `rule`: by a linter, a compiler or a formatter
 * - `statement`: in a script's words, as `lint failed`
 * - `remark`: after its name and with no verdict, as `no-secrets: a key is in a.txt`
 */
export type Kind = 'mark' | 'test' | 'rule' | 'statement' | 'remark';

/** One thing that a gate said of one check. */
export interface Diagnostic {
  /** Empty where something is wrong and no name is given. */
  check: string;
  status: Status;
  kind: Kind;
  /** What reported it, for people to read. */
  line: string;
  /** As the tool printed it: relative, absolute, or in a header above. */
  file?: string;
  /** The package or folder that a task runner's prefix or banner gives. */
  scope?: string;
  /** What tells it from other tests of its name, such as `class.name`. */
  id?: string;
  /** Other names by which a label may mean it. */
  aliases?: string[];
  /** The suites or targets around it, which fail when it does. */
  within?: string[];
  /** It is such a suite, and needs no row of its own. */
  parent?: boolean;
  /** It is one of the checks that the gate lists, which need a row unless the table says otherwise. */
  listed?: boolean;
  /** It was skipped only for want of files, so a planted one can wake it. */
  idle?: boolean;
  /** It was skipped in that a signal ended it. */
  killed?: boolean;
  /** A warning for which its tool does not fail. */
  tolerated?: boolean;
  /** A warning that counts as failed, since its tool said that it fails for its warnings. */
  promoted?: boolean;
}

export const PARSE_ERROR = 'parse error';

export const isComplaint = ({ status }: Pick<Diagnostic, 'status'>): boolean =>
  status === 'failed' || status === 'warned';

/** A mark or a test, which also says when it passes. */
export const isResult = ({ kind }: Pick<Diagnostic, 'kind'>): boolean => kind === 'mark' || kind === 'test';

export const finding = (check: string, status: Status, line: string, file?: string): Diagnostic => ({
  check,
  status,
  kind: 'rule',
  line,
  file,
});

/** An error where there is no severity, as most tools that give none mean that. */
export const statusOfSeverity = (severity = 'error'): Status =>
  /^(error|fatal|[x×✖]$)/i.test(severity) ? 'failed' : 'warned';

const LONGEST_NAME = 2000;
const detachName = (name: string): string => detach(name, LONGEST_NAME);

/** A copy that may be kept: it holds no slice of a block of output. */
export function detached(diagnostic: Diagnostic): Diagnostic {
  const { check, line, file, id, aliases } = diagnostic;
  const copy = { ...diagnostic };
  copy.check = detachName(check);
  copy.line = detach(line);
  if (file) copy.file = detachName(file);
  if (id) copy.id = detachName(id);
  if (aliases) copy.aliases = aliases.map(detachName);
  return copy;
}
