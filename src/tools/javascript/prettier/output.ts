import { finding, PARSE_ERROR } from '../../../output/diagnostic.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { oneLine, type Shape, TAKEN, Warnings } from '../../../output/line-reader.js';

const tool = 'prettier';
const UNFORMATTED = /^\[warn\] (\S+|.*\.\w+)$/;
const VERDICT = /^(?:\[warn\] )?(?:Code style issues found|Error occurred when checking code style)/;
/** Its own words for this failure, which a row may have as its label. */
const WORDS = ['Code style issues', 'Code style issues found'];
const CODE_FRAME = /^\[error\] [ >]+\d* *\|/;

const syntaxError = oneLine(/^\[error\] (.+?): \w*SyntaxError.*/, ([line, file]) =>
  finding(tool, PARSE_ERROR, 'failed', line, { file: file! }),
);

/** `[warn] FILE` is a failure once Prettier has said that it found style issues. */
const unformatted: Shape = {
  sign: /^(?:\[(?:warn|error)\] |Code style issues|Error occurred when)/,
  reader() {
    const files = new Warnings();
    return {
      read(line) {
        if (VERDICT.test(line)) return files.asFailed();
        const file = UNFORMATTED.exec(line)?.[1];
        if (file !== undefined && /[./]/.test(file)) {
          return files.hold({ ...finding(tool, 'prettier', 'warned', line, { file }), aliases: WORDS });
        }
        return CODE_FRAME.test(line) ? TAKEN : undefined;
      },
      // Any logger may have written those that are left.
      end: () => files.asTolerated().map((warning) => ({ ...warning, tool: undefined, check: '', aliases: undefined })),
    };
  },
};

export const output: ToolOutput = { shapes: [syntaxError, unformatted] };
