import type { Format, Status } from '../format.js';

const HOOK = /^(\S.{0,500}?)\.+(?:\([^()\n]*\))?(Passed|Failed|Skipped)$/gm;

export const preCommit: Format = {
  *read({ output, isLabel }) {
    for (const [line, name, status] of output.matches(HOOK)) {
      // A name may end in a full stop, which the dots swallow.
      const whole = isLabel(`${name}.`) ? `${name}.` : name!;
      yield { name: whole, status: status!.toLowerCase() as Status, line, idle: line.includes('(no files to check)') };
    }
  },
};
