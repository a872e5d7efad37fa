// The table files as they are to be, with the rows and keys that the search has found.
import { asList, groupBy, unique } from '../../base/collections.js';
import { UsageError } from '../../base/errors.js';
import { indent } from '../../base/words.js';
import type { Campaign } from '../../engine/campaign.js';
import type { GateRunner } from '../../engine/gate-runner.js';
import { messageHolds } from '../../output/messages.js';
import { linesIn } from '../../search/complaints.js';
import type { FoundRow } from '../../search/rows.js';
import { AUDIT_TABLE } from '../../table/find.js';
import type { Gate, Table } from '../../table/model.js';
import { fileForRows } from '../draft-table.js';
import { draftFile, type TableDraft, trippedByTable } from '../table-file.js';
import { rowText, tableText, withAdditions } from '../table-text.js';
import type { GateResult } from './auto.js';
import { marked, withEscapes } from './disguise.js';
import { withGateKeys } from './gate-keys.js';

/** The drafts of the table files, those with a gate's keys first. `hides` tells the rows whose text a gate must not see. */
export async function draftsOf(
  { project }: Pick<Campaign, 'project'>,
  table: Table,
  results: GateResult[],
  hides: (row: FoundRow) => boolean,
): Promise<TableDraft[]> {
  const fruitful = results.filter(({ rows }) => rows.length > 0);
  const isOnlyGateOfItsRows = (gate: Gate) => {
    const beside = [...table.gates.values()].filter(
      ({ place }) => table.gates.size === 1 || place.file === fileForRows(table, gate.name),
    );
    return gate.file === undefined && gate.place.file !== AUDIT_TABLE && beside.length === 1 && beside[0] === gate;
  };
  const rowsOf = ({ gate, rows }: GateResult) =>
    rows.map((found) => {
      const { label, says, ...rest } = found.row;
      const row = {
        ...(label && { label }),
        ...(!isOnlyGateOfItsRows(gate) ? { gate: gate.name } : {}),
        ...(says && { says }),
        ...rest,
      };
      return found.planted !== undefined && hides(found) ? { ...marked(row, found.planted), files: row.files } : row;
    });
  const byFile = groupBy(fruitful, ({ gate }) => fileForRows(table, gate.name));
  const keyed = groupBy(
    fruitful.filter(({ keys }) => Object.keys(keys).length > 0),
    ({ gate }) => gate.place.file,
  );
  const drafts: TableDraft[] = [];
  for (const file of unique([...keyed.keys(), ...byFile.keys()])) {
    const rows = (byFile.get(file) ?? []).flatMap(rowsOf);
    const byHand = (cause: string) =>
      new UsageError(`${file} ${cause}. Add these rows by hand:\n${indent(withEscapes(rows.map(rowText).join('\n')))}`);
    async function edit(content: string): Promise<string> {
      for (const { gate, keys } of keyed.get(file) ?? []) {
        content = await withGateKeys(content, file, gate.name, keys, gate.file !== undefined);
      }
      return withEscapes(content === '' ? tableText({ rows }) : await withAdditions(content, file, { rows }));
    }
    const refuse = () => Promise.reject(byHand('is laid out so that it cannot be appended to'));
    drafts.push(await draftFile(project, file, (content) => edit(content).catch(refuse), byHand));
  }
  return drafts;
}

/** Drafts that the gates do not fail on. First the rows of the checks that the table trips are disguised, and then all. */
export async function quietDrafts(
  campaign: Campaign,
  table: Table,
  results: GateResult[],
  runners: GateRunner[],
): Promise<{ drafts: TableDraft[]; warnings: string[] }> {
  const hidden = new Set<FoundRow>();
  for (let attempt = 0; ; attempt++) {
    const drafts = await draftsOf(campaign, table, results, (row) => hidden.has(row));
    const tripped = [];
    for (const draft of drafts) tripped.push(...asList(await trippedByTable(campaign, runners, draft)));
    if (tripped.length === 0 || attempt === 2) return { drafts, warnings: tripped.map(({ warning }) => warning) };
    const said = tripped.flatMap(({ runner, trial }) =>
      linesIn(trial).filter((line) => !runner.baseline.trial.output.includes(line)),
    );
    for (const found of results.flatMap(({ rows }) => rows)) {
      if (attempt > 0 || said.some((line) => messageHolds(line, found.row.says ?? found.row.label!))) {
        hidden.add(found);
      }
    }
  }
}
