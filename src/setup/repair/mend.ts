// What a row might be rewritten to. Nothing here runs a gate, so nothing here is known to be right.
import fs from 'node:fs';
import path from 'node:path';
import { toText } from '../../base/bytes.js';
import { asList, unique } from '../../base/collections.js';
import { Draft } from '../../mutate/draft.js';
import { type FileFinder, fileSets } from '../../mutate/files.js';
import { TextView } from '../../mutate/line-ends.js';
import { applyStep } from '../../mutate/steps.js';
import { Unapplied } from '../../mutate/unapplied.js';
import type { Row, Step } from '../../table/model.js';
import { changesEnvironment, takesFiles } from '../../table/steps.js';
import { anchorsLike } from './anchors.js';

/** What an entry of `files` or `sources` has become, where it matches nothing and git knows why. */
export async function followEntry(entry: string, finder: FileFinder): Promise<string[]> {
  const negation = entry.startsWith('!') && !finder.isFile(entry) ? '!' : '';
  const name = entry.slice(negation.length).trim();
  const isThere =
    fs.existsSync(path.resolve(finder.location.projectRoot, name)) || (await finder.find([name])).files.length > 0;
  const now = isThere ? undefined : await finder.renames.follow(name);
  if (!now) return [entry];
  if (!negation) return now.entries;
  // A "!" entry that took in other files would stop their trials, and the row would pass all the same.
  const moved = new Set(now.files);
  const { files } = await finder.find(now.entries.flatMap((one) => [one, `${one}/**`]));
  return (files.every((file) => moved.has(file)) ? now.entries : now.files).map((one) => `!${one}`);
}

/** The row with the names that its files have now. */
export async function withNewNames(row: Row, finder: FileFinder): Promise<Row> {
  // A path that the row plants is meant to be missing.
  const planted = row.steps.flatMap((step) => [
    ...asList(step.rename),
    ...asList(step.create === undefined ? [] : step.file),
  ]);
  if (row.steps.find(takesFiles)?.create !== undefined) planted.push(...row.files);
  const names = new Map<string, string[]>();
  for (const entry of unique([...row.files, ...row.steps.flatMap((step) => asList(step.file))])) {
    names.set(entry, planted.includes(entry) ? [entry] : await followEntry(entry, finder));
  }
  let { says } = row;
  for (const [old, [now]] of names) says = says?.replaceAll(old, () => now!);
  return {
    ...row,
    files: row.files.flatMap((entry) => names.get(entry)!),
    steps: row.steps.map((step) => (step.file ? { ...step, file: names.get(step.file)![0] } : step)),
    says,
  };
}

/** A filter is a command, which only a trial's copy may run. */
const context = { filter: () => Promise.reject(new Unapplied('a filter is not run here')) };

/** The first step that cannot be applied to these files, with the text that it was given. */
async function firstFailure(steps: Step[], files: string[], finder: FileFinder) {
  const draft = new Draft(finder);
  let current = files;
  for (const [index, step] of steps.entries()) {
    for (const file of step.patch || changesEnvironment(step) ? [] : step.file ? [step.file] : current) {
      try {
        await applyStep(draft, step, file, context);
      } catch (error) {
        if (!(error instanceof Unapplied)) throw error;
        // A new anchor is written to the table, so it cannot come from a file that git ignores.
        const mayQuote = step.replace && finder.isFile(file) && !(await finder.isIgnored(file));
        const content = mayQuote ? draft.target(file).after.content : Buffer.alloc(0);
        return { index, text: new TextView(toText(content), step.replace?.find?.includes('\r')).text };
      }
    }
    if (step.rename && !step.file) current = [step.rename];
  }
  return undefined;
}

/** The forms of a row in which each `find` is anchored anew where it has to be, the likeliest first. */
export async function withNewAnchors(row: Row, finder: FileFinder, from = 0): Promise<Row[]> {
  const sets = await fileSets(row, finder);
  for (const files of sets instanceof Unapplied ? [] : sets) {
    const failure = await firstFailure(row.steps, files, finder);
    const replace = failure && row.steps[failure.index]!.replace;
    if (!failure || replace?.find === undefined) continue;
    // A new anchor that fits one of the row's files and not the next.
    if (failure.index < from) return [];
    const forms: Row[] = [];
    for (const anchor of anchorsLike(failure.text, { ...replace, find: replace.find }, replace.all)) {
      const steps = row.steps.with(failure.index, { ...row.steps[failure.index], replace: { ...replace, ...anchor } });
      forms.push(...(await withNewAnchors({ ...row, steps }, finder, failure.index + 1)).slice(0, 1));
    }
    return forms;
  }
  return [row];
}
