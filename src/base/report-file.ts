import fs from 'node:fs';
import { lstat, native } from './paths.js';

export const REPORT_KINDS = ['.json', '.xml', '.md', '.html', '.sarif'] as const;

/** Stands near the top of each report but JSON and SARIF, which are known by their first keys. */
export const REPORT_MARK = '<!-- gate-mutate report -->';

const OWN_JSON = /^\{\s*("version": \d+,\s*"ok"|"\$schema"[^]*"driver": \{\s*"name": "gate-mutate")/;

export function isOwnReport(file: string): boolean {
  if (!REPORT_KINDS.some((kind) => file.endsWith(kind)) || !lstat(file)?.isFile()) return false;
  const buffer = Buffer.alloc(300);
  const fd = fs.openSync(native(file), 'r');
  const start = buffer.toString('utf8', 0, fs.readSync(fd, buffer));
  fs.closeSync(fd);
  return start.slice(0, 100).includes(REPORT_MARK) || OWN_JSON.test(start);
}
