import fs from 'node:fs';
import path from 'node:path';
import type { Edit, GitMode } from '../base/edit.js';
import { LIMITS } from '../base/limits.js';
import { lstat, resolveLinks, toProjectPath } from '../base/paths.js';
import { contentOf, toEdits } from '../mutate/change.js';
import type { Mutant } from '../mutate/plan.js';
import { type Observation, type Reader, readObservation } from '../output/observation.js';
import { outputOf } from '../output/output.js';
import { pathWithout } from '../process/hide.js';
import type { Command, Variables } from '../table/model.js';
import type { Broken } from '../verdict/mention.js';
import type { Workspace } from '../workspace/workspace.js';
import { environment } from './commands.js';
import type { Session } from './session.js';

export interface Order {
  reader: Reader;
  command: Command;
  /** Over the gate's own. */
  env: Variables;
  timeoutMs: number;
  /** None for a baseline, several for a pool. */
  mutants: Mutant[];
  git: GitMode;
}

/** A trial with its files, which last until it is discarded. */
export interface Recorded extends Observation {
  broken: Broken;
  log: string;
  discard(): void;
}

function brokenBy(edits: Edit[], workspace: Workspace): Broken {
  let texts: ReturnType<Broken['texts']> | undefined;
  const textOf = (state: Edit['before']) => contentOf(state).toString().normalize('NFC');
  return {
    paths: edits.flatMap((edit) => [edit.path, toProjectPath(workspace, edit.path)]),
    texts: () => (texts ??= edits.map(({ before, after }) => ({ before: textOf(before), after: textOf(after) }))),
  };
}

/** Tells whether a file is written between now and then. */
function watch(file: string | undefined): () => boolean {
  const before = file === undefined ? undefined : lstat(file);
  return () => {
    const after = file === undefined ? undefined : lstat(file);
    if (!after?.isFile() || after.size > LIMITS.outputBytes) return false;
    return after.ino !== before?.ino || after.mtimeMs !== before.mtimeMs;
  };
}

/** Applies, runs the gate, and restores. */
export async function runTrial(session: Session, workspace: Workspace, order: Order): Promise<Recorded> {
  const { reader, mutants } = order;
  const { gate } = reader;
  session.signal.throwIfAborted();
  const edits = toEdits(
    workspace.repoRoot,
    mutants.flatMap((mutant) => mutant.changes),
  );
  const cwd = path.resolve(workspace.projectRoot, gate.cwd);
  const env = environment(session, workspace, cwd, gate.env, order.env, ...mutants.map((mutant) => mutant.env));
  const hidden = mutants.flatMap((mutant) => mutant.hide);
  if (hidden.length > 0) env.PATH = pathWithout(hidden, env.PATH, cwd, session.scratch.folder);

  const log = session.file('log');
  const stdout = reader.format.document && !gate.reportFile ? session.file('out') : undefined;
  const reportFile = gate.reportFile && resolveLinks(path.resolve(workspace.projectRoot, gate.reportFile));
  let report: string | undefined;
  let ending;
  try {
    await workspace.apply(edits, order.git, reportFile ? [path.relative(workspace.repoRoot, reportFile)] : []);
    const wasWritten = watch(reportFile);
    ending = await session.runner.run({ command: order.command, cwd, env, timeoutMs: order.timeoutMs, log, stdout });
    if (wasWritten()) fs.copyFileSync(reportFile!, (report = session.file('report')));
  } finally {
    await workspace.restore();
  }
  const read = (file?: string) => (file === undefined ? undefined : outputOf(file));
  return {
    ...readObservation(reader, { ending, output: outputOf(log), stdout: read(stdout), report: read(report) }),
    broken: brokenBy(edits, workspace),
    log,
    discard: () => [log, stdout, report].forEach((file) => file && fs.rmSync(file, { force: true })),
  };
}
