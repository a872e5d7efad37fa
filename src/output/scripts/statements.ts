// What a script says of a check in words of its own: `lint failed`, `ERROR: lint`, `no-secrets: a key is in a.txt`.
import { type Diagnostic, placeAt, type Status } from '../diagnostic.js';
import type { Names } from '../format.js';
import type { KnownTools } from '../known-tools.js';
import { fileIn } from '../names.js';
import { ANY_VERDICT, IS_WHOLE_GATE, NOUN, statusOfRemark, statusOfVerdict, WHOLE_GATE } from './wording.js';

/** Times, rules, bullets and counters. */
const ORNAMENT = new RegExp(
  String.raw`^\s*(?:(?:[\d-]{10}[T ])?\d\d:\d\d:[\d.,:+Z]+ +)?(?:(?:[=*#>!-]{2,}|[*•|│→▶-]|\[?\d+/\d+\]?:?|\d+[.)]|npm (?:error|ERR!) Lifecycle) +)?`,
);
/** `verify.sh: lint failed` */
const SPEAKER = new RegExp(`^(?:${WHOLE_GATE}): +`, 'i');
const LEADS: [Status, RegExp][] = [
  [
    'failed',
    /^(?:[[(]?(?:error|err|fatal|critical|failure|failed|fail|violation|problem|denied|rejected)\b[\])]?[:!]?|::error::|[❌✘🔴🚫⛔💥]\ufe0f?)\s*/iu,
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

interface Reading {
  subject: Subject;
  status: Status;
  kind: 'statement' | 'remark';
}

/** `a key is in a.txt [no-secrets]`. In parentheses, a plain word may be any aside. */
const NAME_LAST = /^(.+) (?:\[([^[\]]+)\]|\((\w+[-/][\w/-]+)\))$/;

function readingFromEnd(text: string, names: Names): Reading | undefined {
  const [, said, bracketed, name = bracketed] = (/[\])]$/.test(text) && NAME_LAST.exec(text)) || [];
  return name && names.isLabel(name) ? remark({ name, isLabel: true, rest: said! }, said!, names) : undefined;
}

function reading(text: string, names: Names): Reading | undefined {
  const [lead, shape] = names.labelAt(text) === undefined ? (LEADS.find(([, one]) => one.test(text)) ?? []) : [];
  const subject = subjectOf(shape ? text.replace(shape, '') : text, names);
  if (!subject) return undefined;
  const { isLabel, rest } = subject;
  const verdict = statusOfVerdict(rest);
  // `warning: lint failed` is a warning.
  if (verdict) return { subject, status: verdict === 'failed' && lead ? lead : verdict, kind: 'statement' };
  if (lead) {
    // A name that no row has must follow a sign or a lead in capitals, as `Error: boom` names no check.
    const isPlain = isLabel ? STANDS_ALONE.test(rest) : rest === '' && !/^[[(:]*[A-Za-z][a-z]/.test(text);
    if (isPlain) return { subject, status: lead, kind: 'statement' };
    if (lead !== 'failed' || !isLabel) return undefined;
  }
  const said = REMARK.exec(rest)?.slice(1).find(Boolean);
  return said === undefined ? undefined : remark(subject, said, names);
}

/** `ERROR: missing header in a.txt`, `a.txt: missing header`: the label is the complaint itself, and has several words. */
function complaint(text: string, names: Names, isFileFirst: boolean): Reading | undefined {
  const [lead, shape] = LEADS.find(([, one]) => one.test(text)) ?? [];
  const said = shape ? text.replace(shape, '') : text;
  const name = names.labelAt(said);
  if (!name?.includes(' ')) return undefined;
  const rest = said.slice(name.length);
  const [, file] = /^(?: found)? in (\S+?)[.!]?$/.exec(rest) ?? [];
  const isAboutBroken = file === undefined ? isFileFirst && /^[.!]?$/.test(rest) : names.isBroken(file);
  return isAboutBroken
    ? { subject: { name, isLabel: true, rest }, status: lead ?? 'failed', kind: lead ? 'statement' : 'remark' }
    : undefined;
}

function remark(subject: Subject, said: string, names: Names): Reading | undefined {
  const { name, isLabel } = subject;
  // `types: lint failed first` is about another check.
  const other = names.labelAt(said);
  if (other !== undefined && other !== name && said.startsWith(' failed', other.length)) return undefined;
  const file = fileIn(said, names);
  // Any line may hold a colon, so one that no row asks about must at least be about a file.
  if (!isLabel && !(file && RULE_LIKE.test(name))) return undefined;
  const status = statusOfRemark(said, file !== undefined && names.isBroken(file) ? file : undefined);
  return status && { subject, status, kind: 'remark' };
}

/** Tools' tallies, as `Found 2 errors` and `test result: FAILED`, have the form of a statement too. */
const isLikeCheck = ({ name, rest }: Subject): boolean =>
  !IS_WHOLE_GATE.test(name) &&
  !/^[A-Z][a-z]+$/.test(name) &&
  !/^(?:result|status|cause|overall|fail(?:ed)?)$/i.test(name) &&
  !/^\W*\d/.test(rest);

const part = ({ source }: RegExp): string => `(?:${source.replace(/^\^|(?<=\|)\^/g, '')})`;
/** Each statement about a name that no row has starts like this. Most lines do not, and need no closer look. */
const MAY_STATE = new RegExp(
  `^${part(ORNAMENT)}${part(SPEAKER)}?(?:${LEADS.map(([, lead]) => part(lead)).join('|')}|` +
    `${part(INTRODUCTION)}(?:\\[|(?:${part(QUOTED)}|${part(TOKEN)}(?!\\w))(?:${part(ANY_VERDICT)}|${part(REMARK)})))`,
  'i',
);

export function statementIn(line: string, names: Names & { tools: KnownTools }): Diagnostic | undefined {
  if (!names.mayHoldLabel(line) && !MAY_STATE.test(line)) return undefined;
  const text = line.replace(ORNAMENT, '');
  // In `a.txt: no-todo: …` the file speaks.
  const file = /^\S+(?=: )/.exec(text)?.[0];
  const isFileFirst = file !== undefined && names.isBroken(file) && names.labelAt(text.slice(file.length + 2));
  const unspoken = isFileFirst ? text.slice(file.length + 2) : text.replace(SPEAKER, '');
  const spoken = names.labelAt(text) === undefined ? unspoken : text;
  const { subject, status, kind } =
    reading(spoken, names) ?? readingFromEnd(spoken, names) ?? complaint(spoken, names, Boolean(isFileFirst)) ?? {};
  if (!subject || !(subject.isLabel || (isLikeCheck(subject) && !names.tools.isWrapperLine(line)))) return undefined;
  return {
    check: subject.name,
    status: status!,
    kind: kind!,
    text: line,
    place: placeAt(isFileFirst ? file : fileIn(subject.rest, names)),
  };
}
