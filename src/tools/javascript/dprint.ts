import type { Tool } from '../tool.js';

export const dprint: Tool = {
  name: 'dprint',
  docs: 'https://dprint.dev/cli/',
  languages: ['javascript', 'json', 'markdown'],
  commands: { 'dprint check': { catches: ['format'] } },
  flags: '-c= --config= --excludes= --list-different --log-level= --incremental',
  settings: /^\.?dprint\.jsonc?$/,
  otherCommands: { 'dprint fmt': 'rewrites' },
};
