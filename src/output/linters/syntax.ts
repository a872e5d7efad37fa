import { finding, PARSE_ERROR } from '../diagnostic.js';
import type { Shape } from '../line-reader.js';

/** Python's and Node's first line. pytest puts `E` before it, and TAP `#`. */
const PLACE = /^(?:E? +File "(.+)", line \d+|(?:# )?(?:file:\/\/)?(\/.+):\d+)$/;
const ERROR = /^(?:E +|# | *)(?:Syntax|Indentation|Tab)Error: (?:(\/.+?): )?/;
/** The source line, a caret and a blank line lie between the two. */
const MOST_BETWEEN = 4;

/** An interpreter's report of a file that does not parse. */
export const syntaxErrors: Shape = () => {
  let file: string | undefined;
  let since = 0;
  return {
    read(line) {
      const place = PLACE.exec(line);
      if (place) [file, since] = [place[1] ?? place[2], 0];
      else if (++since > MOST_BETWEEN) file = undefined;
      const error = ERROR.exec(line);
      const named = error && (error[1] ?? file);
      return named ? [finding(PARSE_ERROR, 'failed', line, named)] : undefined;
    },
  };
};
