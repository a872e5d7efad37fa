import assert from 'node:assert/strict';
import test from 'node:test';
import { watched } from './support/gates.js';
import { sandbox } from './support/sandbox.js';
import { needs } from './support/tools.js';

const SOURCED = { gate: { sources: 'verify.sh' } };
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
    install: 'pre-commit install',
  },
  lefthook: {
    options: needs('lefthook'),
    setup: 'touch lefthook.yml',
    config: 'lefthook.yml',
    install: 'lefthook install',
  },
};

for (const [manager, { options = {}, setup = ':', hook, config, install }] of Object.entries(MANAGERS)) {
  test(
    `with ${manager}, the hook refuses a commit that guts a check, and lets a sound one through`,
    options,
    async (t) => {
      const box = sandbox(t, watched(['a'], SOURCED));
      box.sh(setup);
      const { stdout } = await box.cli(['init', '--hook'], 0, { writes: true });
      if (config) {
        box.write({ [config]: box.read(config) + printedLines(stdout) });
        box.sh(install);
      } else {
        assert.match(
          box.read(hook ?? '.git/hooks/pre-commit'),
          manager === 'husky' ? /^echo mine\n.*--staged\n$/ : /--staged/,
        );
      }
      assert.match((await box.cli(['init', '--hook'], 0)).stdout, /already runs gate-mutate/);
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
  assert.match((await box.cli(['init', '--hook'], 0)).stdout, /shared with other repositories/);
  assert.equal(box.has('../outside/hooks'), false);
});
