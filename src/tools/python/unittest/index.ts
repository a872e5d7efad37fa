import type { Tool } from '../../tool.js';

export const unittest: Tool = {
  name: 'unittest',
  docs: 'https://docs.python.org/3/library/unittest.html#command-line-interface',
  languages: ['python'],
  commands: { unittest: { catches: ['test'] } },
  flags: `-v --verbose -q --quiet --locals -f --failfast -c --catch -b --buffer -k= -s= --start-directory= -p=
    --pattern= -t= --top-level-directory=`,
  testFiles: ['**/{test_*,*_test}.py'],
  output: async () => (await import('./output.js')).output,
};
