// One-line diagnostics that start with a place or a severity: GNU style, as gcc, mypy, ruff and go print, and tsc's.
import { finding, PARSE_ERROR, type Place, placeAt, type Rule, statusOfSeverity } from '../diagnostic.js';
import type { Names } from '../format.js';
import type { Shape } from '../line-reader.js';
import { fileIn } from '../names.js';
import { annotationIn } from './annotations.js';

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
/** A C compiler calls these errors when it fails for them. */
const COMPILER_WARNING = /\[-W[\w=+-]+\]$/;
/** A place may be given for what is no fault. */
const NO_FAULT = /^(?:\S+: )?(?:ok|passed|skipped|ignored|suppressed|fixed|disabled)(?:$|:| [[(])/i;
const SYNTAX =
  /\bsyntax ?error|invalid.syntax|\bpars(?:e|ing) error|^(?:un)?expected (?:token|EOF|end|declaration|'.', found)|must (?:be followed by|end with)|reached EOF/i;

/** The names of a rule as it was printed: `eslint(no-var)`, `MD013/line-length` and `-Werror=shadow` have several. */
export function ruleNames(printed: string): Pick<Rule, 'check' | 'aliases'> {
  const [, plugin, rule] = /^(\S+)\((.+)\)$/.exec(printed) ?? [];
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

function diagnose(line: string, place: Place | undefined, said: string, names: Names): Rule {
  const [lead = '', code, severity, bracketed, python] = LEAD.exec(said) ?? [];
  const message = said.slice(lead.length);
  const [, suffixSeverity, ...lasts] = RULE_LAST.exec(message) ?? [];
  const first = code ?? bracketed ?? RULE_FIRST.exec(message)?.slice(1).find(Boolean) ?? labelFirst(message, names);
  const last = lasts.find(Boolean);
  const rule = (first && !/^[A-Z]+\d/.test(first) && lasts[0]) || first || last;
  const status = statusOfSeverity(severity ?? python ?? suffixSeverity);
  if (rule === undefined) return finding(undefined, SYNTAX.test(said) ? PARSE_ERROR : '', status, line, place);
  const { check, aliases } = ruleNames(rule);
  return {
    check,
    status,
    kind: 'rule',
    tool: undefined,
    text: line,
    place,
    aliases,
  };
}

function read(line: string, names: Names): Rule | undefined {
  const annotation = line.startsWith('::') && annotationIn(line);
  if (annotation) return { ...annotation, ...ruleNames(annotation.check) };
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
  if (script) {
    return finding(undefined, SYNTAX.test(complaint!) ? PARSE_ERROR : '', 'failed', line, placeAt(script, number));
  }
  const unplaced = WITHOUT_PLACE.test(line) ? diagnose(line, placeAt(fileIn(line, names)), line, names) : undefined;
  return unplaced?.check ? unplaced : undefined;
}

export const located: Shape = {
  sign: /^(?:(?![\d-]{10}[T ]\d\d:|\s+at |\{")[^:]*:(?:\d| (?:line )?\d+[:,]|(?<=\.\w+:) [a-zA-Z]|(?<=\d\):))|vet: |::|[EeWwFfNnIiSsHh]\w{2,6}(?: error)?(?:\[| [A-Za-z]+\d+:|: .*\]$))/,
  keyword: ':',
  reader: (task) => ({
    read(line) {
      const logged = LOG_LEVEL.exec(line);
      const found = read(logged ? line.slice(logged[0].length) : line, task);
      if (!found) return undefined;
      if (logged) [found.text, found.status] = [line, statusOfSeverity(logged[1])];
      if (found.status === 'warned' && COMPILER_WARNING.test(line)) found.warning = 'tolerated';
      return [task.tools.finding(found)];
    },
  }),
};
