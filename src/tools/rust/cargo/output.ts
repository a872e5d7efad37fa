import { placeAt, type Status, type Test } from '../../../output/diagnostic.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { type Shape, TAKEN } from '../../../output/line-reader.js';
import { endsOf } from '../../../output/names.js';
import { detach } from '../../../output/output.js';
import { lints, rustfmt } from './lints.js';

const STATUS: Record<string, Status> = { ok: 'passed', PASS: 'passed', FAILED: 'failed', FAIL: 'failed' };
const RESULTS = [
  /^test (?<name>\S.*?)(?: - should panic)? \.\.\. (?<outcome>ok|FAILED|ignored)\b/,
  /^(?<name>\S+) --- (?<outcome>FAILED)$/,
  /^ +(?<outcome>PASS|FAIL|SKIP|TIMEOUT|SIG[A-Z]+) \[ *[\d.]*s?\] (?:\([^)]*\) )?(?<binary>\S+) +(?<name>\S+)$/,
];
const CAPTURED = /^---- (.+) stdout ----$/;
/** nextest shows a test's output indented, under such a heading. */
const INDENTED = /^ {2}(?:stdout|stderr|output) ─+$/;
const PANIC = /^ *thread '(.+?)'(?: \(\d+\))? panicked at (?:'.*', )?(.+?):(\d+):\d+/;

const test = (name: string, status: Status, text: string): Test => ({
  check: name,
  id: name,
  aliases: endsOf(name.split('::'), '::'),
  status,
  kind: 'test',
  tool: 'cargo',
  text,
});

/** cargo test and nextest. A failure's file is where it panicked. */
const tests: Shape = {
  sign: /^(?:test |---- |[\w:]+ --- FAILED$| *thread '| +(?:[A-Z]+ \[|(?:stdout|stderr|output) ─))/,
  reader({ failures }) {
    let capturedOf: string | undefined;
    let isIndented = false;
    const failed = new Set<string>();
    return {
      isOpen: () => isIndented || capturedOf !== undefined,
      read(line, next) {
        const [, thread, file, number] = PANIC.exec(line) ?? [];
        if (thread && (failed.delete(thread) || thread === capturedOf)) {
          return failures.detail({
            ...test(thread, 'failed', line),
            place: placeAt(file, number),
            marked: [thread],
            ran: true,
          });
        }
        capturedOf = CAPTURED.exec(line)?.[1] ?? capturedOf;
        if (capturedOf) {
          if (/^(failures|successes):$|^test result: /.test(next)) capturedOf = undefined;
          return TAKEN;
        }
        isIndented = INDENTED.test(line) || (isIndented && /^(?: {4}|$)/.test(line));
        for (const shape of RESULTS) {
          const { name, outcome, binary } = shape.exec(line)?.groups ?? {};
          if (name === undefined) continue;
          const result = test(name, STATUS[outcome!] ?? 'skipped', line);
          if (binary) result.aliases!.push(`${binary} ${name}`);
          if (result.status !== 'failed') {
            return [{ ...result, skip: outcome!.startsWith('SIG') ? 'killed' : undefined }];
          }
          if (failed.size < 1000) failed.add(detach(name));
          return failures.hold(result) ? TAKEN : [result];
        }
        return isIndented ? TAKEN : undefined;
      },
    };
  },
};

export const output: ToolOutput = { shapes: [tests, lints, rustfmt] };
