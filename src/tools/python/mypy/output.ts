import { finding, placeAt, type Rule } from '../../../output/diagnostic.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import type { Shape } from '../../../output/line-reader.js';

const tool = 'mypy';
const WITHOUT_CODE = /^([^\s:][^:]*\.pyi?):(\d+):[\d:]* error: .*[^\]]$/;
const CODE = /(?:^| {2})\[([a-z-]+)\]$/;
const MOST_LINES = 10;

/** `--pretty` wraps a long message, so that its code stands on a later line, above the source. */
const wrapped: Shape = {
  sign: WITHOUT_CODE,
  keyword: ': error: ',
  reader() {
    let open: Rule | undefined;
    let lines = 0;
    return {
      isOpen: () => open !== undefined,
      read(line, next) {
        const [, file, number] = WITHOUT_CODE.exec(line) ?? [];
        if (file) [open, lines] = [finding(tool, '', 'failed', line, placeAt(file, number)), 0];
        const check = next.startsWith('    ') && !/^\S+:\d+:/.test(line) ? CODE.exec(line)?.[1] : undefined;
        const found = check && open ? [{ ...open, check }] : undefined;
        if (found || ++lines > MOST_LINES) open = undefined;
        return found;
      },
    };
  },
};

export const output: ToolOutput = {
  shapes: [wrapped],
  ownFinding({ text }) {
    const severity = /\.pyi?:[\d:]+ (error|note): /.exec(text)?.[1];
    // It never fails for a note.
    return severity ? { tool, warning: severity === 'note' ? 'tolerated' : undefined } : undefined;
  },
};
