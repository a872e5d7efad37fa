import path from 'node:path';
import { asList } from '../base/collections.js';
import { listed, quote } from '../base/words.js';
import type { Row } from '../table/model.js';
import { takesFiles } from '../table/steps.js';
import type { FileFinder } from './files.js';
import { Unapplied } from './unapplied.js';

/** The sets of files that get a trial each. */
export async function fileSets(row: Row, finder: FileFinder): Promise<string[][] | Unapplied> {
  const first = row.steps.find(takesFiles);
  let files = row.files.map((file) => path.normalize(file.trim()));
  const planted = row.steps.flatMap((step) => (step.create === undefined ? [] : asList(step.file)));
  if (first?.create === undefined) {
    const matches = await finder.find(row.files.filter((file) => !planted.includes(file)));
    const [missing] = matches.unmatched;
    if (missing !== undefined) {
      const hint = finder.isExcluded(missing) ? 'it is under tree.exclude' : 'paths are relative to the project root';
      return new Unapplied(`no file matches ${listed(matches.unmatched.map(quote))}`, hint);
    }
    files = [...matches.files, ...files.filter((file) => planted.includes(file))];
  }
  return row.together || !first ? [first ? files : []] : files.map((file) => [file]);
}
