import { byFlags, rewritesUnless } from '../../flags.js';
import type { Tool } from '../../tool.js';
import { outside } from './outside.js';

export const cargo: Tool = {
  name: 'Cargo',
  docs: 'https://doc.rust-lang.org/cargo/commands/',
  languages: ['rust'],
  commands: {
    'cargo build': { catches: ['syntax', 'type'] },
    'cargo check': { catches: ['syntax', 'type'], includedIn: 'cargo clippy' },
    'cargo clippy': { catches: ['syntax', 'type', 'lint'] },
    'cargo fmt': { catches: ['syntax', 'format'] },
    'cargo test': { catches: ['syntax', 'type', 'test'], aliases: ['cargo nextest'] },
  },
  failsWith: { type: 'E0308', lint: 'clippy::eq_op' },
  settings: /^(build\.rs|\.?(clippy|rustfmt)\.toml)$/,
  sharedSettings: ['Cargo.toml'],
  suppressions: { file: /^#!\[allow\((?<rules>[^)]*)\)\]/m, line: /#\[(allow|expect)\((?<rules>[^)]*)\)\]/ },
  outside,
  testFiles: ['**/tests'],
  testsExamples: /cargo test/,
  whyNoCheck: (argv, command) =>
    command === 'cargo fmt'
      ? rewritesUnless('--check')(argv, command)
      : byFlags({ disables: '--no-run --list', fixes: '--fix' })(argv),
  output: async () => (await import('./output.js')).output,
  actions: {
    'actions-rs/cargo': {
      inputs: 'command args toolchain use-cross',
      command: ({ command, args = '' }) => `cargo ${command} ${args}`,
    },
  },
};
