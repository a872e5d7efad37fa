import { applyPatch, type StructuredPatch } from 'diff';
import { toBytes, toText } from '../base/bytes.js';
import { asList } from '../base/collections.js';
import type { FileState } from '../base/edit.js';
import { messageOf } from '../base/errors.js';
import { untilAborted } from '../base/promises.js';
import { planted, snippetFor } from '../probes/plant.js';
import { languageOf } from '../files/language.js';
import type { Step } from '../table/model.js';
import type { ProbeName, StepFunction } from '../table/schema.js';
import type { Draft } from './draft.js';
import { TextView } from './line-ends.js';
import { editAt } from './pointer.js';
import { replaceIn } from './replace.js';
import { Unapplied, withinTime } from './unapplied.js';

/** Pipes bytes through a shell command. Throws `Unapplied` if the command fails. */
export type Filter = (command: string, input: Buffer) => Promise<Buffer>;

export interface StepContext {
  filter: Filter;
  signal?: AbortSignal;
}

const newFile = (text: string): FileState => ({ kind: 'file', mode: 0o644, content: toBytes(text) });

export function insert(content: string, text: string, where: 'start' | 'end' | 'all'): string {
  const view = new TextView(content, text.includes('\r'));
  const { length } = view.text;
  const edited = view.replace([{ start: where === 'end' ? length : 0, end: where === 'start' ? 0 : length, text }]);
  return where === 'all' && content.startsWith('\ufeff') ? edited.slice(1) : edited;
}

async function callStep(call: StepFunction, content: string, file: string): Promise<string> {
  // Where every line ends in CRLF, it is given LF, and the line ends are put back.
  const crlf = content.includes('\r\n') && !/(?<!\r)\n/.test(content);
  let result: unknown;
  try {
    result = await withinTime('the function', () => call(crlf ? content.replaceAll('\r\n', '\n') : content, file));
  } catch (error) {
    throw error instanceof Unapplied
      ? error
      : new Unapplied(`the function threw for ${file}`, undefined, messageOf(error));
  }
  if (typeof result !== 'string') throw new Unapplied(`the function returned no text for ${file}`);
  return crlf ? result.replace(/\r?\n/g, '\r\n') : result;
}

function withProbe(probe: ProbeName, text: string, path: string): string {
  const language = languageOf(path, text);
  const snippet = language && snippetFor(probe, { path, language, text });
  if (!snippet) {
    throw new Unapplied(`the probe ${probe} does not suit ${path}`, 'write the fault itself, as an append step');
  }
  return planted({ path, language, text }, snippet, 'fault')!;
}

async function editText(step: Step, content: string, file: string): Promise<string> {
  if (step.probe) return withProbe(step.probe, content, file);
  if (step.append !== undefined) return insert(content, step.append, 'end');
  if (step.prepend !== undefined) return insert(content, step.prepend, 'start');
  if (step.write !== undefined) return insert(content, step.write, 'all');
  if (step.replace) return replaceIn(content, step.replace, file);
  if (step.call) return callStep(step.call, content, file);
  const removals = asList(step.unset).map((pointer) => [pointer, undefined] as const);
  for (const [pointer, value] of [...Object.entries(step.set ?? {}), ...removals]) {
    content = await editAt(content, file, pointer, value);
  }
  return content;
}

function plant(draft: Draft, file: string, state: FileState, step: string): void {
  const entry = draft.entry(file);
  if (entry.after) throw new Unapplied(`${file} already exists`, `the ${step} step needs a path that is free`);
  draft.set(entry, state, step);
}

function take(draft: Draft, file: string, step: string): FileState {
  const entry = draft.entry(file);
  const state = entry.after;
  if (!state) throw new Unapplied(`${file} does not exist`);
  draft.set(entry, null, step);
  return state;
}

export async function applyStep(draft: Draft, step: Step, file: string, context: StepContext): Promise<void> {
  if (step.create !== undefined) return plant(draft, file, newFile(step.create), 'create');
  if (step.rename) return plant(draft, step.rename, take(draft, file, 'rename'), 'rename');
  if (step.delete) return void take(draft, file, 'delete');
  const edit = draft.target(file);
  if (step.chmod) return draft.set(edit, { ...edit.after, mode: parseInt(step.chmod, 8) }, 'chmod');
  const content = step.filter
    ? await context.filter(step.filter, edit.after.content)
    : toBytes(await untilAborted(editText(step, toText(edit.after.content), file), context.signal));
  const name = step.call ? 'function' : Object.keys(step).find((key) => key !== 'file')!;
  draft.set(edit, { ...edit.after, content }, name);
}

function patched(state: FileState, patch: StructuredPatch, file: string): FileState {
  const content = toText(state.content);
  const bom = content.startsWith('\ufeff') && !patch.hunks[0]?.lines.some((line) => line[1] === '\ufeff') ? 1 : 0;
  // Lines are compared without their CR, and added lines get one where the file has them.
  const compareLine = (_number: number, line = '', _operation: string, wanted: string) =>
    line.replace(/\r$/, '') === wanted.replace(/\r$/, '');
  const result = applyPatch(content.slice(bom), patch, { compareLine });
  if (result === false) throw new Unapplied(`the patch no longer fits ${file}`, 'make it again with git diff');
  const newMode = patch.newMode !== patch.oldMode ? patch.newMode : undefined;
  const mode = newMode ? parseInt(newMode, 8) & 0o777 : state.mode;
  return { ...state, mode, content: toBytes(content.slice(0, bom) + result) };
}

export function applyPatchStep(draft: Draft, patch: StructuredPatch): void {
  const { oldFileName: from, newFileName: to } = patch;
  if (from === undefined) return plant(draft, to!, patched(newFile(''), patch, to!), 'patch');
  // Plain `diff -u old new` names two files and means the second.
  const source = to === undefined || patch.isRename || patch.isCopy ? from : to;
  const edit = draft.target(source);
  const state = patched(edit.after, patch, source);
  if (source === to) return draft.set(edit, state, 'patch');
  if (!patch.isCopy) take(draft, source, 'patch');
  if (to !== undefined) plant(draft, to, state, 'patch');
}
