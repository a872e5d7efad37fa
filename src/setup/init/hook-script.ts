// Where one more command goes in a hook's script, so that it runs and so do the others.

export interface HookLine {
  /** An offset in the script. */
  at: number;
  text: string;
}

const OTHER_LANGUAGE = /^#!(?!.*\b(ba|da|k|z|a)?sh\b)/;
/** The `#!` line, comments, options, and the line by which husky 8 takes over. */
const OPENING = /^(?:[ \t]*(?:#.*|set [-+].*|\. .*husky\.sh.*)?\r?\n)*/;
/** A line at the top level after which nothing runs. */
const LAST_LINE = /^(?:exit\b|exec +(?![\d<>]))/m;

const withoutComments = (script: string): string => script.replace(/^[ \t]*#.*/gm, '');

export function runsUs(script: string): boolean {
  const code = withoutComments(script);
  const ours = code.search(/^.*gate-mutate.*--staged/m);
  return ours !== -1 && !LAST_LINE.test(code.slice(0, ours));
}

/**
 * The line goes last where it can, after any formatter that mends the commit. It cannot if the script may end sooner,
 * or if a failure would then be lost. Gives nothing for a script that is not for a shell.
 */
export function lineFor(script: string, command: string, stopsAtFailure: boolean): HookLine | undefined {
  if (OTHER_LANGUAGE.test(script)) return undefined;
  const code = withoutComments(script).trimEnd();
  // Even `sh -e` goes on after a failed `a && b` or `! a`, and so after a block that ends in one.
  const losesFailure = /&&|(^|\s)!\s|\\$|\bset \+/.test(code) || !(stopsAtFailure || /^set -\w*e/m.test(code));
  if (code === '' || !(losesFailure || /\b(exec|exit|return)\b/.test(code))) {
    return { at: script.length, text: command };
  }
  return { at: OPENING.exec(script)![0].length, text: `${command} || exit` };
}

export function withLine(script: string, { at, text }: HookLine): string {
  const before = script.slice(0, at);
  return `${before}${/[^\n]$/.test(before) ? '\n' : ''}${text}\n${script.slice(at)}`;
}
