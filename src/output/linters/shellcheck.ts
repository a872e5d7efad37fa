import { finding, type Place, placeAt, statusOfSeverity } from '../diagnostic.js';
import { type Shape, TAKEN } from '../line-reader.js';

const HEADER = /^[\s|│]*In (.+) line (\d+):$/;
const COMMENT = /^[\s|│]*\^-*\^? (SC\d{4})(?: \((\w+)\))?: /;
const LINKS = /^For more information:$|^ +https:\/\/www\.shellcheck\.net\//;

/** `In a.sh line 2:`, the source line, and a comment under each fault in it. */
export const shellcheck: Shape = () => {
  let place: Place | undefined;
  let showing: 'source' | 'fix' | undefined;
  return {
    read(line) {
      if (showing) {
        if (showing === 'source' || line === '') showing = undefined;
        return TAKEN;
      }
      const [, code, severity] = COMMENT.exec(line) ?? [];
      if (code)
        return [{ ...finding('shellcheck', code, statusOfSeverity(severity), line, place), within: ['shellcheck'] }];
      const header = HEADER.exec(line);
      if (header) [place, showing] = [placeAt(header[1], header[2]), 'source'];
      else if (place && line.startsWith('Did you mean:')) showing = 'fix';
      return showing || (place && LINKS.test(line)) ? TAKEN : undefined;
    },
  };
};
