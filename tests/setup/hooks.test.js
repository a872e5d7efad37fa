import { locate } from '../../dist/lib/project/project.js';
import { installHook } from '../../dist/lib/setup/init/hook.js';
import { lineFor, runsUs, withLine } from '../../dist/lib/setup/init/hook-script.js';
import assert from 'node:assert/strict';
import test from 'node:test';
import { watched } from '../support/gates.js';
import { BIN, sandbox } from '../support/sandbox.js';
import { needs } from '../support/tools.js';

const SOURCED = { gate: { sources: 'verify.sh' } };
const install = (box) => box.inProcess(async () => installHook(await locate({ cwd: box.dir }), BIN));
const printedLines = (output) => `${output.split('\n\n').at(-1).replace(/^ {2}/gm, '')}\n`;

const MANAGERS = {
  'plain git': {},
  'core.hooksPath': { setup: 'git config core.hooksPath tools/hooks', hook: 'tools/hooks/pre-commit' },
  husky: {
    options: needs('husky'),
    setup: 'husky && printf "echo mine" >.husky/pre-commit',
    hook: '.husky/pre-commit',
  },
  'pre-commit': {
    options: needs('pre-commit'),
    setup: 'echo repos: >.pre-commit-config.yaml',
    config: '.pre-commit-config.yaml',
    enable: 'pre-commit install',
  },
  lefthook: {
    options: needs('lefthook'),
    setup: 'touch lefthook.yml',
    config: 'lefthook.yml',
    enable: 'lefthook install',
  },
  'lefthook in TOML': {
    options: needs('lefthook'),
    setup: 'mkdir .config; touch .config/lefthook.toml',
    config: '.config/lefthook.toml',
    enable: 'lefthook install',
  },
};

for (const [manager, { options = {}, setup = ':', hook, config, enable }] of Object.entries(MANAGERS)) {
  test(
    `with ${manager}, the hook refuses a commit that guts a check, and lets a sound one through`,
    options,
    async (t) => {
      const box = sandbox(t, watched(['a'], SOURCED));
      box.sh(setup);
      const stdout = await install(box);
      if (config) {
        box.write({ [config]: box.read(config) + printedLines(stdout) });
        box.sh(enable);
      } else {
        assert.match(
          box.read(hook ?? '.git/hooks/pre-commit'),
          manager === 'husky' ? /^echo mine\n.*--staged --allow-edits\n$/ : /--staged --allow-edits/,
        );
      }
      assert.match(await install(box), /already runs gate-mutate/);
      box.commit();

      box.write(watched(['a'], { ...SOURCED, checks: { a: 'true' } }));
      assert.throws(() => box.sh('git commit -am gutted'), /survived/);
      box.write({ ...watched(['a'], SOURCED), 'a.txt': 'edited\n' });
      const trials = box.trials;
      box.sh('git commit -am sound');
      assert.deepEqual([box.sh('git log -1 --format=%s'), box.trials > trials], ['sound', true]);
    },
  );
}

test('an existing hook, or one that other repositories share, is left alone', async (t) => {
  const box = sandbox(t, watched(['a']));
  box.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho mine\n' });
  assert.match((await box.cli(['init', '--hook'], 0)).stdout, /left alone\. Add this line/);
  assert.equal(box.read('.git/hooks/pre-commit'), '#!/bin/sh\necho mine\n');
  box.sh('git config --global core.hooksPath "$OUTSIDE/hooks"');
  assert.match(await install(box), /shared with other repositories/);
  assert.equal(box.has('../outside/hooks'), false);
});

test('whatever a hook holds, the new line runs, and a failure of either still refuses the commit', (t) => {
  const box = sandbox(t, {}, { git: false });
  for (const script of [
    'theirs',
    '#!/bin/sh\n# note\nexec sh -c "exit $THEIRS"\n',
    'theirs\nexit 0\n',
    'theirs && true\n',
    'if true; then theirs; exit; fi\n',
    'set +e\ntheirs\n',
  ]) {
    const edited = withLine(script, lineFor(script, 'ours', true));
    box.write({ hook: `ours() { return $OURS; }; theirs() { return $THEIRS; }\n${edited}` });
    const codes = box.sh('for both in 00 01 10; do OURS=${both%?} THEIRS=${both#?} sh -e hook; printf $?; done');
    assert.equal(codes, '011', edited);
  }
  assert.deepEqual(lineFor('#!/bin/sh\ntheirs\n', 'ours', false), { at: 10, text: 'ours || exit' });
  assert.equal(lineFor('#!/usr/bin/env node\n', 'ours', true), undefined);
});

test('a line that never runs is not taken for an installed hook', async (t) => {
  const ours = 'gate-mutate --staged\n';
  assert.deepEqual(
    [ours, `exec 1>&2\n${ours}`, `# ${ours}`, `exec lint\n${ours}`, `exit 0\n${ours}`, 'gate-mutate check'].map(runsUs),
    [true, true, false, false, false, false],
  );
  const box = sandbox(t, { ...watched(['a']), '.git/hooks/pre-commit': ours }, { commit: false });
  assert.match(await install(box), /Git does not run it yet\. Run: chmod \+x/);
  box.write({ '.husky/pre-commit': `exec lint\n${ours}` });
  assert.match(await install(box), /now runs[^]*npx husky/);
  assert.match(box.read('.husky/pre-commit'), /^.*--allow-edits \|\| exit\nexec lint\n/);
  box.write({ '.lefthook.json': '{}' });
  assert.match(JSON.parse(printedLines(await install(box)))['pre-commit'].commands['gate-mutate'].run, /--staged/);
});
