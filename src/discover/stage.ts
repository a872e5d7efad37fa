import path from 'node:path';
import { unique } from '../base/collections.js';
import type { Place } from '../base/paths.js';
import { escaped, shellWord } from '../base/words.js';
import { withoutLaunchers } from '../shell/follow.js';
import type { RepoFiles } from '../shell/repo-files.js';
import type { Script } from '../shell/state.js';
import { tasksOf } from '../shell/tasks/resolve.js';
import type { ToolCall } from '../tools/index.js';
import type { Piece } from './pieces.js';
import { survey } from './survey.js';

export interface Stage {
  /** A command for /bin/sh that works alone. */
  run: string;
  /** `run` without what it `needs`, for a folder in which those commands have run. */
  own: string;
  /** The builds and other set-up that must run first, in order. Each is a command for /bin/sh in `cwd`. */
  needs: string[];
  /** For people: its own command, with package scripts spelled out. */
  command: string;
  /** Where that is written, relative to the project root. */
  place: Place;
  /** The flag by which it, or a command that it needs, rewrites files. It must only be run in a copy. */
  rewrites?: string;
  /** Relative to the project root. */
  cwd: string;
  env: Record<string, string>;
  /** The name of the package script or make target that it is, or is a part of. */
  name?: string;
  /** The text that it runs, as far as that is known. */
  script: string;
  /** The commands of known tools that it runs, such as `ruff check`. */
  tools: string[];
  /** Each call of a known tool that is written in a script. Those of the commands that it needs first are left out. */
  calls: ToolCall[];
  /** The programs that it finds on PATH, or looks for there. */
  programs: string[];
  /** The project's own files that hold its commands, relative to the project root. */
  files: string[];
  /** `tools` and `files` without those of the commands that it needs, and without the scripts that it was taken out of. */
  itself: { tools: string[]; files: string[] };
}

/** The node_modules/.bin folders that a package manager would put on PATH, as seen from `cwd`. */
function binPath(pieces: Piece[], cwd: string, files: RepoFiles): string {
  const folders = pieces.flatMap((piece) => files.upwards(piece.cwd).filter(files.packageIn));
  const relative = unique(folders.length > 0 ? folders : [cwd]).map((folder) =>
    path.join(path.relative(cwd, folder), 'node_modules/.bin'),
  );
  return `PATH="${relative.map((folder) => `$PWD/${folder.replace(/["$`\\]/g, '\\$&')}:`).join('')}$PATH"`;
}

/** Pieces as one command that starts in `start`. */
function joined(all: Piece[], start: string, files: RepoFiles): string {
  const [piece] = all;
  const withBin = all.filter(({ usesBin }) => usesBin);
  const bin = withBin.length > 0 ? binPath(withBin, start, files) : undefined;
  if (all.length === 1 && piece?.cwd === start && (!bin || piece.shape === 'command')) {
    return bin ? `${bin} ${piece.run}` : piece.run;
  }
  const commands = all.map(({ run, cwd, shape, leaves }) => {
    const joinable = shape === 'list' ? `{ ${run}; }` : run;
    return cwd === start || leaves === 'variables'
      ? joinable
      : `(cd ${shellWord(path.relative(start, cwd))} && ${joinable})`;
  });
  return [...(bin ? [`export ${bin}`] : []), ...commands].join(' && ');
}

/** A piece as a command, after all that it needs. */
export const commandOf = (piece: Piece, files: RepoFiles): string => joined([...piece.needs, piece], piece.cwd, files);

const DEEPEST_SCRIPT = 5;

/** A script's text, with each call of a package script replaced by the text of that script. */
function spelledOut(script: Script, files: RepoFiles, depth = 0): string {
  let { text } = script;
  for (const call of depth < DEEPEST_SCRIPT ? survey(script, files).calls : []) {
    const tasks = tasksOf(withoutLaunchers(call), files)?.tasks ?? [];
    if (tasks.length === 0 || tasks.some(({ kind, cwd }) => kind !== 'script' || cwd !== call.cwd)) continue;
    const inner = tasks.flatMap(({ scripts }) => scripts.map((one) => spelledOut(one, files, depth + 1))).join(' && ');
    const written = call.written.join(' ');
    const grouped = written !== text.trim() && /[;&|]/.test(inner) ? `(${inner})` : inner;
    text = text.replace(new RegExp(`${escaped(written)}(?![\\w:-])`), () => grouped);
  }
  return text;
}

export const placeIn = (files: RepoFiles, { file, line }: Place): Place => ({ file: files.relative(file), line });

export function toStage(piece: Piece, env: Record<string, string>, files: RepoFiles): Stage {
  const surveys = [...piece.needs, piece].map(({ survey }) => survey);
  // Variables end with their shell, so they are set again for each command.
  const withVariables = (last: Piece, before: Piece[]) =>
    joined([...before.filter(({ leaves }) => leaves === 'variables'), last], piece.cwd, files);
  return {
    run: commandOf(piece, files),
    own: withVariables(piece, piece.needs),
    needs: piece.needs.flatMap((one, at) =>
      one.leaves === 'variables' ? [] : withVariables(one, piece.needs.slice(0, at)),
    ),
    command: spelledOut({ text: piece.run, cwd: piece.cwd, place: piece.place, options: {} }, files),
    place: placeIn(files, piece.place),
    itself: {
      tools: unique(piece.survey.tools),
      files: piece.survey.files.filter((file) => !piece.takenFrom?.includes(file)).map((file) => files.relative(file)),
    },
    rewrites: surveys.map(({ rewrites }) => rewrites).find(Boolean),
    cwd: files.relative(piece.cwd),
    env,
    name: piece.name,
    script: unique(surveys.flatMap(({ texts }) => texts)).join('\n'),
    tools: unique(surveys.flatMap(({ tools }) => tools)),
    calls: piece.survey.toolCalls.map((call) => ({ ...call, cwd: files.relative(call.cwd) })),
    programs: unique(surveys.flatMap(({ started }) => started)),
    files: unique(surveys.flatMap((one) => one.files)).map((file) => files.relative(file)),
  };
}
