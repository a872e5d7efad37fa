import { finding, PARSE_ERROR, type Place, placeAt } from '../diagnostic.js';
import type { Shape } from '../line-reader.js';

/** Python's and Node's first line. pytest puts `E` before it, and TAP `#`. */
const PLACE = /^(?:E? +File "(.+)", line (\d+)|(?:# )?(?:file:\/\/)?(\/.+):(\d+))$/;
const ERROR = /^(?:E +|# | *)(?:Syntax|Indentation|Tab)Error: (?:(\/.+?): )?/;
/** The source line, a caret and a blank line lie between the two. */
const MOST_BETWEEN = 4;

/** An interpreter's report of a file that does not parse. */
export const syntaxErrors: Shape = {
  sign: /^(?:E? +File "|(?:# )?(?:file:\/\/)?\/.+:\d+$|(?:E +|# | *)(?:Syntax|Indentation|Tab)Error: )/,
  reader() {
    let place: Place | undefined;
    let since = 0;
    return {
      isOpen: () => place !== undefined,
      read(line) {
        const match = PLACE.exec(line);
        if (match) [place, since] = [placeAt(match[1] ?? match[3], match[2] ?? match[4]), 0];
        else if (++since > MOST_BETWEEN) place = undefined;
        const error = ERROR.exec(line);
        const named = error && (placeAt(error[1]) ?? place);
        return named ? [finding(undefined, PARSE_ERROR, 'failed', line, named)] : undefined;
      },
    };
  },
};
