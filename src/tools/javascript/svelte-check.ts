import type { Tool } from '../tool.js';

export const svelteCheck: Tool = {
  name: 'svelte-check',
  docs: 'https://svelte.dev/docs/cli/sv-check',
  languages: ['javascript'],
  commands: { 'svelte-check': { catches: ['syntax', 'type'] } },
  flags: '--tsconfig= --no-tsconfig --workspace= --output= --fail-on-warnings --threshold= --ignore=',
  followsImports: true,
};
