import { finding, statusOfSeverity } from '../diagnostic.js';
import { type Shape, TAKEN } from '../line-reader.js';

const HEADER = /^[\s|│]*In (.+) line \d+:$/;
const COMMENT = /^[\s|│]*\^-*\^? (SC\d{4})(?: \((\w+)\))?: /;
const LINKS = /^For more information:$|^ +https:\/\/www\.shellcheck\.net\//;

/** `In a.sh line 2:`, the source line, and a comment under each fault in it. */
export const shellcheck: Shape = () => {
  let file: string | undefined;
  let showing: 'source' | 'fix' | undefined;
  return {
    read(line) {
      if (showing) {
        if (showing === 'source' || line === '') showing = undefined;
        return TAKEN;
      }
      const [, code, severity] = COMMENT.exec(line) ?? [];
      if (code) return [{ ...finding(code, statusOfSeverity(severity), line, file), within: ['shellcheck'] }];
      const header = HEADER.exec(line);
      if (header) [file, showing] = [header[1], 'source'];
      else if (file && line.startsWith('Did you mean:')) showing = 'fix';
      return showing || (file && LINKS.test(line)) ? TAKEN : undefined;
    },
  };
};
