import { finding, PARSE_ERROR, placeAt, statusOfSeverity } from '../../../output/diagnostic.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { oneLine, type Shape, TAKEN } from '../../../output/line-reader.js';
import { ruleNames } from '../../../output/shapes/located.js';

const tool = 'oxlint';
const RULE = String.raw`[\w@/-]+\([\w/-]+\)`;
const HEADER = new RegExp(`^ {2}([x×!⚠]) (?:(${RULE}): )?`);
const FRAME = /^ +(?:,-|╭─)\[(.+?):(\d+):\d+\]/;

/** `× eslint(no-var): Message` over a frame that starts with the place. */
const framed: Shape = {
  sign: HEADER,
  reader() {
    let inFrame = false;
    return {
      isOpen: () => inFrame,
      read(line, next) {
        if ((inFrame &&= line.startsWith(' '))) return TAKEN;
        const [, sign, rule] = HEADER.exec(line) ?? [];
        const [, file, number] = (sign && FRAME.exec(next)) || [];
        if (!file) return undefined;
        inFrame = true;
        const found = finding(tool, '', statusOfSeverity(sign), line, placeAt(file, number));
        return [{ ...found, ...ruleNames(rule ?? PARSE_ERROR) }];
      },
    };
  },
};

/** `a.js:1:1: error eslint(no-var): Message`, which it prints by itself for a coding agent. */
const forAgents = oneLine(
  new RegExp(String.raw`^([^\s:][^:]*):(\d+):\d+: (error|warning) (${RULE}): .*`),
  ([line, file, number, severity, rule]) => ({
    ...finding(tool, '', statusOfSeverity(severity), line, placeAt(file, number)),
    ...ruleNames(rule!),
  }),
  '): ',
);

const OWN_NAME = new RegExp(`^${RULE}$`);
/** In its one-line forms a syntax error has only its message to be known by. */
const SYNTAX = /\.[cm]?[jt]sx?:\d+:\d+: (?:error: |(?=.* \[Error\]$))(?:Unexpected|Expected|Unterminated|Invalid) /;

export const output: ToolOutput = {
  shapes: [framed, forAgents],
  wrapperLines: [/^Finished in \S+ on \d+ files? /],
  ownFinding({ check, aliases, text }) {
    // On GitHub, its own name is the title of a syntax error.
    if (check === tool && text.startsWith('::')) return { tool, check: PARSE_ERROR };
    if (check === '' || check === PARSE_ERROR) return SYNTAX.test(text) ? { tool, check: PARSE_ERROR } : undefined;
    return aliases && OWN_NAME.test(aliases[0]!) ? { tool } : undefined;
  },
};
