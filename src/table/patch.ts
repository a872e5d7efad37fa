import fs from 'node:fs';
import path from 'node:path';
import type { StructuredPatch } from 'diff';
import { toText } from '../base/bytes.js';
import { messageOf } from '../base/errors.js';
import { whyForbidden } from '../base/paths.js';
import { quote } from '../base/words.js';
import type { Reading } from './gate.js';

export interface LoadedPatch {
  patches: StructuredPatch[];
  file?: string;
}

/** Names become relative to the project root, and a side with no file has no name. */
function withPlainNames(patch: StructuredPatch): StructuredPatch {
  const [from, to] = [patch.oldFileName, patch.newFileName].map((name) => (name === '/dev/null' ? undefined : name));
  const prefixed = (from?.startsWith('a/') ?? true) && (to?.startsWith('b/') ?? true);
  return {
    ...patch,
    oldFileName: patch.isCreate ? undefined : from?.slice(prefixed ? 2 : 0),
    newFileName: patch.isDelete ? undefined : to?.slice(prefixed ? 2 : 0),
  };
}

function findPatchFile(written: string, { location, place }: Reading, tableRoot: string): string {
  const candidates = [written, path.join(path.dirname(place.file), written)];
  const file = candidates.find((candidate) => fs.existsSync(path.resolve(tableRoot, candidate)));
  const why = whyForbidden(location, file ?? written) ?? (file ? undefined : 'does not exist under the project root');
  if (why) throw new Error(`${quote(written)} ${why}`);
  return file!;
}

/** Throws an error whose message says what is wrong with the patch. */
export async function loadPatch(written: string, reading: Reading, tableRoot: string): Promise<LoadedPatch> {
  const file = /^[^\n]+\.(patch|diff)$/.test(written) ? findPatchFile(written, reading, tableRoot) : undefined;
  const text = file ? toText(fs.readFileSync(path.resolve(tableRoot, file))).replace(/^\ufeff/, '') : written;
  const { parsePatch } = await import('diff');
  let patches: StructuredPatch[];
  try {
    patches = parsePatch(text.replaceAll('\r\n', '\n')).map(withPlainNames);
  } catch (error) {
    throw new Error(`is not a valid unified diff (${messageOf(error)}); make it again with git diff`);
  }
  if (patches.some((patch) => patch.isBinary)) throw new Error('is a binary patch; use a filter step instead');
  if (patches.length === 0 || patches.some((patch) => !patch.oldFileName && !patch.newFileName)) {
    throw new Error('must be a unified diff with "---" and "+++" lines, or the path of a .patch or .diff file');
  }
  return { patches, file };
}

export const filesOfPatch = (patches: StructuredPatch[] = []): string[] =>
  patches.flatMap((patch) => [patch.oldFileName, patch.newFileName]).filter((name) => name !== undefined);
