// What earlier runs found, for --failed and --budget. It only chooses and orders rows: no verdict comes from it.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { digest } from '../base/bytes.js';
import { groupBy } from '../base/collections.js';
import { readText } from '../base/paths.js';
import type { Project } from '../project/project.js';
import type { Result } from '../results/report.js';
import type { Selection } from '../select/select.js';

const entrySchema = z.object({
  /** When all of the row's results last passed. */
  provenAt: z.number(),
  /** The files of each result that did not pass. Null stands for the whole row. */
  failed: z.nullable(z.array(z.array(z.string()))),
});

/** By the id of the row. */
export type History = Map<string, z.infer<typeof entrySchema>>;

const fileOf = ({ journal, projectRoot, tableGlobs }: Project): string =>
  path.join(journal.state, `history-${digest(JSON.stringify([projectRoot, tableGlobs])).slice(0, 16)}.json`);

/** Empty if there is none that can be read. */
export function readHistory(project: Project): History {
  try {
    return new Map(z.array(z.tuple([z.string(), entrySchema])).parse(JSON.parse(readText(fileOf(project))!)));
  } catch {
    return new Map();
  }
}

/** `complete` are the ids of the rows whose every earlier failure was tried again. */
export function saveHistory(project: Project, { table }: Selection, results: Result[], complete: Set<string>): void {
  const history = readHistory(project);
  for (const [id, own] of groupBy(results, (result) => result.id)) {
    const { provenAt = 0, failed: earlier = [] } = history.get(id) ?? {};
    const tried = new Set(own.map(({ files }) => files.join('\0')));
    const untried = complete.has(id) ? [] : earlier?.filter((files) => !tried.has(files.join('\0')));
    const failures = own.filter(({ ok }) => !ok);
    // A row that cannot apply may have other files once it is mended.
    const wholeRow = !untried || failures.some(({ verdict }) => verdict === 'unapplied');
    const failed = wholeRow ? null : [...untried, ...failures.map(({ files }) => files)];
    history.set(id, { provenAt: complete.has(id) && failures.length === 0 ? Date.now() : provenAt, failed });
  }
  const ids = new Set(table.rows.map(({ id }) => id));
  const file = fileOf(project);
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(`${file}.${process.pid}`, JSON.stringify([...history].filter(([id]) => ids.has(id))));
    fs.renameSync(`${file}.${process.pid}`, file);
  } catch {
    // A read-only checkout has no history, and that is no reason to fail its run.
  }
}

/** Narrows a selection to what did not pass last time. With no history, that could be anything. */
export function onlyFailed(selection: Selection, history: History): Selection {
  const withNote = (note: string) => [...selection.notes, note];
  if (history.size === 0) {
    return { ...selection, notes: withNote('No earlier run is on record, so --failed leaves nothing out.') };
  }
  const failedOf = (id: string) => history.get(id)?.failed;
  const rows = selection.rows.filter(({ id }) => failedOf(id) === null || failedOf(id)?.length);
  const onlyFiles = new Map(
    rows.flatMap((row) => (failedOf(row.id) ? [[row, new Set(failedOf(row.id)!.flat())] as const] : [])),
  );
  const note =
    rows.length > 0
      ? 'Only what did not pass last time is run, and coverage is not judged.'
      : 'Nothing failed last time, so nothing was run.';
  return { ...selection, rows, onlyFiles, judged: new Set(), notes: withNote(note) };
}
