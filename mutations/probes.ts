// One stock fault for each of the gate's tools. Which files they reach is shown by this project's own audit.
import { defineTable, type Row } from 'gate-mutate';

const plant = (id: string, label: string, file: string, content: string): Row => ({
  id,
  label,
  files: file,
  mutation: { create: content },
  says: file,
});

export default defineTable({
  rows: [
    { label: 'format', files: 'docs/api.md', mutation: { probe: 'format' } },
    { label: 'lint', files: 'tests/support/gates.js', mutation: { probe: 'lint' } },
    plant('types', 'types', 'src/base/planted.ts', "export const planted: number = 'one';\n"),
    plant('imports-upward', 'imports', 'src/engine/planted.ts', "export { run } from '../prove/run.js';\n"),
    plant('imports-sideways', 'imports', 'src/table/planted.ts', "export { git } from '../git/git.js';\n"),
    plant('imports-new-folder', 'imports', 'src/planted/planted.ts', 'export const planted = 1;\n'),
    plant('imports-gate', 'imports', 'gate/planted.js', "export { run } from '../dist/lib/prove/run.js';\n"),
    {
      id: 'types-gap',
      label: 'types',
      files: ['mutations/*.ts', 'examples/**/*.ts'],
      together: true,
      mutation: { probe: 'type' },
      gap: 'only the source is type-checked',
    },
    ...(['syntax', 'format'] as const).map((probe) => ({
      id: `${probe}-gap`,
      label: 'format',
      files: 'tests/stored/**/*.json',
      together: true,
      mutation: { probe },
      gap: 'these are kept byte for byte as releases wrote them, and only the tests read them',
    })),
  ],
});
