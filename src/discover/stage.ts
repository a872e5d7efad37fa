import path from 'node:path';
import { unique } from '../base/collections.js';
import { shellWord } from '../base/words.js';
import type { RepoFiles } from '../shell/repo-files.js';
import type { ToolCall } from '../tools/index.js';
import type { Piece } from './pieces.js';

export interface Stage {
  /** A command for /bin/sh that works alone. */
  run: string;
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
}

/** The node_modules/.bin folders that a package manager would put on PATH, as seen from `cwd`. */
function binPath(pieces: Piece[], cwd: string, files: RepoFiles): string {
  const folders = pieces.flatMap((piece) => files.upwards(piece.cwd).filter(files.packageIn));
  const relative = unique(folders.length > 0 ? folders : [cwd]).map((folder) =>
    path.join(path.relative(cwd, folder), 'node_modules/.bin'),
  );
  return `PATH="${relative.map((folder) => `$PWD/${folder.replace(/["$`\\]/g, '\\$&')}:`).join('')}$PATH"`;
}

/** A piece as a command, after all that it needs. */
export function commandOf(piece: Piece, files: RepoFiles): string {
  const all = [...piece.needs, piece];
  const withBin = all.filter(({ usesBin }) => usesBin);
  const bin = withBin.length > 0 ? binPath(withBin, piece.cwd, files) : undefined;
  if (all.length === 1 && (!bin || piece.shape === 'command')) return bin ? `${bin} ${piece.run}` : piece.run;
  const commands = all.map(({ run, cwd, shape, leaves }) => {
    const joinable = shape === 'list' ? `{ ${run}; }` : run;
    return cwd === piece.cwd || leaves === 'variables'
      ? joinable
      : `(cd ${shellWord(path.relative(piece.cwd, cwd))} && ${joinable})`;
  });
  return [...(bin ? [`export ${bin}`] : []), ...commands].join(' && ');
}

export function toStage(piece: Piece, env: Record<string, string>, files: RepoFiles): Stage {
  const surveys = [...piece.needs, piece].map(({ survey }) => survey);
  return {
    run: commandOf(piece, files),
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
