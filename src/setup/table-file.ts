import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { toBytes, toText } from '../base/bytes.js';
import { type FileState, fingerprint, readState } from '../base/edit.js';
import { ancestors, isInside, type Location, readText, resolveLinks } from '../base/paths.js';
import { indent } from '../base/words.js';
import { describeGate } from '../discover/discover.js';
import { allTools, reads } from '../tools/index.js';
import type { GateRunner } from '../engine/gate-runner.js';
import type { Campaign } from '../engine/campaign.js';
import { toChange } from '../mutate/change.js';
import { excerpt } from '../output/output.js';
import { mayBeSettings } from '../files/kind.js';
import type { Trial } from '../strategies/strategy.js';
import { TABLE_FOLDER } from '../table/find.js';
import type { Gate } from '../table/model.js';
import { whyRed } from '../verdict/baseline.js';
import { create, namesIn } from '../workspace/files.js';

/** A table file as it is to be. */
export interface TableDraft {
  /** Relative to the project root. */
  file: string;
  text: string;
  /** Call it after the campaign, which ends by checking that the working tree is unchanged. */
  write(): void;
}

const FORMATTER_MS = 60_000;

/** The command with which the project's own formatter prints a text as it would have it in `file`. */
function formatterFor(project: Location, file: string, text: string): string[] | undefined {
  const folders = [...ancestors(project.projectRoot)].filter((folder) => isInside(project.repoRoot, folder));
  const spoken = [text, ...namesIn(project.projectRoot), readText(`${project.projectRoot}/package.json`) ?? ''].join();
  const found = allTools().flatMap(({ formatsInput }) => {
    const [program, ...args] = formatsInput?.(file) ?? [];
    if (program === undefined) return [];
    const installed = folders
      .map((folder) => `${folder}/node_modules/.bin/${program}`)
      .find((bin) => fs.existsSync(bin));
    return { argv: [installed ?? program, ...args], installed, isSpokenOf: spoken.includes(program) };
  });
  // One on the PATH counts only in a project that speaks of it. One that is only installed may be another package's.
  const spokenOf = found.filter(({ isSpokenOf }) => isSpokenOf);
  return (spokenOf.find(({ installed }) => installed) ?? found.find(({ installed }) => installed) ?? spokenOf[0])?.argv;
}

/** The text as the project's own formatter would have it, if there is one and it would change only what is new. */
async function formatted(project: Location, file: string, before: string, text: string): Promise<string> {
  const [program, ...args] = formatterFor(project, file, text) ?? [];
  if (program === undefined) return text;
  // Given its text as input, a formatter writes no file, so it needs no copy.
  const options = {
    cwd: project.projectRoot,
    encoding: 'buffer',
    stripFinalNewline: false,
    reject: false,
    timeout: FORMATTER_MS,
  } as const;
  const format = async (input: string) => {
    const { failed, stdout } = await execa(program, args, { ...options, input: toBytes(input) });
    return failed ? undefined : toText(Buffer.from(stdout));
  };
  if (before !== '' && (await format(before)) !== before) return text;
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
  project: Location,
  file: string,
  edit: (content: string) => Promise<string>,
  refuse: (cause: string) => Error,
): Promise<TableDraft> {
  const real = resolveLinks(path.resolve(project.projectRoot, file));
  const state = readState(real);
  const content = state ? toText(state.content) : '';
  const text = await formatted(project, file, content, await edit(content));
  const write = () => {
    if (!replaceFile(real, state, text, 0o644)) throw refuse('has just been edited');
  };
  return { file, text, write };
}

/** False for a gate that runs only well-known tools for source code, which saves a run of it. */
async function mayReadTable({ project }: Campaign, gate: Gate): Promise<boolean> {
  const { stages } = await describeGate(project, gate);
  const readsData = (tool: string) => reads([tool], 'yaml') || reads([tool], 'json');
  return stages.some(({ tools, files }) => tools.length === 0 || tools.some(readsData) || !files.every(mayBeSettings));
}

/** A table is a file of the project like any other. Gives the first of these gates that a draft would turn red. */
export async function trippedByTable(
  campaign: Campaign,
  runners: GateRunner[],
  { file, text }: TableDraft,
): Promise<{ runner: GateRunner; trial: Trial; warning: string } | undefined> {
  const [copy] = campaign.workspaces.all;
  const full = resolveLinks(path.resolve(copy.projectRoot, file));
  if (!isInside(copy.repoRoot, full)) return undefined;
  const before = readState(full) ?? null;
  const after = { kind: 'file', mode: before?.mode ?? 0o644, content: toBytes(text) } as const;
  const changes = [toChange({ path: path.relative(copy.repoRoot, full), before, after })];
  for (const runner of runners) {
    if (!(await mayReadTable(campaign, runner.baseline.reader.gate))) continue;
    campaign.emit({ type: 'phase', text: `showing the new table to ${runner.title}` });
    const trial = await runner.observe({ mutations: [{ changes, env: {}, hide: [] }] });
    if (whyRed(runner.baseline.reader, trial) === undefined) continue;
    const advice = `Have that check allow ${TABLE_FOLDER}/. Or format the table, or reword the mutation that the check sees.`;
    const warning = `Warning: ${file} itself now fails ${runner.title}. ${advice}\n${indent(excerpt(trial.output), '  │ ')}`;
    return { runner, trial, warning };
  }
  return undefined;
}

export const whyTableTrips = async (...tried: Parameters<typeof trippedByTable>): Promise<string | undefined> =>
  (await trippedByTable(...tried))?.warning;
