import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const ty: Tool = {
  name: 'ty',
  docs: 'https://docs.astral.sh/ty/reference/cli/',
  languages: ['python'],
  commands: { 'ty check': { catches: ['syntax', 'type'] } },
  flags: `--project= --python= --python-version= --python-platform= --config-file= --exclude= --error=
    --error-on-warning --output-format= --color= -v --verbose -q --quiet`,
  settings: /^ty\.toml$/,
  sharedSettings: ['pyproject.toml'],
  suppressions: { line: /#\s*(ty|type):\s*ignore\b(\[(?<rules>[^\]\n]*)\])?/ },
  whyNoCheck: byFlags({ exitsZero: '--exit-zero' }),
};
