import fs from 'node:fs';
import { lstat, native } from './paths.js';

export const REPORT_KINDS = ['.json', '.xml', '.md', '.html'] as const;

/** Stands near the top of each report but the JSON one, which is known by its first keys. */
export const REPORT_MARK = '<!-- gate-mutate report -->';

export function isOwnReport(file: string): boolean {
  if (!REPORT_KINDS.some((kind) => file.endsWith(kind)) || !lstat(file)?.isFile()) return false;
  const buffer = Buffer.alloc(100);
  const fd = fs.openSync(native(file), 'r');
  const start = buffer.toString('utf8', 0, fs.readSync(fd, buffer));
  fs.closeSync(fd);
  return start.includes(REPORT_MARK) || /^\{\s*"version": \d+,\s*"ok"/.test(start);
}
