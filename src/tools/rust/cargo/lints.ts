import {
  type Diagnostic,
  finding,
  PARSE_ERROR,
  type Place,
  placeAt,
  type Rule,
  statusOfSeverity,
} from '../../../output/diagnostic.js';
import { MOST_HELD, type Shape, TAKEN } from '../../../output/line-reader.js';
import { detach } from '../../../output/output.js';

const ARROW = /^ *--> (.+?):(\d+):\d+$/;
const RUSTC = /^(error|warning)(?:\[([\w-]+)\])?: (.*)/;

const RUST_SYNTAX = /^(expected |unexpected |unknown start|mismatched closing|this file contains an unclosed)/;
const LINT = /^ *= (?:help: for further .*rust-clippy.*#(\w+)$|note: .*?`(?:#\[\w+\(|-[DWF] )([\w:-]+))/;
const BODY = /^(?:[\s\d]|\.\.\.|(?:help|note|info): )/;

function lintNames(name: string): Pick<Rule, 'check' | 'aliases'> {
  const check = name.replaceAll('-', '_');
  return { check, aliases: [check.replaceAll('_', '-'), check.replace('clippy::', '')] };
}

function opening(line: string, place: Place): Rule | undefined {
  const [, severity, code, message] = RUSTC.exec(line) ?? [];
  if (!severity) return undefined;
  const status = statusOfSeverity(severity);
  const name = code ?? (status === 'failed' && RUST_SYNTAX.test(message!) ? PARSE_ERROR : '');
  // Other tools have taken up this shape. rustc calls a warning an error when it fails for it.
  if (!place.file.endsWith('.rs')) return finding(undefined, name, status, line, place);
  return { ...finding('cargo', name, status, line, place), warning: status === 'warned' ? 'tolerated' : undefined };
}

/** A message over ` --> file:1:1` and a frame, as rustc and clippy print. A lint is named below its frame. */
export const lints: Shape = {
  sign: ARROW,
  above: true,
  reader() {
    let open: Rule | undefined;
    // rustc names a lint only the first time that it fires.
    const lintOfMessage = new Map<string, string>();
    const wordingOf = ({ text }: Rule) => text.replace(/`.*?`/g, '');

    function close(): Diagnostic[] {
      const done = open;
      open = undefined;
      const lint = done && !done.check && lintOfMessage.get(wordingOf(done));
      return done ? [lint ? { ...done, ...lintNames(lint) } : done] : TAKEN;
    }

    return {
      isOpen: () => open !== undefined,
      read(line, next) {
        if (open) {
          const [, clippy, other] = LINT.exec(line) ?? [];
          const lint = clippy ? `clippy::${clippy}` : other;
          if (lint && !open.check) {
            if (lintOfMessage.size < MOST_HELD) lintOfMessage.set(detach(wordingOf(open)), detach(lint));
            open = { ...open, ...lintNames(lint) };
          }
          return BODY.test(next) ? TAKEN : close();
        }
        const [, file, number] = ARROW.exec(next) ?? [];
        open = file === undefined ? undefined : opening(line, { file, line: Number(number) });
        return open && TAKEN;
      },
      end: close,
    };
  },
};

const UNFORMATTED = /^Diff in (.+?)(?::| at line )(\d+):$/;

/** rustfmt's diff, which has no hunks. */
export const rustfmt: Shape = {
  sign: UNFORMATTED,
  reader() {
    let inDiff = false;
    return {
      isOpen: () => inDiff,
      read(line) {
        if (inDiff && /^[ +-]/.test(line)) return TAKEN;
        const [, file, number] = UNFORMATTED.exec(line) ?? [];
        inDiff = file !== undefined;
        return inDiff ? [finding('rustfmt', 'rustfmt', 'failed', line, placeAt(file, number))] : undefined;
      },
    };
  },
};
