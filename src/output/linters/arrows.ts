import { type Diagnostic, finding, PARSE_ERROR, type Place, type Rule, statusOfSeverity } from '../diagnostic.js';
import { MOST_HELD, type Shape, TAKEN } from '../line-reader.js';
import { detach } from '../output.js';
import { ruleNames } from './located.js';

const ARROW = /^ *--> (.+?):(\d+):\d+$/;
const RUSTC = /^(error|warning)(?:\[([\w-]+)\])?: (.*)/;
const RUFF = /^(?:([A-Z]{1,5}\d{3,4}) |([a-z][a-z-]*):)/;

const RUST_SYNTAX = /^(expected |unexpected |unknown start|mismatched closing|this file contains an unclosed)/;
const LINT = /^ *= (?:help: for further .*rust-clippy.*#(\w+)$|note: .*?`(?:#\[\w+\(|-[DWF] )([\w:-]+))/;
const BODY = /^(?:[\s\d]|\.\.\.|(?:help|note|info): )/;

function lintNames(name: string): Pick<Rule, 'check' | 'aliases'> {
  const check = name.replaceAll('-', '_');
  return { check, aliases: [check.replaceAll('_', '-'), check.replace('clippy::', '')] };
}

function opening(line: string, place: Place): Rule | undefined {
  const [, severity, code, message] = RUSTC.exec(line) ?? [];
  if (severity) {
    const status = statusOfSeverity(severity);
    const name = code ?? (status === 'failed' && RUST_SYNTAX.test(message!) ? PARSE_ERROR : '');
    const isRust = place.file.endsWith('.rs');
    // rustc calls a warning an error when it fails for it.
    return {
      ...finding(isRust ? 'cargo' : undefined, name, status, line, place),
      warning: status === 'warned' && isRust ? 'tolerated' : undefined,
    };
  }
  const name = RUFF.exec(line)?.slice(1).find(Boolean);
  if (name === undefined || BODY.test(line)) return undefined;
  return { ...finding('ruff', '', 'failed', line, place), ...ruleNames(name === 'unformatted' ? 'ruff format' : name) };
}

/** A message over ` --> file:1:1` and a frame, as rustc, clippy and ruff print. A lint is named below its frame. */
export const arrows: Shape = () => {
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
};
