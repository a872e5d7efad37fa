import type { Tool } from '../tool.js';

export const borp: Tool = {
  name: 'borp',
  docs: 'https://github.com/mcollina/borp#usage',
  languages: ['javascript'],
  commands: { borp: { catches: ['test'] } },
  flags: `-C --coverage --check-coverage --lines= -c= --concurrency= -t= --timeout= -r= --reporter= -p= --pattern=
    --functions= --branches= --statements= --expose-gc`,
  coverageFloor: /check-coverage/,
  settings: /^\.borp\.ya?ml$/,
};
