import path from 'node:path';
import type { Edit } from '../base/edit.js';

/**
 * The counterpart of an edit that breaks nothing: the same file with one more line end.
 * For a planted file, whose very name may be the fault, it is an empty file of the same kind beside it.
 */
export function harmlessEdit({ path: file, before, after }: Edit): Edit[] {
  if (before?.kind === 'file') {
    const lineEnd = Buffer.from(before.content.includes('\r\n') ? '\r\n' : '\n');
    return [{ path: file, before, after: { ...before, content: Buffer.concat([before.content, lineEnd]) } }];
  }
  if (before || !after) return [];
  const sibling = path.join(path.dirname(file), `gate-mutate-harmless${path.extname(file)}`);
  return [{ path: sibling, before: null, after: { kind: 'file', mode: 0o644, content: Buffer.alloc(0) } }];
}
