// Reads the command lines of other programs.
import path from 'node:path';

export interface Arguments {
  flags: Map<string, string[]>;
  operands: string[];
  /** What follows `--`, or the operand at which reading stopped. */
  rest: string[];
}

/** Reads another program's arguments, given only which of its flags take a value. */
export function readArguments(args: string[], valued: string, mostOperands = Infinity): Arguments {
  const takesValue = valued.split(' ');
  const read: Arguments = { flags: new Map(), operands: [], rest: [...args] };
  const { flags, operands, rest } = read;
  while (rest.length > 0 && (operands.length < mostOperands || (mostOperands === 0 && rest[0]!.startsWith('-')))) {
    const arg = rest.shift()!;
    if (arg === '--') break;
    const [flag = '', value] = arg.split(/=(.*)/s);
    if (!/^-./.test(arg)) operands.push(arg);
    else {
      flags.set(flag, [...(flags.get(flag) ?? []), value ?? (takesValue.includes(flag) ? (rest.shift() ?? '') : '')]);
    }
  }
  return read;
}

export const valuesOf = ({ flags }: Arguments, names: string): string[] =>
  names.split(' ').flatMap((name) => flags.get(name) ?? []);

export const hasFlag = (read: Arguments, names: string): boolean => valuesOf(read, names).length > 0;

/** `./node_modules/.bin/eslint`, `eslint@9` and `python3.12` are `eslint`, `eslint` and `python`. */
export function programName(word: string): string {
  if (/^[a-z-]+$/.test(word)) return word === 'gmake' ? 'make' : word;
  return path.basename(word.replace(/(.)@[^/]*$/, '$1')).replace(/^(python|pip)[\d.]+$/, '$1');
}
