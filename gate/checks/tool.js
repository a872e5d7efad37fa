import { execa } from 'execa';

/** A check that passes if a program exits 0. The program runs once, however often the check is asked. */
export function tool(program, ...args) {
  let running;
  return async () => {
    const { failed, all, shortMessage } = await (running ??= execa(program, args, {
      preferLocal: true,
      all: true,
      reject: false,
    }));
    return failed ? [all || shortMessage] : [];
  };
}
