import type { Tool } from '../tool.js';

export const yamllint: Tool = {
  name: 'yamllint',
  docs: 'https://yamllint.readthedocs.io/en/stable/configuration.html',
  languages: ['yaml'],
  commands: { yamllint: { catches: ['syntax', 'lint'] } },
  flags: '-c= --config-file= -d= --config-data= -f= --format= -s --strict --no-warnings',
  settings: /^\.yamllint(\.ya?ml)?$/,
  suppressions: { file: /^# yamllint disable-file/, line: /# yamllint disable-line/ },
};
