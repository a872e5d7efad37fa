import { byFlags, rewritesUnless } from '../../flags.js';
import type { Tool } from '../../tool.js';
import { outside } from './outside.js';

export const cargo: Tool = {
  name: 'Cargo',
  docs: 'https://doc.rust-lang.org/cargo/commands/',
  languages: ['rust'],
  commands: {
    'cargo build': { catches: ['syntax', 'type'], exitCode: 101 },
    'cargo check': { catches: ['syntax', 'type'], includedIn: 'cargo clippy', exitCode: 101 },
    'cargo clippy': {
      catches: ['syntax', 'type', 'lint'],
      exitCode: 101,
      flags: '--no-deps -D= --deny= --forbid= -W= --warn= -A= --allow=',
    },
    'cargo fmt': { catches: ['syntax', 'format'], flags: '--check -l --config= --config-path= --edition=' },
    'cargo test': {
      catches: ['syntax', 'type', 'test'],
      aliases: ['cargo nextest'],
      exitCode: 101,
      // Cargo's own, the test harness's, and nextest's.
      flags: `--no-fail-fast --nocapture --show-output --ignored --include-ignored --skip= --exact --test-threads=
        -P= --cargo-profile= -E= --filterset= --partition= --run-ignored= --retries= --no-tests= --status-level=
        --final-status-level= --failure-output= --hide-progress-bar --archive-file= --workspace-remap=`,
    },
  },
  flags: `-p= --package= --workspace --all --exclude= --lib --bins --bin= --examples --example= --tests --test=
    --benches --bench= --all-targets --doc -F= --features= --all-features --no-default-features -r --release
    --profile= --target= --target-dir= --manifest-path= --ignore-rust-version --locked --offline --frozen -j=
    --jobs= --keep-going --timings -Z= --message-format= --color= -q --quiet -v --verbose`,
  failsWith: { type: 'E0308', lint: 'clippy::eq_op' },
  settings: /^(build\.rs|\.?(clippy|rustfmt)\.toml)$/,
  sharedSettings: ['Cargo.toml'],
  suppressions: { file: /^#!\[allow\((?<rules>[^)]*)\)\]/m, line: /#\[(allow|expect)\((?<rules>[^)]*)\)\]/ },
  outside,
  testFiles: ['**/tests'],
  testsExamples: /cargo test/,
  whyNoCheck(argv, command) {
    if (command === 'cargo fmt') return rewritesUnless('--check')(argv, command);
    const [, flag] = /\bnextest (list|archive)\b/.exec(argv.join(' ')) ?? [];
    return flag ? { how: 'disables', flag } : byFlags({ disables: '--no-run --list', fixes: '--fix' })(argv);
  },
  output: async () => (await import('./output.js')).output,
  actions: {
    'actions-rs/cargo': {
      inputs: 'command args toolchain use-cross',
      command: ({ command, args = '' }) => `cargo ${command} ${args}`,
    },
  },
};
