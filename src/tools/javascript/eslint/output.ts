import {
  type Diagnostic,
  finding,
  PARSE_ERROR,
  placeAt,
  type Rule,
  statusOfSeverity,
} from '../../../output/diagnostic.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { type Shape, TAKEN, Warnings } from '../../../output/line-reader.js';
import { ruleNames } from '../../../output/shapes/located.js';

/** ESLint says this only if it found no error, and exits 0 for warnings otherwise. */
export const TOO_MANY_WARNINGS = /found too many warnings|Max warnings exceeded|Exceeded maximum number of warnings/i;

/** `1:5  error  Message  rule`. xo and tsd put a sign first. */
const PROBLEM = /^[\s|│]*(?:(\d+):\d+ +(error|warning|✖|⚠|‼)|(✖|⚠) +(\d+:\d+)) +(.*)/;
const RULE = / {2}\(?([@\w][\w@/-]*(?:\([\w/-]+\))?)\)?$/;
const TALLY = /^[\s|│]*✖ \d+ problems? \(/;

/** Other tools print this shape too, and their failures are not one run with ESLint's. */
function toolOf(line: string, file = '', rule = ''): string | undefined {
  if (rule.endsWith(')') || / {2}Unexpected token *$/.test(line)) return 'oxlint';
  if (/\.(?:css|scss|less)$/.test(file) && /[✖⚠‼]/.test(line)) return 'stylelint';
  if (line.endsWith(`(${rule})`)) return 'yamllint';
  return /[✖⚠]/.test(line) ? (rule ? 'xo' : 'tsd') : 'eslint';
}

/** Problems under the path of their file, as ESLint, stylelint, yamllint, xo and tsd print them. */
const stylish: Shape = {
  sign: /^(?:[\s|│]*(?:\d+:\d+ +[ew✖⚠‼]|[✖⚠] +\d)|(?:\w+ found too many|Max|Exceeded maximum number of) warnings)/,
  above: true,
  reader({ isLabel }) {
    const warnings = new Warnings();
    let file: string | undefined;
    let tallied = false;
    return {
      read(line, next) {
        const [, number, word, sign, position, message] = PROBLEM.exec(line.trimEnd()) ?? [];
        if (message === undefined) {
          if (TOO_MANY_WARNINGS.test(line)) return warnings.asFailed();
          if (TALLY.test(line)) return ((tallied = true), TAKEN);
          if (!PROBLEM.test(next)) return undefined;
          file = /^[\s|│]*(\S+|[./].*?)(?::\d+:\d+)?$/.exec(line)?.[1]?.replace(/:\d+:\d+$/, '');
          return file === undefined ? undefined : TAKEN;
        }
        // After a tally, this is another run's.
        const earlier: Diagnostic[] = tallied ? warnings.asTolerated() : [];
        tallied = false;
        const last = message.slice(message.lastIndexOf(' ') + 1);
        const rule = RULE.exec(message)?.[1] ?? (/[-/]/.test(last) && isLabel(last) ? last : undefined);
        const diagnostic = finding(
          toolOf(line, file, rule),
          '',
          statusOfSeverity(word ?? sign),
          line,
          placeAt(file, number ?? position?.split(':')[0]),
        );
        if (rule) Object.assign(diagnostic, ruleNames(rule));
        else if (/^(Parsing error|Unexpected token)/.test(message)) diagnostic.check = PARSE_ERROR;
        // tsd has no rules, so its message is the name.
        else if (position) Object.assign(diagnostic, { check: message, aliases: [`${position} ${message}`] });
        return earlier.concat(diagnostic.status === 'warned' ? warnings.hold(diagnostic) : diagnostic);
      },
      end: () => warnings.asTolerated(),
    };
  },
};

export interface EslintResult {
  filePath: string;
  messages: { ruleId?: string | null; severity: number; line?: number | null; fatal?: boolean; message?: string }[];
}

const ERROR = 2;

export function eslintDiagnostics({ filePath, messages }: EslintResult): Rule[] {
  return messages.map(({ ruleId, severity, fatal, line, message = '' }) => {
    const name = ruleId ?? (fatal ? PARSE_ERROR : '');
    const text = `${name && `${name}: `}${message} (${filePath})`;
    return finding('eslint', name, severity === ERROR ? 'failed' : 'warned', text, placeAt(filePath, line));
  });
}

/** ESLint's JSON on a line of other text. */
function fromJson(line: string): Diagnostic[] {
  try {
    const diagnostics = (JSON.parse(line) as EslintResult[]).flatMap(eslintDiagnostics);
    return diagnostics.map((one) => ({ ...one, warning: one.status === 'warned' ? 'tolerated' : undefined }));
  } catch {
    return [];
  }
}

export const output: ToolOutput = { shapes: [stylish, { sign: /^\[\{"/, reader: () => ({ read: fromJson }) }] };
