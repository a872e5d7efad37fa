// Edits of the tree itself: a file that is gone, and one that should not be there.
import path from 'node:path';
import { groupBy, unique } from '../../base/collections.js';
import type { Edit, Proposal, Subject } from './edit.js';
import { type Clue, pathIn } from '../source/guard.js';

const LONGEST_COPY = 600;
const MOST_CREATED = 300;

export function deletion(file: string, clues: Clue[], text = ''): Proposal {
  const own = clues.filter((clue) => clue.names && `/${file}`.endsWith(`/${pathIn(clue.text)}`));
  // In a list of required folders, each name stands before the same file.
  const folders = clues.filter((clue) => clue.text === file.split('/').at(-2));
  const subject = unique([...own, ...folders].map((clue) => pathIn(clue.text)))
    .sort()
    .join();
  return {
    kind: 'delete',
    step: { delete: true },
    why: 'Deletes the file.',
    subject,
    clues: [...own, ...folders],
    was: text,
  };
}

/** A new file that is like this one, and short enough for a row. */
function likeness({ file, text, isData }: Subject): string {
  if (!isData || text.includes('\0')) return /\.jsonc?$/.test(file) ? '{}\n' : '\n';
  const front = /^---\n[^]*?\n---\n/
    .exec(text)?.[0]
    .replace(/^(.{70}).+$/gm, (line, start: string) => (/: *["']/.test(line) ? line : start.trimEnd()));
  if (front && front.length <= LONGEST_COPY) return `${front}\n# Stray\n`;
  if (text.length <= LONGEST_COPY) return text;
  return /\.jsonc?$/.test(file) ? '{}\n' : /\.mdx?$/.test(file) ? '# Stray\n' : '\n';
}

/** New files beside a file, and beside its folder. */
export function* siblings(subject: Subject): Generator<Proposal> {
  const { dir, base, name } = path.parse(subject.file);
  const ending = /(?<=.)(\.(test|spec|d))?\.\w+$/.exec(base)?.[0] ?? '';
  const create = likeness(subject);
  const edit = (kind: Edit['kind'], file: string, text: string, why: string): Proposal => ({
    ...{
      kind,
      file: path.normalize(file),
      step: { create: text },
      why,
      subject: kind === 'folder' ? path.basename(file) : ending,
    },
    was: text === '\n' ? undefined : text + path.basename(file),
  });
  const what = create === '\n' ? 'an empty file' : 'a file that nothing else knows of';
  yield edit('sibling', path.join(dir, `stray${ending}`), create, `Adds ${what}.`);
  yield edit('misname', path.join(dir, `Bad_Name 1${ending}`), create, 'Adds a file with a name of the wrong form.');
  if (dir === '' || name === '') return;
  const [folder, old] = [path.join(path.dirname(dir), 'stray'), path.basename(dir)];
  if (dir.includes('/')) {
    yield edit(
      'folder',
      path.join(folder, base),
      create.replaceAll(old, 'stray'),
      'Adds a folder that nothing else knows of.',
    );
    yield { ...edit('folder', path.join(folder, 'stray.txt'), '\n', `Adds a folder with no ${base}.`), was: folder };
    yield edit('repeat line', path.join(`${folder}-copy`, base), create, 'Adds a copy of the file in a new folder.');
  }
}

export const besideLink = (link: string): Proposal => ({
  ...{ kind: 'sibling', file: path.join(path.dirname(link), 'stray'), step: { create: '\n' } },
  ...{ why: 'Adds a plain file among links.', subject: 'link' },
});

/** The names that a path, a glob or an ending stands for. `endings` are those of the files that are there. */
function namesFor({ text }: Clue, endings: Set<string>): string[] {
  const glob = pathIn(text).replaceAll('**/', '');
  if (/^(origin|upstream|refs)\/|^HEAD/.test(glob) || !/^([\w@.*/+-]{3,}|\*~)$/.test(glob)) return [];
  const name = glob.replace(/\/\*+$/, '/stray.txt').replace(/\*+/g, 'stray');
  if (text.endsWith('/')) return [`${name}/stray.txt`];
  // `.env` may be a name or an ending.
  return /^\.\w{1,6}$/.test(glob) ? [`stray${name}`, ...(endings.has(glob) ? [] : [name])] : [name];
}

/** The paths that the gate names and that are not there. `foldersFor` gives the folders that its check searches. */
export function creations(clues: Clue[], files: string[], foldersFor: (clue: Clue) => string[]): Edit[] {
  const endings = new Set(files.map((file) => path.extname(file)));
  const wanted = clues
    .filter(({ kind }) => kind === 'text' || kind === 'pattern')
    .flatMap((clue) =>
      namesFor(clue, endings).flatMap((name) => {
        const folders = /^[^/]*\.[^/]*$/.test(name) || clue.text.endsWith('/') ? foldersFor(clue) : [];
        return ['', ...folders].map((folder) => ({ file: path.join(folder, name), name, clue }));
      }),
    );
  return [...groupBy(wanted, ({ file }) => file)].slice(0, MOST_CREATED).map(([file, own]) => {
    const { name } = own[0]!;
    const kind = file === name ? 'create' : 'create in folder';
    return {
      kind,
      file,
      step: { create: '\n' },
      why: `Adds an empty ${file}.`,
      subject: pathIn(own[0]!.clue.text),
      clues: own.map(({ clue }) => clue),
    };
  });
}
