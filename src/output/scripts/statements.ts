// What a script says of a check in words of its own: `lint failed`, `ERROR: lint`, `no-secrets: a key is in a.txt`.
import type { Diagnostic, Kind, Status } from '../diagnostic.js';
import type { Names } from '../format.js';
import { type Shape, TAKEN } from '../line-reader.js';
import { fileIn } from '../names.js';
import { NOUN, statusOfRemark, statusOfVerdict } from './wording.js';
import { isWrapperLine } from './wrappers.js';

/** Names for the gate as a whole, which fails when any check does. */
const WHOLE_GATE = String.raw`${NOUN}s?|verify|verification|validation|ci|command|run|commit|pre-commit|husky|all|\S+\.sh`;
const IS_WHOLE_GATE = new RegExp(`^(?:${WHOLE_GATE})$`, 'i');

/** Rules, bullets, counters, and the name of the script that speaks. */
const ORNAMENT = new RegExp(
  String.raw`^\s*(?:(?:[=*#>!-]{2,}|[*•|│→▶-]|\[?\d+/\d+\]?:?|\d+[.)]|npm (?:error|ERR!) Lifecycle) +)?`,
);
const SPEAKER = new RegExp(`^(?:${WHOLE_GATE}): +`, 'i');
const LEADS: [Status, RegExp][] = [
  [
    'failed',
    /^(?:[[(]?(?:error|fatal|failure|failed|fail|violation)\b[\])]?[:!]?|::error::|[❌✘🔴🚫⛔💥]\ufe0f?)\s*/iu,
  ],
  ['warned', /^(?:[[(]?(?:warning|warn)\b[\])]?:?|::warning::|[⚠🟡]\ufe0f?)\s*/iu],
  ['passed', /^(?:[[(]?(?:passed|pass|success)\b[\])]?:?|[✅🟢]\ufe0f?)\s*/iu],
  ['skipped', /^(?:[[(]?(?:skipped|skipping)\b[\])]?:?|⏭\ufe0f?)\s*/iu],
];
const INTRODUCTION = new RegExp(`^(?:(?:running|checking|in|the) )?(?:${NOUN}:? )?`, 'i');
const QUOTED = /^(?:"([^"]+)"|'([^']+)'|`([^`]+)`|“([^”]+)”|\[([^\]]+)\])/;
const TOKEN = /^[a-zA-Z@][\w@/#-]*(?:[:.][\w@/#-]+)*/;

interface Subject {
  name: string;
  isLabel: boolean;
  /** What follows the name. After `[name]` it starts with a colon. */
  rest: string;
}

/** The name that a text starts with: a label, or else quoted words or one word. */
function subjectOf(text: string, names: Names): Subject | undefined {
  const introduced = text.replace(INTRODUCTION, '');
  for (const start of [introduced, text]) {
    const label = names.labelAt(start);
    if (label !== undefined) return { name: label, isLabel: true, rest: start.slice(label.length) };
  }
  const [printed, ...groups] = QUOTED.exec(introduced) ?? TOKEN.exec(introduced) ?? [];
  if (printed === undefined) return undefined;
  const name = groups.find(Boolean) ?? printed;
  const rest = introduced.slice(printed.length);
  return { name, isLabel: names.isLabel(name), rest: printed.startsWith('[') ? `:${rest.replace(/^:/, '')}` : rest };
}

/** A lead needs the name to stand by itself, as `ERROR: lint is not installed` does not say that it failed. */
const STANDS_ALONE = new RegExp(String.raw`^(?: ${NOUN})?(?:[\s.!=*#-]*$|: |:$| - | \()`, 'i');
const REMARK = /^(?::| -) +(\S.*)|^ ((?:found|detected|rejected|flagged) .*)/;
const RULE_LIKE = /^[a-z][a-z\d]*(?:[-_:][a-z\d]+)*$/;

function reading(text: string, names: Names): { subject: Subject; status: Status; kind: Kind } | undefined {
  const [lead, shape] = names.labelAt(text) === undefined ? (LEADS.find(([, one]) => one.test(text)) ?? []) : [];
  const subject = subjectOf(shape ? text.replace(shape, '') : text, names);
  if (!subject) return undefined;
  const { name, isLabel, rest } = subject;
  const verdict = statusOfVerdict(rest);
  // `warning: lint failed` is a warning.
  if (verdict) return { subject, status: verdict === 'failed' && lead ? lead : verdict, kind: 'statement' };
  if (lead) {
    const isPlain = isLabel ? STANDS_ALONE.test(rest) : rest === '' && !/^\W*[A-Za-z][a-z]/.test(text);
    return isPlain ? { subject, status: lead, kind: 'statement' } : undefined;
  }
  const said = REMARK.exec(rest)?.slice(1).find(Boolean);
  if (said === undefined) return undefined;
  const file = fileIn(said, names);
  // Any line may hold a colon, so one that no row asks about must at least be about a file.
  if (!isLabel && !(file && RULE_LIKE.test(name))) return undefined;
  const status = statusOfRemark(said, file !== undefined && names.isBroken(file) ? file : undefined);
  return status && { subject, status, kind: 'remark' };
}

/** Tools' tallies, as `Found 2 errors` and `test result: FAILED`, have the form of a statement too. */
const isLikeCheck = ({ name, rest }: Subject, line: string): boolean =>
  !IS_WHOLE_GATE.test(name) &&
  !/^(?:[A-Z][a-z]+|result|status|cause)$/.test(name) &&
  !/^\W*\d/.test(rest) &&
  !isWrapperLine(line);

export function statementIn(line: string, names: Names): Diagnostic | undefined {
  const text = line.replace(ORNAMENT, '');
  const spoken = names.labelAt(text) === undefined ? text.replace(SPEAKER, '') : text;
  const { subject, status, kind } = reading(spoken, names) ?? {};
  if (!subject || !(subject.isLabel || isLikeCheck(subject, line))) return undefined;
  return { check: subject.name, status: status!, kind: kind!, line, file: fileIn(subject.rest, names) };
}

export const statements: Shape = (names) => ({
  read(line) {
    const statement = statementIn(line, names);
    return statement && [statement];
  },
});

const LIST = new RegExp(
  String.raw`^\W*(?:(?:failed|failing|failures)(?: ${NOUN}s?)?|(?:\d+ |the following |these )?${NOUN}(?:s|\(s\))? (?:that )?failed)(?: \(\d+\))?:\s*(.*?)\.?$`,
  'i',
);
const ITEM = /^(?:\s*[-*•] +|\s+)(\S.*)$/;

/** `Failed checks: lint, types`, or the same as a heading over a list. */
export const failedLists: Shape = ({ isLabel }) => {
  let items: number | undefined;
  const failed = (line: string, checks: string[]) =>
    checks.filter(isLabel).map((check): Diagnostic => ({ check, status: 'failed', kind: 'statement', line }));
  return {
    read(line) {
      if (items !== undefined) {
        if (line === '' && items === 0) return TAKEN;
        const item = ITEM.exec(line)?.[1];
        // Anything but a name may be the heading of another list.
        items = item !== undefined && (isLabel(item) || /^\S*[^\s:]$/.test(item)) ? items + 1 : undefined;
        if (items !== undefined) return failed(line, [item!]);
      }
      const list = LIST.exec(line)?.[1];
      if (list === '') return ((items = 0), TAKEN);
      if (list === undefined) return undefined;
      const parts = list.split(' ').every(isLabel) ? list.split(' ') : list.split(/, +/);
      const end = parts.findIndex((part) => !isLabel(part) && /\s/.test(part));
      const found = failed(line, end === -1 ? parts : parts.slice(0, end));
      return found.length > 0 ? found : undefined;
    },
  };
};
