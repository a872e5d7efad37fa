import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { asked } from '../support/asking.js';
import { needs } from '../support/tools.js';

const RUFF = {
  'pyproject.toml': `[tool.ruff]
extend-exclude = ["made"]
[tool.ruff.lint]
select = ["F401", "T201", "C901", "TID251"]
exclude = ["src/old/*.py"]
mccabe.max-complexity = 7
flake8-tidy-imports.banned-api = { cgi = { msg = "No." } }
[tool.ruff.lint.per-file-ignores]
"tests/*" = ["F401"]
[tool.other]
exclude = ["made"]
`,
  'sub/ruff.toml': 'lint.select = ["T201"]\n',
  'src/cart.py': '',
  'src/off.py': '# ruff: noqa\n',
  'src/one_off.py': '# ruff: noqa: F401\n',
  'src/old/tax.py': '',
  'made/api.py': '',
  'tests/deep/test_cart.py': '',
  'sub/fee.py': '',
};
const pythonIn = (files) => Object.keys(files).filter((file) => file.endsWith('.py'));

test('Ruff says why it passes over a file or a rule', needs('ruff'), async (t) => {
  assert.deepEqual(await (await asked(t, 'ruff check .', RUFF)).whyMissed(pythonIn(RUFF), 'F401'), {
    'src/off.py': 'a comment in the file switches Ruff off: # ruff: noqa',
    'src/one_off.py': 'a comment in the file switches F401 off: # ruff: noqa: F401',
    'src/old/tax.py': 'pyproject.toml:5 excludes "src/old/*.py"',
    'made/api.py': 'pyproject.toml:2 excludes "made"',
    'tests/deep/test_cart.py': 'pyproject.toml:9 ignores F401 in "tests/*"',
    'sub/fee.py': 'sub/ruff.toml leaves F401 off, with the flags that Ruff is given',
  });
  assert.deepEqual(
    await (
      await asked(t, 'ruff format --check src made', RUFF)
    ).whyMissed(['src/off.py', 'src/old/tax.py', 'sub/fee.py']),
    {
      'sub/fee.py': 'ruff format is given only "src", "made"',
    },
  );
});

test("Ruff's rules take in nested settings, per-file ignores, flags and comments", needs('ruff'), async (t) => {
  const { sets, of } = await (await asked(t, 'ruff check --extend-select E711', RUFF)).rules(pythonIn(RUFF));
  assert.deepEqual(
    sets.map(({ files, rules }) => [files, Object.keys(rules).sort().join(' ')]),
    [
      [['src/cart.py'], 'C901 E711 F401 T201 TID251'],
      [['src/one_off.py', 'tests/deep/test_cart.py'], 'C901 E711 T201 TID251'],
      [['sub/fee.py'], 'E711 T201'],
    ],
  );
  assert.deepEqual([of('src/cart.py').C901.limits.max.value, of('src/cart.py').TID251.bans], [7, ['cgi']]);
});

test("each example breaks its rule of Ruff's", needs('ruff'), async (t) => {
  const ruff = await asked(t, 'ruff check --select ALL', {
    'ruff.toml': 'lint.flake8-tidy-imports.banned-api = { cgi = { msg = "No." } }',
    'a.py': '',
  });
  const rules = Object.entries((await ruff.rules(['a.py'])).of('a.py'));
  const examples = rules
    .map(([code, { limits, bans }]) => [code, ruff.example('a.py', code, { limit: limits?.max.value, ban: bans?.[0] })])
    .filter(([, text]) => text);
  for (const [code, text] of examples) fs.writeFileSync(`${ruff.root}/${code}.py`, text);
  const found = JSON.parse(
    ruff.spawn(`ruff check --select ${examples.map(([code]) => code)} --output-format json`).stdout,
  );
  assert.ok(examples.length > 40);
  assert.deepEqual(
    examples
      .map(([code]) => code)
      .filter((one) => !found.some(({ code, filename }) => code === one && filename.endsWith(`/${one}.py`))),
    [],
  );
});

const MYPY = {
  'mypy.ini': `[mypy]
strict = True
exclude = made
[mypy-shop.old]
ignore_errors = True
[mypy-shop.loose]
disallow_untyped_defs = False
disable_error_code = assignment
`,
  'shop/__init__.py': '',
  'shop/old.py': '',
  'shop/loose.py': '',
  'shop/own.py': '# mypy: allow-untyped-defs\n',
  'shop/off.py': '# mypy: ignore-errors\n',
  'shop/made.py': '',
};

test('mypy says what holds for each module, and why it passes over one', needs('mypy'), async (t) => {
  const mypy = await asked(t, 'mypy shop', MYPY);
  assert.deepEqual(await mypy.whyMissed(pythonIn(MYPY), 'assignment'), {
    'shop/old.py': 'mypy.ini:5 sets ignore_errors for these modules',
    'shop/loose.py': 'mypy.ini:8 disables the error code assignment',
    'shop/off.py': 'a comment in the file switches mypy off: # mypy: ignore-errors',
    'shop/made.py': 'mypy.ini:3 excludes "made"',
  });
  const { of } = await mypy.rules(pythonIn(MYPY));
  assert.deepEqual(pythonIn(MYPY).filter(of), ['shop/__init__.py', 'shop/loose.py', 'shop/own.py']);
  assert.deepEqual(
    pythonIn(MYPY).filter((file) => of(file)?.disallow_untyped_defs?.group === 'strict'),
    ['shop/__init__.py'],
  );
});

test('mypy rejects each example', needs('mypy'), async (t) => {
  const mypy = await asked(t, 'mypy --strict --warn-unreachable a.py', { 'a.py': '' });
  const names = Object.keys((await mypy.rules(['a.py'])).of('a.py')).filter((name) => mypy.example('a.py', name, {}));
  const files = names.map((name) => `of_${name.replace('-', '_')}.py`);
  for (const [index, name] of names.entries()) {
    fs.writeFileSync(`${mypy.root}/${files[index]}`, mypy.example('a.py', name, {}));
  }
  const { said } = mypy.spawn('mypy --strict --warn-unreachable --cache-dir /dev/null .');
  assert.ok(names.length > 15);
  assert.deepEqual(
    files.filter((file) => !said.includes(`${file}:`)),
    [],
  );
});
