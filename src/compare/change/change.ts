// What differs between the base and the head. It saves work and points at a line; no finding is decided by it.
import fs from 'node:fs';
import path from 'node:path';
import { parsePatch } from 'diff';
import { toProjectPath } from '../../base/paths.js';
import type { Campaign } from '../../engine/campaign.js';
import { git, splitNul } from '../../git/git.js';

/** Lines that follow one another and were all changed. */
export interface Hunk {
  file: string;
  /** Its first line in the head. Where lines were only removed, the line above them. */
  line: number;
  added: string[];
  removed: string[];
}

/** Paths are relative to the project root. */
export interface ChangedFile {
  /** In the head, or in the base if it was deleted. */
  file: string;
  how: 'added' | 'deleted' | 'edited' | 'moved';
  /** Its path in the base, unless it is new. */
  before?: string;
  hunks: Hunk[];
}

export class Change {
  readonly files: Map<string, ChangedFile>;
  private readonly byBasePath: Map<string | undefined, ChangedFile>;

  constructor(files: ChangedFile[]) {
    this.files = new Map(files.map((one) => [one.file, one]));
    this.byBasePath = new Map(files.map((one) => [one.before, one]));
  }

  get hunks(): Hunk[] {
    return [...this.files.values()].flatMap(({ hunks }) => hunks);
  }

  /** Where a file of the head was in the base. Nothing if it is new. */
  inBase(file: string): string | undefined {
    const changed = this.files.get(file);
    return changed ? changed.before : file;
  }

  /** Where a file of the base is in the head. Nothing if it was deleted. */
  inHead(file: string): string | undefined {
    const changed = this.byBasePath.get(file);
    return changed?.how === 'deleted' ? undefined : (changed?.file ?? file);
  }
}

function hunksIn(section: string, file: string): Hunk[] {
  const start = section.indexOf('\n@@ ');
  const hunks = start === -1 ? [] : (parsePatch(`--- a\n+++ b${section.slice(start)}`)[0]?.hunks ?? []);
  return hunks.map(({ newStart, newLines, lines }) => {
    const starting = (sign: string) => lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(1));
    return {
      file,
      line: Math.max(1, newLines === 0 ? newStart - 1 : newStart),
      added: starting('+'),
      removed: starting('-'),
    };
  });
}

const HOW: Record<string, ChangedFile['how']> = { A: 'added', D: 'deleted', R: 'moved' };

/**
 * Compares a copy of the head with the base. New files that git does not ignore count, as they are about to be added.
 * `files` are all the head's files in the project.
 */
export async function readChange(
  { workspaces, shell }: Campaign,
  base: string,
): Promise<{ change: Change; files: string[] }> {
  const [copy] = workspaces.all;
  // An index of its own, so that the copy's stays as the gate expects it.
  const checkout = { repoRoot: copy.repoRoot, index: shell.newFile('index') };
  const index = path.join(copy.repoRoot, '.git/index');
  if (fs.existsSync(index)) fs.cpSync(index, checkout.index, { preserveTimestamps: true });
  await git(checkout, ['-c', 'core.splitIndex=false', 'add', '--all', '--ignore-errors']).catch(() => undefined);
  const diff = ['diff-index', '--cached', '--find-renames', '--no-ext-diff', '--no-textconv', '--ignore-submodules'];
  const [names, patch, all] = await Promise.all([
    git(checkout, [...diff, '--name-status', '-z', base]),
    git(checkout, [...diff, '--diff-filter=ADMR', '--unified=0', base]),
    git({ ...checkout, repoRoot: copy.projectRoot }, ['ls-files', '-z']),
  ]);
  await copy.restore();

  const sections = patch.split(/^(?=diff --git )/m);
  const changed: ChangedFile[] = [];
  for (const fields = splitNul(names); fields.length > 0;) {
    const [[status = 'M'] = ''] = fields.splice(0, 1);
    const [before = '', file = before] = fields
      .splice(0, status === 'R' ? 2 : 1)
      .map((one) => toProjectPath(copy, one));
    const hunks = 'ADMR'.includes(status) ? hunksIn(sections.shift() ?? '', file) : [];
    changed.push({ file, how: HOW[status] ?? 'edited', before: status === 'A' ? undefined : before, hunks });
  }
  return { change: new Change(changed), files: splitNul(all) };
}
