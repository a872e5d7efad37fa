import fs from 'node:fs';
import path from 'node:path';
import { toBytes, toText } from '../base/bytes.js';
import { type FileState, fingerprint, readState } from '../base/edit.js';
import { ancestors, isInside, resolveLinks } from '../base/paths.js';
import { indent } from '../base/words.js';
import type { GateRunner } from '../engine/gate-runner.js';
import type { Session } from '../engine/session.js';
import { toChange } from '../mutate/change.js';
import { excerpt } from '../output/output.js';
import { whyRed } from '../verdict/baseline.js';
import { create } from '../workspace/files.js';

/** A table file as it is to be. */
export interface TableDraft {
  /** Relative to the project root. */
  file: string;
  text: string;
  /** Call it after the session, which ends by checking that the working tree is unchanged. */
  write(): void;
}

/** The text as the project's own Prettier would have it, if there is one and it would change only what is new. */
async function formatted(session: Session, file: string, before: string, text: string): Promise<string> {
  const copy = session.workspaces.all[0];
  const folders = [...ancestors(copy.projectRoot)].filter((folder) => isInside(copy.repoRoot, folder));
  const prettier = folders.map((folder) => `${folder}/node_modules/.bin/prettier`).find((bin) => fs.existsSync(bin));
  const format = async (input: string) => {
    const answer = await session.shell.runCommand(copy, {
      command: [prettier!, '--stdin-filepath', file],
      input: toBytes(input),
    });
    return answer.failure ? undefined : toText(answer.stdout);
  };
  if (!prettier || (before !== '' && (await format(before)) !== before)) return text;
  return (await format(text)) || text;
}

/** Writes a file whole or not at all, unless it is no longer as it was read. `mode` is for a new one. */
export function replaceFile(file: string, read: FileState | null | undefined, text: string, mode: number): boolean {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const temporary = `${file}.${process.pid}.tmp`;
  try {
    create(temporary, { kind: 'file', mode: read?.mode ?? mode, content: toBytes(text) }, true);
    const isAsRead = fingerprint(readState(file)) === fingerprint(read);
    if (isAsRead) fs.renameSync(temporary, file);
    return isAsRead;
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

/** Edits a table file in memory. `refuse` makes the error for a file that changes before the draft is written. */
export async function draftFile(
  session: Session,
  file: string,
  edit: (content: string) => Promise<string>,
  refuse: (cause: string) => Error,
): Promise<TableDraft> {
  const real = resolveLinks(path.resolve(session.project.projectRoot, file));
  const state = readState(real);
  const content = state ? toText(state.content) : '';
  const text = await formatted(session, file, content, await edit(content));
  const write = () => {
    if (!replaceFile(real, state, text, 0o644)) throw refuse('has just been edited');
  };
  return { file, text, write };
}

/** A table is a file of the project like any other. Gives a warning if a draft would turn one of these gates red. */
export async function whyTableTrips(
  session: Session,
  runners: GateRunner[],
  { file, text }: TableDraft,
): Promise<string | undefined> {
  const [copy] = session.workspaces.all;
  const full = resolveLinks(path.resolve(copy.projectRoot, file));
  if (!isInside(copy.repoRoot, full)) return undefined;
  const before = readState(full) ?? null;
  const after = { kind: 'file', mode: before?.mode ?? 0o644, content: toBytes(text) } as const;
  const changes = [toChange({ path: path.relative(copy.repoRoot, full), before, after })];
  for (const runner of runners) {
    session.emit({ type: 'phase', text: `showing the new table to ${runner.title}` });
    const trial = await runner.observe([{ changes, env: {}, hide: [] }]);
    if (whyRed(runner.baseline.reader, trial) === undefined) continue;
    return [
      `Warning: ${file} itself now fails ${runner.title}. Format it, or reword the mutation so that the check does not see it.`,
      indent(excerpt(trial.output), '  │ '),
    ].join('\n');
  }
  return undefined;
}
