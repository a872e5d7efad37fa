// One-line diagnostics that start with a place or a severity: GNU style, as gcc, mypy, ruff and go print, and tsc's.
import { type Diagnostic, finding, PARSE_ERROR, statusOfSeverity } from '../diagnostic.js';
import type { Names } from '../format.js';
import type { Shape } from '../line-reader.js';
import { fileIn } from '../names.js';

const SEVERITY = 'fatal error|fatal|error|warning|warn|note|info|style|hint';
const CODE = String.raw`[A-Z]{1,5}\d{2,5}`;
const RULE = String.raw`[@\w-][\w@/.:=+-]*(?:\([\w/-]+\))?`;

/** Each gives the file and what follows the place. Only a line at the margin may have spaces in its path. */
const PLACES = [
  /^(?:[\s|│]*|vet: )([^\s:(]+):\d+(?::\d+)?(?::| -(?= )|(?= )) *(\S.*)$/,
  /^[\s|│]*([^\s:][^:]{0,300}?)\(\d+,\d+\): (\S.*)$/,
  /^((?!at )[^\s:][^:]{0,300}\.\w+):\d+(?::\d+)?(?::| -) (\S.*)$/,
  /^([^\s:][^:]{0,300}): line \d+, col \d+, (\S.*)$/,
  new RegExp(String.raw`^\s*([^\s:]+\.\w+): ((?:${SEVERITY})\b.*)$`, 'i'),
];
/** A shell's own error. Its `lint: not found` is no failure of `lint`. */
const SHELL = /^([^\s:][^:]{0,300}): (?:line )?\d+: (.*)$/;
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
export function ruleNames(printed: string): Pick<Diagnostic, 'check' | 'aliases'> {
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

function diagnose(line: string, file: string | undefined, said: string, names: Names): Diagnostic {
  const [lead = '', code, severity, bracketed, python] = LEAD.exec(said) ?? [];
  const message = said.slice(lead.length);
  const [, suffixSeverity, ...lasts] = RULE_LAST.exec(message) ?? [];
  const first = code ?? bracketed ?? RULE_FIRST.exec(message)?.slice(1).find(Boolean) ?? labelFirst(message, names);
  const last = lasts.find(Boolean);
  // After a code, the end of a message is prose, except for pylint's `C0114: … (missing-docstring)`.
  const second = first && /^[CRWEF]\d{4}:/.test(message) ? last : undefined;
  const rule = (first && !/^[A-Z]+\d/.test(first) && lasts[0]) || first || last;
  const status = statusOfSeverity(severity ?? python ?? suffixSeverity);
  if (rule === undefined) return finding(SYNTAX.test(said) ? PARSE_ERROR : '', status, line, file);
  const { check, aliases } = ruleNames(rule);
  return { check, status, kind: 'rule', line, file, aliases: second ? [second] : aliases };
}

function annotation([line, severity, properties]: RegExpExecArray): Diagnostic {
  const valueOf = (key: string) => new RegExp(`(?:^|,)${key}=([^,]*)`).exec(properties!)?.[1];
  return { ...finding('', statusOfSeverity(severity), line, valueOf('file')), ...ruleNames(valueOf('title') ?? '') };
}

function read(line: string, names: Names): Diagnostic | undefined {
  if (!line.includes(':')) return undefined;
  for (const place of PLACES) {
    const [, file, said] = place.exec(line) ?? [];
    if (file === undefined || !(/[a-z].*[./]|[./].*[a-z]|file$/i.test(file) || names.isBroken(file))) continue;
    if (NO_FAULT.test(said!)) return finding('', 'passed', line, file);
    // grep puts no space before the line that it found.
    const isGrep = /^[^:]+:\d+:$/.test(line.slice(0, -said!.length).trim()) && line.at(-said!.length - 1) === ':';
    return isGrep && !LEAD.test(said!) ? finding('', 'failed', line, file) : diagnose(line, file, said!, names);
  }
  const [, script, complaint] = SHELL.exec(line) ?? [];
  if (script) return finding(SYNTAX.test(complaint!) ? PARSE_ERROR : '', 'failed', line, script);
  const annotated = ANNOTATION.exec(line);
  if (annotated) return annotation(annotated);
  const unplaced = WITHOUT_PLACE.test(line) ? diagnose(line, fileIn(line, names), line, names) : undefined;
  return unplaced?.check ? unplaced : undefined;
}

export const located: Shape = (names) => ({
  read(line) {
    const [logged, level] = LOG_LEVEL.exec(line) ?? [''];
    const found = read(line.slice(logged.length), names);
    if (!found) return undefined;
    const diagnostic = level ? { ...found, line, status: statusOfSeverity(level) } : found;
    // shellcheck fails for a warning, and so does a step that is named after it.
    if (/^SC\d{4}$/.test(diagnostic.check)) return [{ ...diagnostic, within: ['shellcheck'] }];
    return [diagnostic.status === 'warned' && NEVER_FATAL.test(line) ? { ...diagnostic, tolerated: true } : diagnostic];
  },
});
