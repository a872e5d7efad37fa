import type { Tool } from '../tool.js';

export const yamllint: Tool = {
  name: 'yamllint',
  docs: 'https://yamllint.readthedocs.io/en/stable/configuration.html',
  languages: ['yaml'],
  commands: { yamllint: { catches: ['syntax', 'lint'] } },
  settings: /^\.yamllint(\.ya?ml)?$/,
  suppressions: { file: /^# yamllint disable-file/, line: /# yamllint disable-line/ },
};
