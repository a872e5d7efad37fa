// Reads the files whose lines are masked if a gate prints them, and writes a log with those masked.
import fs from 'node:fs';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import type { Edit } from '../base/edit.js';
import { ABSENT, ignoreErrno } from '../base/errors.js';
import { native, readText } from '../base/paths.js';
import { isOwnReport } from '../base/report-file.js';
import type { Secrets } from '../base/secrets.js';
import { namesIn } from './files.js';
import type { Snapshot } from './snapshot.js';
import type { WorkspacesSpec } from './workspace.js';

const KB = 1024;
/** For the files that no row names. Secrets live in small files, and all that is read is held in memory. */
const MOST = { fileBytes: 64 * KB, bytes: 1024 * KB, paths: 2000, inFolder: 100 };
const MOST_OF_MUTATED = 4096 * KB;
/** What tools install, build or log. Its lines are those of the source and of ordinary output. */
const MADE_BY_TOOLS =
  /(^|\/)(node_modules|\.venv|venv|vendor|dist|build|out|target|coverage|__pycache__|\.git|\.next|\.turbo|\.tox|\.?[\w-]*cache)$|\.(log|map|tsbuildinfo)$/;
const UNREADABLE = [...ABSENT, 'EACCES', 'EPERM', 'ELOOP'];

const isNamedForSecrets = (file: string) => /env|secret|credential|key|token|rc$/i.test(path.basename(file));
/** `.env`, `prod.env` and `secrets.json`, but not `environment.ts`. */
const isSettings = (file: string) => /(^|[./])(env|envrc|secrets?|credentials)(\.[^/]*)?$/i.test(file);

const statOf = (file: string) => ignoreErrno(UNREADABLE, () => fs.statSync(native(file)));

/** Gives the number of bytes that it took. */
function addFile(secrets: Secrets, file: string): number {
  const stats = statOf(file);
  if (!stats?.isFile() || stats.size > MOST.fileBytes) return 0;
  const content = ignoreErrno(UNREADABLE, () => fs.readFileSync(native(file)));
  if (!content || content.includes(0) || isOwnReport(file)) return 0;
  secrets.addContent(content.toString(), isSettings(file));
  return content.length;
}

/** Takes the small files among these ignored files and folders: `.env` and its like first, then the least deep. */
function addIgnoredFiles(secrets: Secrets, repoRoot: string, ignored: string[]): void {
  const rank = (file: string) => (isNamedForSecrets(file) ? 0 : file.split('/').length);
  const queue = ignored.filter((file) => !MADE_BY_TOOLS.test(file)).sort((a, b) => rank(a) - rank(b));
  let [bytes, paths] = [0, 0];
  for (const file of queue) {
    if (bytes > MOST.bytes || ++paths > MOST.paths) return;
    const full = path.join(repoRoot, file);
    bytes += addFile(secrets, full);
    const names = statOf(full)?.isDirectory() ? (ignoreErrno(UNREADABLE, () => namesIn(full)) ?? []) : [];
    if (names.length > MOST.inFolder || names.includes('CACHEDIR.TAG') || names.includes('pyvenv.cfg')) continue;
    queue.push(...names.map((name) => `${file}/${name}`).filter((inner) => !MADE_BY_TOOLS.test(inner)));
  }
}

/** Takes the secrets that a tree holds. Gives a function for the files of each mutation, which count wherever they are. */
export function findSecrets(
  { repoRoot, repository, scratch }: WorkspacesSpec,
  snapshot: Snapshot,
): (edits: Edit[]) => void {
  const { secrets } = scratch;
  secrets.addVariables(process.env);
  // A CI checkout leaves its token there, as a header.
  if (repository) secrets.addAssigned(readText(path.join(repository.commonDir, 'config')) ?? '');
  addIgnoredFiles(secrets, repoRoot, snapshot.ignored);
  const taken = new Set<string>();
  return (edits) => {
    for (const { path: file, before } of edits) {
      if (!before || taken.has(file) || !snapshot.isIgnored(file)) continue;
      taken.add(file);
      secrets.addContent(before.content.toString('utf8', 0, MOST_OF_MUTATED), isSettings(file));
    }
  };
}

/** Copies a log, piece by piece. Where it holds a secret, colours are removed too, as one may split a secret. */
export function copyMasked(secrets: Secrets, from: string, to: string): void {
  if (secrets.longest === 0) return fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  const [input, output] = [fs.openSync(from, 'r'), fs.openSync(to, 'w')];
  const [buffer, decoder] = [Buffer.allocUnsafe(64 * KB), new StringDecoder()];
  try {
    let held = '';
    for (let length; (length = fs.readSync(input, buffer)) > 0;) {
      let text = held + decoder.write(buffer.subarray(0, length));
      const plain = text.includes('\x1b') ? stripVTControlCharacters(text) : text;
      const masked = secrets.mask(plain);
      if (masked !== plain) text = masked;
      // The end may be the start of a secret, so it waits for the next piece.
      let cut = Math.max(0, text.length - secrets.longest - KB);
      if (/[\udc00-\udfff]/.test(text.charAt(cut))) cut--;
      fs.writeFileSync(output, text.slice(0, cut));
      held = text.slice(cut);
    }
    fs.writeFileSync(output, held + decoder.end());
  } finally {
    for (const fd of [input, output]) fs.closeSync(fd);
  }
}
