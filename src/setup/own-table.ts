import fs from 'node:fs';
import path from 'node:path';
import { toBytes, toText } from '../base/bytes.js';
import { type FileState, readState } from '../base/edit.js';
import { ancestors, isInside, resolveLinks } from '../base/paths.js';
import { indent } from '../base/words.js';
import { toChange } from '../mutate/change.js';
import { excerpt } from '../output/output.js';
import { runCommand } from '../run/commands.js';
import type { Lane } from '../run/lane.js';
import { Session } from '../run/session.js';
import { whyRed } from '../verdict/baseline.js';
import { draftRow } from './probe.js';

// A table is a file of the project like any other, so the gate may have something to say about it.

/** The text as the project's own Prettier would have it, if there is one and it would change only what is new. */
export async function formatted(session: Session, file: string, before: string, text: string): Promise<string> {
  const copy = session.workspaces[0]!;
  const folders = [...ancestors(copy.projectRoot)].filter((folder) => isInside(copy.repoRoot, folder));
  const prettier = folders.map((folder) => `${folder}/node_modules/.bin/prettier`).find((bin) => fs.existsSync(bin));
  const format = async (input: string) => {
    const answer = await runCommand(session, copy, {
      command: [prettier!, '--stdin-filepath', file],
      input: toBytes(input),
    });
    return answer.ok ? toText(answer.stdout) : undefined;
  };
  if (!prettier || (before !== '' && (await format(before)) !== before)) return text;
  return (await format(text)) || text;
}

/** A warning, if any of these lanes is red once a table file holds this text. */
export async function whyTableTrips(lanes: Lane[], file: string, text: string): Promise<string | undefined> {
  for (const lane of lanes) {
    const copy = lane.session.workspaces[0]!;
    const full = resolveLinks(path.resolve(copy.projectRoot, file));
    if (!isInside(copy.repoRoot, full)) return undefined;
    const before = readState(full) ?? null;
    const after: FileState = { kind: 'file', mode: before?.mode ?? 0o644, content: toBytes(text) };
    const changes = [toChange({ path: path.relative(copy.repoRoot, full), before, after })];
    lane.session.emit({ type: 'phase', text: `showing the new table to ${lane.title}` });
    const trial = await lane.run(copy, [
      { row: draftRow(file, []), files: [file], changes, env: {}, hide: [], diff: '' },
    ]);
    if (whyRed(lane.reader, trial) === undefined) continue;
    return [
      `Warning: ${file} itself now fails ${lane.title}. Format it, or reword the mutation so that the check does not see it.`,
      indent(excerpt(trial.output), '  │ '),
    ].join('\n');
  }
  return undefined;
}
