import { finding, PARSE_ERROR, placeAt } from '../diagnostic.js';
import { type Shape, TAKEN, Warnings } from '../line-reader.js';

/** The tool, the check, and a line whose groups are the place. */
const ONE_LINERS: [string, string, RegExp][] = [
  ['ruff', 'ruff format', /^Would reformat: (.+)$/],
  ['black', 'black', /^would reformat (.+)$/],
  ['isort', 'isort', /^ERROR: (.+) Imports are incorrectly sorted/],
  ['black', PARSE_ERROR, /^error: cannot format (.+?): Cannot parse/],
  ['ruff', PARSE_ERROR, /^error: Failed to parse (.+?):(\d+):\d+: /],
  ['prettier', PARSE_ERROR, /^\[error\] (.+?): \w*SyntaxError/],
];

export const formatters: Shape = () => ({
  read(line) {
    for (const [tool, check, shape] of /^[WwEe[]/.test(line) ? ONE_LINERS : []) {
      const [, file, number] = shape.exec(line) ?? [];
      if (file !== undefined) return [finding(tool, check, 'failed', line, placeAt(file, number))];
    }
    return undefined;
  },
});

const UNFORMATTED = /^\[warn\] (\S+|.*\.\w+)$/;
const VERDICT = /^(?:\[warn\] )?(?:Code style issues found|Error occurred when checking code style)/;
/** Its own words for this failure, which a row may have as its label. */
const PRETTIER_WORDS = ['Code style issues', 'Code style issues found'];
const CODE_FRAME = /^\[error\] [ >]+\d* *\|/;

/** `[warn] FILE` is a failure once Prettier has said that it found style issues. */
export const prettier: Shape = () => {
  const files = new Warnings();
  return {
    read(line) {
      if (VERDICT.test(line)) return files.asFailed();
      const file = UNFORMATTED.exec(line)?.[1];
      if (file !== undefined && /[./]/.test(file)) {
        return files.hold({ ...finding('prettier', 'prettier', 'warned', line, { file }), aliases: PRETTIER_WORDS });
      }
      return CODE_FRAME.test(line) ? TAKEN : undefined;
    },
    // Any logger may have written those that are left.
    end: () => files.asTolerated().map((warning) => ({ ...warning, tool: undefined, check: '', aliases: undefined })),
  };
};

const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
const RUSTFMT = /^Diff in (.+?)(?::| at line )(\d+):$/;
const fileOfHeader = (line: string): string => line.slice(4).replace(/\t.*/, '');

/** Formatters show a file against itself, or against a copy named `.orig`. */
function formatterOf(before: string, after: string): string | undefined {
  if (before === `${after}.orig`) return after.endsWith('.go') ? 'gofmt' : 'shfmt';
  return before === after && /\.pyi?$/.test(after) ? 'python format' : undefined;
}

/** The lines of a diff are some file's text, and say nothing of a check. */
export const diffs: Shape = () => {
  let [oldLines, newLines] = [0, 0];
  return {
    read(line, next) {
      if ((oldLines > 0 || newLines > 0) && /^[ +\\-]/.test(line)) {
        if (/^[ -]/.test(line)) oldLines--;
        if (/^[ +]/.test(line)) newLines--;
        return TAKEN;
      }
      [oldLines, newLines] = [0, 0];
      if (!/^[@D-]/.test(line)) return undefined;
      const hunk = HUNK.exec(line);
      if (hunk) [oldLines, newLines] = [Number(hunk[1] ?? 1), Number(hunk[2] ?? 1)];
      const [, rust, number] = RUSTFMT.exec(line) ?? [];
      if (rust) oldLines = Infinity;
      if (rust) return [finding('rustfmt', 'rustfmt', 'failed', line, placeAt(rust, number))];
      const isHeader = line.startsWith('--- ') && next.startsWith('+++ ');
      const formatter = isHeader && formatterOf(fileOfHeader(line), fileOfHeader(next));
      return formatter ? [finding(formatter, formatter, 'failed', line, placeAt(fileOfHeader(next)))] : undefined;
    },
  };
};
