import { byFlags } from '../flags.js';
import type { Tool } from '../tool.js';

export const gitleaks: Tool = {
  name: 'Gitleaks',
  docs: 'https://github.com/gitleaks/gitleaks#usage',
  languages: ['any'],
  commands: { gitleaks: { catches: ['secret'] } },
  flags: `-c= --config= -s= --source= --no-git --log-opts= -b= --baseline-path= -f= --report-format= -r=
    --report-path= --redact --no-banner --no-color -l= --log-level= -v --verbose --exit-code=1`,
  settings: /^\.gitleaks(\.toml|ignore)$/,
  suppressions: { line: /gitleaks:allow/ },
  whyNoCheck: byFlags({ exitCode: '--exit-code' }),
};
