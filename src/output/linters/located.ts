// One-line diagnostics that start with a place or a severity: GNU style, as gcc, mypy, ruff and go print, and tsc's.
import { finding, PARSE_ERROR, type Place, placeAt, type Rule, statusOfSeverity } from '../diagnostic.js';
import type { Names } from '../format.js';
import type { Shape } from '../line-reader.js';
import { fileIn } from '../names.js';

const SEVERITY = 'fatal error|fatal|error|warning|warn|note|info|style|hint';
const CODE = String.raw`[A-Z]{1,5}\d{2,5}`;
const RULE = String.raw`[@\w-][\w@/.:=+-]*(?:\([\w/-]+\))?`;

/** Each gives the file, the line and what follows the place. Only a line at the margin may have spaces in its path. */
const PLACES = [
  /^(?:[\s|│]*|vet: )([^\s:(]+):(\d+)(?::\d+)?(?::| -(?= )|(?= )) *(\S.*)$/,
  /^[\s|│]*([^\s:][^:]{0,300}?)\((\d+),\d+\): (\S.*)$/,
  /^((?!at )[^\s:][^:]{0,300}\.\w+):(\d+)(?::\d+)?(?::| -) (\S.*)$/,
  /^([^\s:][^:]{0,300}): line (\d+), col \d+, (\S.*)$/,
  new RegExp(String.raw`^\s*([^\s:]+\.\w+)(): ((?:${SEVERITY})\b.*)$`, 'i'),
];
/** A shell's own error. Its `lint: not found` is no failure of `lint`. */
const SHELL = /^([^\s:][^:]{0,300}): (?:line )?(\d+): (.*)$/;
const WITHOUT_PLACE = new RegExp(String.raw`^(?:${SEVERITY})(?:\[| ${CODE}:|: .*\]$)`, 'i');
/** As Maven puts before a tool's line. */
const LOG_LEVEL = /^\[(ERROR|WARN|WARNING)\] (?=\S+:\d)/;
const ANNOTATION = /^::(error|warning|notice) (.*?)::(.*)$/;

/** `error:`, `[error]`, `error[rule]:`, RuboCop's `C:`, or Python's `UserWarning:`. A code may come before it. */
const LEAD = new RegExp(
  String.raw`^(?:(${CODE}) )?(?:\[?(${SEVERITY})\]?(?:\[(${RULE})\])?(?::| -|(?= )|$)|\w*(Warning):|[CRWEF]:) *`,
  'i',
);
/** Where a message starts with its rule. */
const RULE_FIRST = new RegExp(
  String.raw`^(?:\[Correctable\] )?(?:(${CODE}(?:/[\w/-]+)?)(?::| |$)|\[(${RULE})\]|(\w+(?:[/-]\w+)+)(?::|$))`,
);
/** Where it ends with it: `[rule]`, `(rule)`, `[Error/rule]`, or after two spaces. */
const RULE_LAST = new RegExp(String.raw` (?:\[(?:(Error|Warning)/?)?(${RULE})?\]|\((${RULE})\)| (${RULE}))$`);
/** mypy's notes, and a C compiler's warnings, which it calls errors when it fails for them. */
const NEVER_FATAL = /\.pyi?:[\d:]+ note: |\[-W[\w=+-]+\]$/;
/** A place may be given for what is no fault. */
const NO_FAULT = /^(?:\S+: )?(?:ok|passed|skipped|ignored|suppressed|fixed|disabled)(?:$|:| [[(])/i;
const SYNTAX =
  /\bsyntax ?error|invalid.syntax|\bpars(?:e|ing) error|^(?:un)?expected (?:token|EOF|end|declaration|'.', found)|must (?:be followed by|end with)|reached EOF/i;

/** The names of a rule as it was printed: `eslint(no-var)`, `MD013/line-length` and `-Werror=shadow` have several. */
export function ruleNames(printed: string): Pick<Rule, 'check' | 'aliases'> {
  if (printed === 'invalid-syntax') return { check: PARSE_ERROR, aliases: [printed] };
  const [, plugin, rule] = /^(.+)\((.+)\)$/.exec(printed) ?? [];
  if (rule) return { check: rule, aliases: [printed, `${plugin}/${rule}`] };
  const [, flag] = /^-W(?:error=)?(.+)$/.exec(printed) ?? [];
  if (flag) return { check: printed, aliases: [`-W${flag}`, flag] };
  const [code, ...others] = /^[A-Z]+\d+\//.test(printed) ? printed.split('/') : [printed];
  return { check: code!, aliases: others.length > 0 ? [printed, ...others] : undefined };
}

/** A label that opens a message is its rule if a colon follows, or if it could not be a word of a sentence. */
function labelFirst(message: string, { labelAt }: Names): string | undefined {
  const label = labelAt(message);
  if (label === undefined) return undefined;
  const rest = message.slice(label.length);
  return /^(?:\.?$|: | - )/.test(rest) || (/^\S+[-/_]\S+$/.test(label) && /^ +[A-Z"'(]/.test(rest)) ? label : undefined;
}

/** Codes and shapes that only one tool prints. */
const TOOLS: [string, RegExp][] = [
  ['tsc', /^TS\d+\n/],
  ['shellcheck', /^SC\d{4}\n/],
  ['markdownlint', /^MD\d{3}\n/],
  ['pylint', /^[CRWEF]\d{4}\n/],
  ['ruff', /^[A-Z]+\d+\n.*\.pyi?:\d+:\d+: /],
  ['mypy', /\n.*\.pyi?:[\d:]+ (?:error|note): .*\]$/],
];
const toolOf = (check: string, line: string): string | undefined =>
  TOOLS.find(([, sign]) => sign.test(`${check}\n${line}`))?.[0];

function diagnose(line: string, place: Place | undefined, said: string, names: Names): Rule {
  const [lead = '', code, severity, bracketed, python] = LEAD.exec(said) ?? [];
  const message = said.slice(lead.length);
  const [, suffixSeverity, ...lasts] = RULE_LAST.exec(message) ?? [];
  const first = code ?? bracketed ?? RULE_FIRST.exec(message)?.slice(1).find(Boolean) ?? labelFirst(message, names);
  const last = lasts.find(Boolean);
  // After a code, the end of a message is prose, except for pylint's `C0114: … (missing-docstring)`.
  const second = first && /^[CRWEF]\d{4}:/.test(message) ? last : undefined;
  const rule = (first && !/^[A-Z]+\d/.test(first) && lasts[0]) || first || last;
  const status = statusOfSeverity(severity ?? python ?? suffixSeverity);
  if (rule === undefined) return finding(undefined, SYNTAX.test(said) ? PARSE_ERROR : '', status, line, place);
  const { check, aliases } = ruleNames(rule);
  return {
    check,
    status,
    kind: 'rule',
    tool: toolOf(check, line),
    text: line,
    place,
    aliases: second ? [second] : aliases,
  };
}

function annotation([line, severity, properties]: RegExpExecArray): Rule {
  const valueOf = (key: string) => new RegExp(`(?:^|,)${key}=([^,]*)`).exec(properties!)?.[1];
  return {
    ...finding(undefined, '', statusOfSeverity(severity), line, placeAt(valueOf('file'), valueOf('line'))),
    ...ruleNames(valueOf('title') ?? ''),
  };
}

function read(line: string, names: Names): Rule | undefined {
  if (!line.includes(':')) return undefined;
  for (const shape of PLACES) {
    const [, file, number, said] = shape.exec(line) ?? [];
    if (file === undefined || !(/[a-z].*[./]|[./].*[a-z]|file$/i.test(file) || names.isBroken(file))) continue;
    const place = placeAt(file, number);
    if (NO_FAULT.test(said!)) return finding(undefined, '', 'passed', line, place);
    // grep puts no space before the line that it found.
    const isGrep = /^[^:]+:\d+:$/.test(line.slice(0, -said!.length).trim()) && line.at(-said!.length - 1) === ':';
    return isGrep && !LEAD.test(said!)
      ? finding(undefined, '', 'failed', line, place)
      : diagnose(line, place, said!, names);
  }
  const [, script, number, complaint] = SHELL.exec(line) ?? [];
  if (script)
    return finding(undefined, SYNTAX.test(complaint!) ? PARSE_ERROR : '', 'failed', line, placeAt(script, number));
  const annotated = ANNOTATION.exec(line);
  if (annotated) return annotation(annotated);
  const unplaced = WITHOUT_PLACE.test(line) ? diagnose(line, placeAt(fileIn(line, names)), line, names) : undefined;
  return unplaced?.check ? unplaced : undefined;
}

export const located: Shape = (names) => ({
  read(line) {
    const [logged, level] = LOG_LEVEL.exec(line) ?? [''];
    const found = read(line.slice(logged.length), names);
    if (!found) return undefined;
    const diagnostic = level ? { ...found, text: line, status: statusOfSeverity(level) } : found;
    // shellcheck fails for a warning, and so does a step that is named after it.
    if (/^SC\d{4}$/.test(diagnostic.check)) return [{ ...diagnostic, within: ['shellcheck'] }];
    return [
      diagnostic.status === 'warned' && NEVER_FATAL.test(line) ? { ...diagnostic, warning: 'tolerated' } : diagnostic,
    ];
  },
});
