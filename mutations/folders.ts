// A violation in each folder that a check claims to cover. The folders are read, so a new one gets its rows.
import fs from 'node:fs';
import { defineTable, type Row } from 'gate-mutate';

const sourceFolders = fs
  .readdirSync(new URL('../src', import.meta.url), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => `src/${entry.name}`);

const codeFolders = ['src', 'tests', 'gate', 'scripts', 'examples', 'mutations/helpers'];

function plant(label: string, folder: string, name: string, content: string): Row {
  return {
    id: `${label}-${folder.replace('/', '-')}`,
    label,
    files: `${folder}/${name}`,
    mutation: { create: content },
    says: `${folder}/${name}`,
  };
}

const nameIn = (folder: string): string => (folder === 'src' ? 'planted.ts' : 'planted.js');

export default defineTable({
  rows: [
    ...codeFolders.map((folder) => plant('format', folder, nameIn(folder), 'export const planted  =  1;\n')),
    plant('format', 'docs', 'planted.md', '*  planted\n'),
    ...codeFolders.map((folder) => plant('lint', folder, nameIn(folder), 'export const planted = Date.now() == 1;\n')),
    ...['src', ...sourceFolders].map((folder) =>
      plant('types', folder, 'planted.ts', "export const planted: number = 'one';\n"),
    ),
    ...sourceFolders.map((folder) => plant('imports', folder, 'planted.ts', "export { run } from '../index.js';\n")),
    plant('imports', 'src', 'planted.ts', "export { toOptions } from './cli/flags.js';\n"),
    plant('imports', 'gate', 'planted.js', "export { run } from '../dist/lib/prove/run.js';\n"),
    plant('imports', 'mutations/helpers', 'planted.js', "export { run } from '../../dist/lib/prove/run.js';\n"),
  ],
});
