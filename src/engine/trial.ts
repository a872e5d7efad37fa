import fs from 'node:fs';
import path from 'node:path';
import { asList, sumOf } from '../base/collections.js';
import type { Edit, GitMode } from '../base/edit.js';
import { CannotMeasure } from '../base/errors.js';
import { isGlob } from '../base/globs.js';
import { LIMITS, megabytes } from '../base/limits.js';
import { lstat, resolveLinks, toProjectPath } from '../base/paths.js';
import { contentOf, type Mutation, toEdits } from '../mutate/change.js';
import { type Broken, type Observation, type Reader, readObservation } from '../output/observation.js';
import { detach, excerpt, outputOf } from '../output/output.js';
import { sourcesIn } from '../output/sources.js';
import { pathWithout } from '../process/hide.js';
import type { Trial } from '../strategies/strategy.js';
import type { Command, Variables } from '../table/model.js';
import type { Evidence, Workspace } from '../workspace/workspace.js';
import type { Shell } from './commands.js';
import { harmlessEdit } from './harmless.js';

export interface TrialSpec {
  reader: Reader;
  command: Command;
  /** Over the gate's own. */
  env: Variables;
  timeoutMs: number;
  /** None for a baseline. */
  mutations: Mutation[];
  /** Edit the files of the mutations harmlessly instead. */
  harmless?: boolean;
  git: GitMode;
}

const MOST_EVIDENCE = 200;
const KEPT_OF_OVERFLOW = 1024 * 1024;

function brokenBy(edits: Edit[], workspace: Workspace): Broken {
  const textOf = (state: Edit['before']) => contentOf(state).toString().normalize('NFC');
  return {
    paths: edits.flatMap((edit) => [edit.path, toProjectPath(workspace, edit.path)]),
    // One file at a time, since a sweep may break many thousands.
    *texts() {
      for (const { before, after } of edits) yield { before: textOf(before), after: textOf(after) };
    },
  };
}

/** The files that `reportFile` names now. A plain path counts before it exists. */
async function reportFiles({ projectRoot }: Workspace, pattern: string | undefined): Promise<string[]> {
  if (pattern === undefined) return [];
  const isPlain = !isGlob(pattern) || lstat(path.resolve(projectRoot, pattern));
  const options = { cwd: projectRoot, dot: true, followSymbolicLinks: false, suppressErrors: true };
  const files = isPlain ? [pattern] : (await import('fast-glob')).default.sync(pattern, options).sort();
  return files.map((file) => resolveLinks(path.resolve(projectRoot, file)));
}

/** Changes whenever a file is written. */
function versionOf(file: string): string | undefined {
  const stats = lstat(file);
  return stats?.isFile() ? `${stats.ino} ${stats.mtimeMs}` : undefined;
}

/** Joins report files into one that outlasts the restore. */
function keepReports(shell: Shell, files: string[]): string | undefined {
  if (files.length === 0) return undefined;
  if (sumOf(files, (file) => fs.statSync(file).size) > LIMITS.outputBytes) {
    throw new CannotMeasure(
      `The gate wrote more than the limit of ${megabytes(LIMITS.outputBytes)} to its "reportFile". Make it report less.`,
    );
  }
  const report = shell.newFile('report');
  for (const file of files) fs.appendFileSync(report, Buffer.concat([fs.readFileSync(file), Buffer.from('\n')]));
  return report;
}

/** The lines that could pass for a failure if a later trial printed them again. Where none names a check, those at the end. */
function evidenceIn(observation: Observation, { labels }: Reader): Evidence {
  const lines = new Set<string>();
  for (const { status, text } of observation.diagnostics()) {
    if ((status === 'failed' || status === 'warned') && lines.add(detach(text)).size === MOST_EVIDENCE) break;
  }
  const found =
    lines.size > 0 || observation.ending.exitCode === 0 ? [...lines] : excerpt(observation.output).split('\n');
  return {
    lines: found.map((line) => line.replace(/…$/, '').trim()).filter((line) => line.length > 4),
    labels: [...labels],
  };
}

/** Applies the mutations, runs the gate, restores the workspace and reads the output. */
export async function runTrial(shell: Shell, workspace: Workspace, spec: TrialSpec): Promise<Trial> {
  const { reader, harmless, command, timeoutMs, git } = spec;
  const { gate } = reader;
  shell.signal.throwIfAborted();
  const planned = toEdits(
    workspace.repoRoot,
    spec.mutations.flatMap(({ changes }) => changes),
  );
  const edits = harmless ? planned.flatMap(harmlessEdit) : planned;
  const mutations = harmless ? [] : spec.mutations;
  const cwd = path.resolve(workspace.projectRoot, gate.cwd);
  const env = shell.environment(workspace, cwd, gate.env, spec.env, ...mutations.map((mutation) => mutation.env));
  const hidden = mutations.flatMap((mutation) => mutation.hide);
  if (hidden.length > 0) env.PATH = pathWithout(hidden, env.PATH, cwd, shell.scratch.folder);

  const log = shell.newFile('log');
  const stdout = reader.format.document && !gate.reportFile ? shell.newFile('out') : undefined;
  const { repoRoot } = workspace;
  const earlier = await reportFiles(workspace, gate.reportFile);
  const message = mutations.find((mutation) => mutation.message !== undefined)?.message;
  const opened = new Map<string, boolean>();
  let report, ending;
  try {
    await workspace.apply({ edits, git, message, outputs: earlier.map((file) => path.relative(repoRoot, file)) });
    const versions = new Map(earlier.map((file) => [file, versionOf(file)]));
    ending = await shell.runner.run({ command, cwd, env, timeoutMs, log, stdout });
    for (const { path: file } of edits) {
      const wasOpened = workspace.wasOpened?.(file);
      if (wasOpened !== undefined) opened.set(file, wasOpened);
    }
    const isNew = (file: string) => ![undefined, versions.get(file)].includes(versionOf(file));
    report = keepReports(shell, (await reportFiles(workspace, gate.reportFile)).filter(isNew));
  } finally {
    await workspace.restore();
  }
  // Output past the limit is no evidence, and would take long to read.
  if (ending.how === 'overflow') {
    for (const file of [log, ...asList(stdout)]) {
      fs.truncateSync(file, Math.min(fs.statSync(file).size, KEPT_OF_OVERFLOW));
    }
  }
  const read = (file?: string) => (file === undefined ? undefined : outputOf(file));
  const broken = brokenBy(edits, workspace);
  const observation = readObservation(reader, {
    ending,
    output: outputOf(log),
    stdout: read(stdout),
    report: read(report),
    secrets: shell.scratch.secrets,
    broken,
    source: sourcesIn(repoRoot, cwd, (file) => {
      const edit = edits.find((one) => one.path === file);
      return edit && contentOf(edit.after).toString();
    }),
  });
  if (mutations.length > 0) await workspace.forget?.(() => evidenceIn(observation, reader));
  return {
    ...observation,
    ...{ repoRoot, opened, log },
    discard: () => [log, stdout, report].forEach((file) => file && fs.rmSync(file, { force: true })),
  };
}
