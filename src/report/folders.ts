// Many files, told in a few words.
import { groupBy, unique } from '../base/collections.js';
import { count, listed } from '../base/words.js';

/** With its closing slash. The project root is the empty string. */
export const folderOf = (file: string): string => file.slice(0, file.lastIndexOf('/') + 1);

function commonFolder(files: string[]): string {
  let folder = folderOf(files[0]!);
  for (const file of files) while (!file.startsWith(folder)) folder = folderOf(folder.slice(0, -1));
  return folder;
}

interface FolderGroup {
  folder: string;
  files: string[];
}

/** Groups files by the deepest folders of which there are at most `most`, or else by top folder. Largest first. */
function byFolder(files: string[], most: number): FolderGroup[] {
  const paths = files.map((file) => ({ file, folders: file.split('/').slice(0, -1) }));
  const deepest = paths.reduce((depth, { folders }) => Math.max(depth, folders.length), 0);
  const atDepth = (depth: number) => groupBy(paths, ({ folders }) => folders.slice(0, depth).join('/'));
  let depth = 1;
  while (depth < deepest && atDepth(depth + 1).size <= most) depth++;
  return Array.from(atDepth(depth).values(), (group) => group.map(({ file }) => file))
    .map((own) => ({ folder: commonFolder(own), files: own }))
    .sort((a, b) => b.files.length - a.files.length);
}

const filesIn = (groups: FolderGroup[]): string => count(groups.flatMap(({ files }) => files).length, 'file');

/** A line for each of a few folders: its name, and what it holds. A file that is alone in its folder is its own line. */
export function folderLines(files: string[], most = 6): { name: string; holds: string }[] {
  const groups = byFolder(files, most);
  const shown = groups.length > most ? groups.slice(0, most - 1) : groups;
  const rest = groups.slice(shown.length);
  const lines = shown.map(({ folder, files: own }) => {
    if (own.length === 1) return { name: own[0]!, holds: '' };
    const names = own.map((file) => file.slice(folder.length));
    const folders = unique(names.map(folderOf)).length;
    const some = listed(names, 3);
    const more =
      folders > 1 && own.length > 3 ? ` in ${count(folders, 'folder')}` : some.length > 56 ? '' : `: ${some}`;
    return { name: folder || './', holds: count(own.length, 'file') + more };
  });
  return rest.length > 0 ? [...lines, { name: count(rest.length, 'more folder'), holds: filesIn(rest) }] : lines;
}

/** On one line: a few files by name, and more by their number and folders. */
export function filesInBrief(files: string[], noun = 'file'): string {
  if (files.length <= 3) return files.join(', ');
  const folders = byFolder(files, 3).map(({ folder }) => folder || './');
  return `${count(files.length, noun)} in ${listed(folders, 3)}`;
}
