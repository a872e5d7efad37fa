import path from 'node:path';
import { cached } from '../base/cached.js';
import type { Program } from '../shell/follow.js';
import { type RepoFiles, tryYaml } from '../shell/repo-files.js';
import { toolNamed, toolOfProgram, toolsOf } from '../tools/index.js';
import type { Hooks } from '../tools/tool.js';

const parsed = cached(tryYaml);

/** The hooks that a program runs, if it is a runner of git hooks. */
export function hooksOf(program: Pick<Program, 'argv' | 'env' | 'launchers'>, files: RepoFiles): Hooks | undefined {
  const { repoRoot } = files.location;
  const read = toolOfProgram(program.argv)?.hooksOf;
  if (!read || toolsOf(program).length === 0) return undefined;
  return read(program, {
    read: (file) => parsed(files.text(path.resolve(repoRoot, file)) ?? ''),
    files: () => files.walk(repoRoot),
    toolNamed,
  });
}
