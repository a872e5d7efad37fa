import { byFlags, settingIn } from '../flags.js';
import type { Tool } from '../tool.js';

export const pylint: Tool = {
  name: 'Pylint',
  docs: 'https://pylint.readthedocs.io/en/stable/user_guide/usage/run.html',
  languages: ['python'],
  commands: { pylint: { catches: ['syntax', 'lint'] } },
  flags: `--rcfile= -E --errors-only -d= --disable= -e= --enable= --ignore= --ignore-paths= --ignore-patterns=
    --load-plugins= --extension-pkg-* -j= --jobs= -f= --output-format= --msg-template= -r= --reports= -s=
    --score= --recursive= --max-line-length= --py-version= --fail-on= -v --verbose`,
  settings: /^\.?pylintrc(\.toml)?$/,
  sharedSettings: ['pyproject.toml', 'setup.cfg', 'tox.ini'],
  suppressions: {
    file: /^#\s*pylint:\s*(skip-file|disable=(all\b|(?<rules>[\w, -]+)))/m,
    end: /#\s*pylint:\s*enable=(?<rules>[\w, -]+)/,
    line: /(?<!^)#\s*pylint:\s*disable(-next)?=(?<rules>[\w, -]+)/m,
  },
  whyNoCheck: byFlags({ exitsZero: '--exit-zero', exitCode: '--fail-under' }),
  doubtAboutStatus: settingIn('.pylintrc pylintrc pyproject.toml', /^(exit-zero)\s*=\s*(yes|true)/im),
  output: async () => ({
    // `C0114: Missing a docstring (missing-docstring)` has two names.
    ownFinding({ check, text }) {
      if (!/^[CRWEF]\d{4}$/.test(check) || !text.includes(`${check}:`)) return undefined;
      return { tool: 'pylint', aliases: /\(([\w-]+)\)$/.exec(text)?.slice(1) };
    },
  }),
};
