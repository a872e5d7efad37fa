import { byFlags } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const go: Tool = {
  name: 'Go',
  docs: 'https://pkg.go.dev/cmd/go',
  languages: ['go'],
  commands: {
    'go build': { catches: ['syntax', 'type'] },
    'go vet': { catches: ['syntax', 'type', 'lint'], includedIn: 'golangci-lint' },
    'go test': {
      catches: ['syntax', 'type', 'test'],
      flags: `-run= -skip= -short -count= -cpu= -parallel= -shuffle= -timeout= -failfast -fullpath -json -vet= -bench=
        -benchmem -benchtime= -fuzz= -fuzztime= -coverprofile=`,
    },
  },
  flags: `-C= -a -p= -race -msan -asan -v -x -o= -tags= -mod= -modfile= -modcacherw -trimpath -buildmode= -buildvcs
    -asmflags= -gcflags= -ldflags= -cover -covermode= -coverpkg=`,
  settings: /^go\.(mod|work)$/,
  otherCommands: { 'go fmt': 'rewrites' },
  testFiles: ['**/*_test.go'],
  whyNoCheck: byFlags({ disables: '-n -list -c' }),
  argumentsVariable: 'GOFLAGS',
  output: async () => (await import('./output.js')).output,
};
