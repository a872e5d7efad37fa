import { finding, PARSE_ERROR, placeAt, type Rule } from '../../../output/diagnostic.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { oneLine, type Shape, TAKEN } from '../../../output/line-reader.js';
import { formatterDiff } from '../../../output/shapes/diffs.js';

const tool = 'ruff';
const ARROW = /^ *--> (.+?\.(?:pyi?|ipynb|toml|md)):(\d+):\d+$/;
const NAME = /^(?!(?:help|note|info): )(?:(?:error|warning)\[([\w-]+)\]|([A-Z]{1,5}\d{3,4}) |([a-z][a-z-]*):)/;
const BODY = /^(?:[\s\d]|\.\.\.|(?:help|note|info): )/;

function namesOf(printed: string): Pick<Rule, 'check' | 'aliases'> {
  if (printed === 'invalid-syntax') return { check: PARSE_ERROR, aliases: [printed] };
  return { check: printed === 'unformatted' ? 'ruff format' : printed };
}

/** A rule and its message, over ` --> a.py:1:1` and a frame. */
const framed: Shape = {
  sign: ARROW,
  above: true,
  reader() {
    let inFrame = false;
    return {
      isOpen: () => inFrame,
      read(line, next) {
        if ((inFrame &&= BODY.test(line))) return TAKEN;
        const [, file, number] = ARROW.exec(next) ?? [];
        const name = file && NAME.exec(line)?.slice(1).find(Boolean);
        if (!name) return undefined;
        inFrame = true;
        const status = line.startsWith('warning') ? 'warned' : 'failed';
        return [{ ...finding(tool, '', status, line, placeAt(file, number)), ...namesOf(name) }];
      },
    };
  },
};

export const output: ToolOutput = {
  shapes: [
    framed,
    oneLine(/^Would reformat: (.+)$/, ([line, file]) => finding(tool, 'ruff format', 'failed', line, placeAt(file))),
    oneLine(/^error: Failed to parse (.+?):(\d+):\d+: .*/, ([line, file, number]) =>
      finding(tool, PARSE_ERROR, 'failed', line, placeAt(file, number)),
    ),
    // black prints the same diff.
    formatterDiff('python format', (before, after) => before === after && /\.pyi?$/.test(after)),
  ],
  ownFinding({ check, text }) {
    // The title of an annotation.
    const titled = /^ruff \((.+)\)$/i.exec(check)?.[1];
    if (titled) return { tool, ...namesOf(titled) };
    const isOwn = check === 'invalid-syntax' || (/^[A-Z]+\d+$/.test(check) && /\.pyi?:\d+:\d+: [A-Z]+\d+ /.test(text));
    return isOwn ? { tool, ...namesOf(check) } : undefined;
  },
};
