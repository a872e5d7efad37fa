import { finding } from '../output/diagnostic.js';
import { oneLine, type Shape } from '../output/line-reader.js';

/** The line by which a tool says that coverage is below its floor, read as a failure of the check `coverage`. */
export const missedFloor = (tool: string, line: RegExp): Shape =>
  oneLine(line, ({ input }) => finding(tool, 'coverage', 'failed', input));
