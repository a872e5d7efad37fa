// What is written out in a gate's script: its strings, patterns, numbers and the names of the keys that it reads.

/** A call of a function, or a shell command. */
export interface Call {
  name: string;
  start: number;
  end: number;
}

export interface Literal {
  /** A `pattern` is in JavaScript's syntax, whichever it was written in. */
  kind: 'text' | 'pattern' | 'number' | 'key';
  /** With a `hole` for each value that is filled in when the script runs. */
  text: string;
  start: number;
  end: number;
  ignoreCase?: boolean;
  /** The innermost one that it is an argument of. */
  call?: Call;
}

/** Stands for `${name}` in a literal. The name is empty where the value is more than a variable. */
export const hole = (expression: string): string => `\0${/^\w+$/.test(expression) ? expression : ''}\0`;

export const HOLE = /\0(\w*)\0/g;

/** The stretches of a text between its holes. */
export const piecesOf = (text: string): string[] => text.split(/\0\w*\0/);

export const hasHole = (text: string): boolean => text.includes('\0');

/** The literals of a script that stands inside another, such as Python in a here-document. */
export const shifted = (literals: Literal[], by: number): Literal[] =>
  literals.map(({ call, ...one }) => ({
    ...{ ...one, start: one.start + by, end: one.end + by },
    call: call && { ...call, start: call.start + by, end: call.end + by },
  }));
