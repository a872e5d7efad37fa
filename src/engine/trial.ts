import fs from 'node:fs';
import path from 'node:path';
import type { Edit, GitMode } from '../base/edit.js';
import { LIMITS } from '../base/limits.js';
import { lstat, resolveLinks, toProjectPath } from '../base/paths.js';
import { contentOf, type Mutation, toEdits } from '../mutate/change.js';
import { type Broken, type Reader, readObservation } from '../output/observation.js';
import { outputOf } from '../output/output.js';
import { pathWithout } from '../process/hide.js';
import type { Trial } from '../strategies/strategy.js';
import type { Command, Variables } from '../table/model.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Shell } from './commands.js';

export interface TrialSpec {
  reader: Reader;
  command: Command;
  /** Over the gate's own. */
  env: Variables;
  timeoutMs: number;
  /** None for a baseline. */
  mutations: Mutation[];
  git: GitMode;
}

function brokenBy(edits: Edit[], workspace: Workspace): Broken {
  let texts: ReturnType<Broken['texts']> | undefined;
  const textOf = (state: Edit['before']) => contentOf(state).toString().normalize('NFC');
  return {
    paths: edits.flatMap((edit) => [edit.path, toProjectPath(workspace, edit.path)]),
    texts: () => (texts ??= edits.map(({ before, after }) => ({ before: textOf(before), after: textOf(after) }))),
  };
}

/** Gives a function that tells whether a file has been written since. */
function watchForWrite(file: string): () => boolean {
  const before = lstat(file);
  return () => {
    const after = lstat(file);
    if (!after?.isFile() || after.size > LIMITS.outputBytes) return false;
    return after.ino !== before?.ino || after.mtimeMs !== before.mtimeMs;
  };
}

/** Applies the mutations, runs the gate, restores the workspace and reads the output. */
export async function runTrial(shell: Shell, workspace: Workspace, spec: TrialSpec): Promise<Trial> {
  const { reader, mutations, command, timeoutMs, git } = spec;
  const { gate } = reader;
  shell.signal.throwIfAborted();
  const changes = mutations.flatMap((mutation) => mutation.changes);
  const edits = toEdits(workspace.repoRoot, changes);
  const cwd = path.resolve(workspace.projectRoot, gate.cwd);
  const env = shell.environment(workspace, cwd, gate.env, spec.env, ...mutations.map((mutation) => mutation.env));
  const hidden = mutations.flatMap((mutation) => mutation.hide);
  if (hidden.length > 0) env.PATH = pathWithout(hidden, env.PATH, cwd, shell.scratch.folder);

  const log = shell.newFile('log');
  const stdout = reader.format.document && !gate.reportFile ? shell.newFile('out') : undefined;
  const reportFile = gate.reportFile && resolveLinks(path.resolve(workspace.projectRoot, gate.reportFile));
  let report: string | undefined;
  let ending;
  try {
    await workspace.apply({ edits, git, outputs: reportFile ? [path.relative(workspace.repoRoot, reportFile)] : [] });
    const wasWritten = reportFile ? watchForWrite(reportFile) : undefined;
    ending = await shell.runner.run({ command, cwd, env, timeoutMs, log, stdout });
    if (wasWritten?.()) fs.copyFileSync(reportFile!, (report = shell.newFile('report')));
  } finally {
    await workspace.restore();
  }
  const read = (file?: string) => (file === undefined ? undefined : outputOf(file));
  const broken = brokenBy(edits, workspace);
  return {
    ...readObservation(reader, { ending, output: outputOf(log), stdout: read(stdout), report: read(report), broken }),
    log,
    discard: () => [log, stdout, report].forEach((file) => file && fs.rmSync(file, { force: true })),
  };
}
