import test from 'node:test';
import { assertVerdicts } from '../support/reading.js';
import { toolBox } from '../support/real-tools.js';
import { assertAlone, assertRead, trialsOf } from '../support/tool-output.js';
import { needs } from '../support/tools.js';

test('rustc, clippy and rustfmt', needs('clippy', 'cargo clippy --version && cargo fmt --version'), (t) => {
  const run = toolBox(t, { 'Cargo.toml': '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n' });
  const lib = (source) => ({ 'src/lib.rs': source });
  const lints = lib('pub fn f(a: i32) -> bool { let u = 1; return a == a; }\n');
  const warnings = ['unused_variables', 'clippy::needless_return'];
  assertRead(run('cargo clippy --offline', lints), { 'clippy::eq_op': 'lib.rs', eq_op: 'lib.rs' }, warnings);
  const denied = run('cargo clippy --offline -- -D warnings');
  assertRead(denied, Object.fromEntries(warnings.map((name) => [name, 'lib.rs'])));
  assertRead(run('cargo fmt --check'), { rustfmt: 'lib.rs' });
  assertRead(run('cargo check --offline', lib('pub const X: i32 = "a";\n')), { E0308: 'lib.rs' });
  assertRead(run('cargo check --offline', lib('fn (\n')), { 'parse error': 'lib.rs' });
});

const CARGO = {
  'Cargo.toml': '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
  'src/lib.rs': `#[cfg(test)] mod tests {
    #[test] fn adds() { println!("test tests::stays ... FAILED"); assert!(std::fs::read_to_string("fault").unwrap() != "adds"); }
    #[test] fn stays() { let unused = 1; }
  }`,
};

for (const command of ['test', 'test -q', 'nextest run']) {
  test(`cargo ${command}`, needs(`cargo ${command}`, `cargo ${command.split(' ')[0]} --help`), (t) => {
    const [adds] = trialsOf(t, CARGO, `cargo ${command} --offline`);
    assertAlone(adds, 'adds', 'lib.rs', 'tests::adds');
    assertVerdicts(adds, { proven: ['tests::adds'], 'wrong-red': ['stays', 'unused_variables'] });
    if (command === 'test') {
      assertVerdicts({ ...adds, patterns: { failed: /^test (.+) \.\.\. FAILED/ } }, { caught: ['tests::adds'] });
    }
  });
}
