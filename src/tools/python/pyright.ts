import type { Tool } from '../tool.js';

export const pyright: Tool = {
  name: 'Pyright',
  docs: 'https://microsoft.github.io/pyright/#/command-line',
  languages: ['python'],
  commands: { pyright: { catches: ['syntax', 'type'], aliases: ['basedpyright'] } },
  flags: `-p= --project= --pythonpath= --pythonplatform= --pythonversion= --venvpath= --verifytypes= --ignoreexternal
    --level= --warnings --outputjson --stats --threads --verbose`,
  settings: /^pyrightconfig.*\.json$/,
  sharedSettings: ['pyproject.toml'],
  suppressions: { line: /#\s*(pyright|type):\s*ignore\b(\[(?<rules>[^\]\n]*)\])?/ },
};
