// Runs a tool to ask it something, and reads the files around it.
import fs from 'node:fs';
import path from 'node:path';
import glob from 'fast-glob';
import { ignoreErrno } from '../base/errors.js';
import { ancestors, isInside, readText } from '../base/paths.js';
import { shellWord } from '../base/words.js';
import { type Asking, NoAnswer, type Ran } from './answers.js';

/** A path that the tool has given or is given, as a question or an answer has it. */
export const fromRoot = ({ root, cwd }: Asking, file: string): string => path.relative(root, path.resolve(cwd, file));

export const absolute = ({ root }: Asking, file: string): string => path.resolve(root, file);

/** The text of a file of the project, which is empty if there is no such file. */
export const textOf = (asking: Asking, file: string): string =>
  ignoreErrno(['EISDIR'], () => readText(absolute(asking, file))) ?? '';

/** The first file with one of these names in a folder or above it, within the project. */
export const nearest = (asking: Asking, names: string[], folder = asking.cwd): string | undefined =>
  [...ancestors(folder)]
    .filter((one) => isInside(asking.root, one))
    .flatMap((one) => names.map((name) => path.join(one, name)))
    .filter((file) => fs.existsSync(file))
    .map((file) => fromRoot(asking, file))[0];

/** The call's arguments as the tool gets them. A plain shell reads `**` as `*`, and leaves a glob that matches nothing. */
export const argumentsOf = ({ argv, unquoted = [], cwd }: Asking): string[] =>
  argv.slice(1).flatMap((word) => {
    const options = { cwd, onlyFiles: false, globstar: false, braceExpansion: false, extglob: false };
    const found = unquoted.includes(word) ? glob.sync(word.replace(/\*+/g, '*'), options) : [];
    return found.length > 0 ? found.sort() : word;
  });

/** Arguments without some flags. Both lists have spaces between the flags; those of `valued` take a value. */
export function without(args: string[], switches: string, valued = ''): string[] {
  const [plain, withValue] = [switches.split(' '), valued.split(' ')];
  const isDropped = (arg: string, at: number) =>
    [...plain, ...withValue].includes(arg.replace(/=.*/s, '')) || (at > 0 && withValue.includes(args[at - 1]!));
  return args.filter((arg, at) => !isDropped(arg, at));
}

/** Runs the installation of the tool that the gate runs, with other arguments. `added` goes at the end of the gate's variables. */
export function runTool(asking: Asking, args: string[], added: Record<string, string> = {}): Promise<Ran> {
  const { argv, launcher = [], cwd, isIncomplete } = asking;
  if (isIncomplete) throw new NoAnswer(`some arguments of ${asking.tool} are only known when the gate runs`);
  const bins = [...ancestors(cwd)]
    .map((folder) => path.join(folder, 'node_modules/.bin'))
    .filter((one) => fs.existsSync(one));
  const script = [
    ...(bins.length > 0 ? [`PATH=${shellWord(bins.join(':'))}:$PATH`] : []),
    ...Object.entries(added).map(([name, value]) => {
      const separator = name.endsWith('PATH') ? ':' : ' ';
      return `export ${name}="\${${name}:+$${name}${separator}}"${shellWord(value)}`;
    }),
    'exec "$@"',
  ];
  return asking.run(['sh', '-c', script.join('; '), 'sh', ...launcher, ...argv.slice(0, 1), ...args], {
    env: asking.env,
  });
}

export const noAnswer = ({ tool }: Asking, { said }: Ran): NoAnswer =>
  new NoAnswer(`${tool} did not answer: ${said.trim() || 'it printed nothing'}`);

/** What the tool prints, if it exits 0. */
export async function outputOf(asking: Asking, args: string[]): Promise<string> {
  const ran = await runTool(asking, args);
  if (!ran.ok) throw noAnswer(asking, ran);
  return ran.stdout;
}

/** The JSON that a run has printed, or has written to `file`. */
export function jsonOf<T>(asking: Asking, ran: Ran, file?: string): T {
  try {
    return JSON.parse(file === undefined ? ran.stdout : (readText(file) ?? '')) as T;
  } catch {
    throw noAnswer(asking, ran);
  }
}

/** Writes a script for the tool to load, outside the project. */
export function newScript(asking: Asking, extension: string, text: string): string {
  const file = asking.newFile(extension);
  fs.writeFileSync(file, text);
  return file;
}

/** The version that the tool prints. */
export const versionOf = async (asking: Asking): Promise<string> =>
  /\d+\.\d+\S*/.exec(await outputOf(asking, ['--version']))?.[0] ?? '';
