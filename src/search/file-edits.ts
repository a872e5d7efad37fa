// Edits of the tree itself: a file that is gone, and one that should not be there.
import path from 'node:path';
import { groupBy, unique } from '../base/collections.js';
import type { Edit, Proposal, Subject } from './edit.js';
import { type Clue, pathIn } from './guard.js';

const LONGEST_COPY = 600;
const MOST_CREATED = 300;

export function deletion(file: string, clues: Clue[], text = ''): Proposal {
  const own = clues.filter((clue) => clue.names && `/${file}`.endsWith(`/${pathIn(clue.text)}`));
  // In a list of required folders, each name stands before the same file.
  const folders = clues.filter((clue) => clue.text === path.basename(path.dirname(file)));
  const subject = own.length > 0 ? file : '';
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
  if (!isData || text.includes('\0')) return '\n';
  if (text.length <= LONGEST_COPY) return text;
  const front = /^---\n[^]*?\n---\n/
    .exec(text)?.[0]
    .replace(/^(.{70}).+$/gm, (line, start: string) => (/["']/.test(line) ? line : start.trimEnd()));
  if (front && front.length <= LONGEST_COPY) return `${front}\n# Stray\n`;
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
    was: text + path.basename(file),
  });
  yield edit('sibling', path.join(dir, `stray${ending}`), create, 'Adds a file that nothing else knows of.');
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

/** The paths that the gate names and that are not there. `foldersFor` gives the folders that its check searches. */
export function creations(clues: Clue[], foldersFor: (clue: Clue) => string[]): Edit[] {
  const wanted = clues.flatMap((clue) => {
    const glob = pathIn(clue.text).replace(/^\*\*\/|\*\*\//g, '');
    if (!clue.names && !/^[\w.-]+$/.test(glob)) return [];
    const names = unique([
      glob.replace(/\/\*+$/, '/stray.txt').replace(/\*+/g, 'stray'),
      ...(/^\.\w{1,6}$/.test(glob) ? [`stray${glob}`] : []),
    ]);
    const inFolder = clue.text.endsWith('/') ? names.map((name) => `${name}/stray.txt`) : names;
    const folders = /\./.test(glob) || clue.text.endsWith('/') ? ['', ...foldersFor(clue)] : [''];
    return glob.length < 3
      ? []
      : folders.flatMap((folder) => inFolder.map((name) => ({ file: path.join(folder, name), name, clue })));
  });
  return [...groupBy(wanted, ({ file }) => file)].slice(0, MOST_CREATED).map(([file, own]) => ({
    ...{ kind: 'create', file, step: { create: '\n' }, why: 'Adds a file that must not be there.' },
    ...{ subject: own[0]!.name, clues: own.map(({ clue }) => clue) },
  }));
}
