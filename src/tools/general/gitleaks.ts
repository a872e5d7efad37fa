import type { Tool } from '../tool.js';

export const gitleaks: Tool = {
  name: 'Gitleaks',
  docs: 'https://github.com/gitleaks/gitleaks#usage',
  languages: ['any'],
  commands: { gitleaks: { catches: ['secret'] } },
  settings: /^\.gitleaks(\.toml|ignore)$/,
  suppressions: { line: /gitleaks:allow/ },
  whyNoCheck: (argv) =>
    /--exit-code[= ]0\b/.test(argv.join(' ')) ? { how: 'exits 0', flag: '--exit-code' } : undefined,
};
