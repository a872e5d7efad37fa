import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const go: Tool = {
  name: 'Go',
  docs: 'https://pkg.go.dev/cmd/go',
  languages: ['go'],
  commands: {
    'go build': { catches: ['syntax', 'type'] },
    'go vet': { catches: ['syntax', 'type', 'lint'], includedIn: 'golangci-lint' },
    'go test': { catches: ['syntax', 'type', 'test'] },
  },
  settings: /^go\.(mod|work)$/,
  otherCommands: { 'go fmt': 'rewrites' },
  testFiles: ['**/*_test.go'],
  whyNoCheck: byFlags({ disables: '-n -list' }),
  output: async () => (await import('./output.js')).output,
};
