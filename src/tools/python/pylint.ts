import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const pylint: Tool = {
  name: 'Pylint',
  docs: 'https://pylint.readthedocs.io/en/stable/user_guide/usage/run.html',
  languages: ['python'],
  commands: { pylint: { catches: ['syntax', 'lint'] } },
  settings: /^\.?pylintrc(\.toml)?$/,
  sharedSettings: ['pyproject.toml', 'setup.cfg', 'tox.ini'],
  suppressions: {
    file: /^#\s*pylint:\s*(skip-file|disable=(all\b|(?<rules>[\w, -]+)))/m,
    end: /#\s*pylint:\s*enable=(?<rules>[\w, -]+)/,
    line: /(?<!^)#\s*pylint:\s*disable(-next)?=(?<rules>[\w, -]+)/m,
  },
  whyNoCheck: byFlags({ exitsZero: '--exit-zero' }),
  output: async () => ({
    // `C0114: Missing a docstring (missing-docstring)` has two names.
    ownFinding({ check, text }) {
      if (!/^[CRWEF]\d{4}$/.test(check) || !text.includes(`${check}:`)) return undefined;
      return { tool: 'pylint', aliases: /\(([\w-]+)\)$/.exec(text)?.slice(1) };
    },
  }),
};
