import { defineTable } from 'gate-mutate';

const files = 'src/price.ts';

// The script stops at its first failure, so each mutation must pass the tools before its own.
export default defineTable({
  gate: { run: 'npm run --silent verify', checks: false },
  rows: [
    {
      label: 'Code style issues',
      files,
      mutation: { append: '\n\n' },
    },
    {
      label: 'eqeqeq',
      files,
      mutation: { replace: { find: '===', with: '==' } },
    },
    {
      label: 'TS2322',
      files,
      mutation: { append: "export const rate: number = 'high';\n" },
    },
    {
      label: 'tax is rounded to the nearest cent',
      files,
      mutation: (text) => text.replace('Math.round', 'Math.floor'),
    },
  ],
});
