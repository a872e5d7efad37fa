import { finding, type Place, placeAt, statusOfSeverity } from '../../../output/diagnostic.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { type Shape, TAKEN } from '../../../output/line-reader.js';

const HEADER = /^[\s|│]*In (.+) line (\d+):$/;
const COMMENT = /^[\s|│]*\^-*\^? (SC\d{4})(?: \((\w+)\))?: /;
const LINKS = /^For more information:$|^ +https:\/\/www\.shellcheck\.net\//;

/** `In a.sh line 2:`, the source line, and a comment under each fault in it. */
const comments: Shape = {
  sign: /^(?:[\s|│]*(?:In .+ line \d+:$|\^-*\^? SC\d)|Did you mean:|For more information:$| +https:\/\/www\.shellcheck)/,
  reader() {
    let place: Place | undefined;
    let showing: 'source' | 'fix' | undefined;
    return {
      isOpen: () => showing !== undefined,
      read(line) {
        if (showing) {
          if (showing === 'source' || line === '') showing = undefined;
          return TAKEN;
        }
        const [, code, severity] = COMMENT.exec(line) ?? [];
        if (code) {
          return [{ ...finding('shellcheck', code, statusOfSeverity(severity), line, place), within: ['shellcheck'] }];
        }
        const header = HEADER.exec(line);
        if (header) [place, showing] = [placeAt(header[1], header[2]), 'source'];
        else if (place && line.startsWith('Did you mean:')) showing = 'fix';
        return showing || (place && LINKS.test(line)) ? TAKEN : undefined;
      },
    };
  },
};

export const output: ToolOutput = {
  shapes: [comments],
  // It fails for a warning, and so does a step that is named after it.
  ownFinding: ({ check }) => (/^SC\d{4}$/.test(check) ? { tool: 'shellcheck', within: ['shellcheck'] } : undefined),
};
