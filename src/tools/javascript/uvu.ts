import type { Tool } from '../tool.js';

export const uvu: Tool = {
  name: 'uvu',
  docs: 'https://github.com/lukeed/uvu/blob/master/docs/cli.md',
  languages: ['javascript'],
  commands: { uvu: { catches: ['test'] } },
  flags: '-r= --require= -i= --ignore= -b --bail -C= --cwd= -c --color',
  mayCatch: { type: /ts-node/ },
};
