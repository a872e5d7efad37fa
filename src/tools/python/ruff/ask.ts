import path from 'node:path';
import picomatch from 'picomatch';
import { readArguments } from '../../../base/arguments.js';
import { cached } from '../../../base/cached.js';
import { asList } from '../../../base/collections.js';
import { ancestors, isInside } from '../../../base/paths.js';
import { escaped, quote } from '../../../base/words.js';
import type { Asking, Cause, Questions, Rule, Rules } from '../../answers.js';
import { absolute, argumentsOf, fromRoot, outputOf, textOf, versionOf, without } from '../../asking.js';
import { causeAt, causesOf, inIgnoreFiles, listedUnder, outOfReach, switchedOff, whereWritten } from '../../causes.js';
import { flagIn } from '../../flags.js';
import { atMost, dropping, setsOf } from '../../rules.js';
import { suppressionsIn } from '../../suppressions.js';
import { example } from './examples.js';
import { ruff } from './index.js';

const SHARED_VALUED = '--config --exclude --extend-exclude --target-version --line-length --cache-dir --extension';
const VALUED = `${SHARED_VALUED} --select --ignore --extend-select --extend-ignore --per-file-ignores --extend-per-file-ignores --fixable --unfixable --extend-fixable --output-format -o --output-file`;

/** Rules that set a limit → the setting that holds it. */
const LIMITS: Record<string, string> = {
  E501: 'pycodestyle.max_line_length',
  W505: 'pycodestyle.max_doc_length',
  C901: 'mccabe.max_complexity',
  PLR0904: 'pylint.max_public_methods',
  PLR0911: 'pylint.max_returns',
  PLR0912: 'pylint.max_branches',
  PLR0913: 'pylint.max_args',
  PLR0914: 'pylint.max_locals',
  PLR0915: 'pylint.max_statements',
  PLR0916: 'pylint.max_bool_expr',
  PLR0917: 'pylint.max_positional_args',
  PLR1702: 'pylint.max_nested_blocks',
};
const LISTS: Record<string, ['bans' | 'exceptions', string]> = {
  TID251: ['bans', 'flake8_tidy_imports.banned_api'],
  TID253: ['bans', 'flake8_tidy_imports.banned_module_level_imports'],
  F401: ['exceptions', 'pyflakes.allowed_unused_imports'],
  F821: ['exceptions', 'builtins'],
  B008: ['exceptions', 'flake8_bugbear.extend_immutable_calls'],
};

/** As Ruff's globs do, a `*` matches a `/` too. */
const globOf = (pattern: string) => picomatch(pattern.replace(/\/$/, ''), { dot: true, bash: true, nonegate: true });

/** The codes in a list of lines such as `unused-import (F401),`. */
const codesIn = (list: string): string[] =>
  Array.from(list.matchAll(/^\s*([\w-]+)(?: \((\w+)\))?,$/gm), ([, name, code]) => code ?? name ?? '');

/** Reads what `--show-settings` prints. */
function readSettings(asking: Asking, shown: string) {
  const valueOf = (key: string) =>
    new RegExp(`^${escaped(key)} = ([[{]\\n[^]*?^[\\]}]$|.*)`, 'm').exec(shown)?.[1] ?? '';
  const listOf = (key: string) =>
    Array.from(valueOf(key).matchAll(/^\s+"?(.*?)"?( = .*)?,$/gm), ([, item = '']) => item);
  const ruleOf = (code: string): Rule => {
    const [limit, [kind, list] = []] = [LIMITS[code], LISTS[code]];
    const [value, items] = [
      Number.parseInt(limit ? valueOf(`linter.${limit}`) : ''),
      list ? listOf(`linter.${list}`) : [],
    ];
    return {
      level: 'fails',
      ...(value >= 0 && { limits: atMost('max', value) }),
      ...(kind && items.length > 0 && { [kind]: items.sort() }),
    };
  };
  const folder = valueOf('file_resolver.project_root').slice(1, -1);
  const perFile = /^linter\.per_file_ignores = \{\n([^]*?)^\}/m.exec(shown)?.[1] ?? '';
  const ignores = [
    ...perFile.matchAll(/absolute\w* = "(.*)"\nbasename\w* = "(.*)"\nnegated = (\w+)\n\w+ = \[([^\]]*)\]/g),
  ].map(([, full = '', text = '', negated, codes = '']) => {
    const [byPath, byName] = [globOf(full), globOf(text)];
    const applies = (file: string) => (byPath(file) || byName(path.basename(file))) !== (negated === 'true');
    return { text: negated === 'true' ? `!${text}` : text, codes: codesIn(codes), applies };
  });
  const excluding = (...keys: string[]) => {
    const patterns = keys
      .flatMap(listOf)
      .map((text) => ({ text, byPath: globOf(path.resolve(folder, text)), byName: globOf(text) }));
    const matching = cached(
      (entry) => patterns.find(({ byPath, byName }) => byPath(entry) || byName(path.basename(entry)))?.text,
    );
    return (file: string) =>
      [...ancestors(file)]
        .filter((entry) => entry !== folder && isInside(folder, entry))
        .map(matching)
        .findLast(Boolean);
  };
  const file = /^Settings path: "(.*)"/m.exec(shown)?.[1];
  return {
    files: asList(file).map((one) => fromRoot(asking, one)),
    rules: Object.fromEntries(codesIn(valueOf('linter.rules.enabled')).map((code) => [code, ruleOf(code)])) as Rules,
    ignores,
    fixes: valueOf('fix') === 'true' || valueOf('fix_only') === 'true',
    excludedByAll: excluding('file_resolver.exclude', 'file_resolver.extend_exclude'),
    excludedByCommand: excluding(asking.tool === 'ruff format' ? 'formatter.exclude' : 'linter.exclude'),
  };
}

type Settings = ReturnType<typeof readSettings>;

/** One run lists the files, and one more for each settings file shows what holds under it. */
async function ask(asking: Asking, files: string[]) {
  const given = argumentsOf(asking).filter((arg, at) => at > 0 || !/^(check|format)$/.test(arg));
  const args = without(
    given,
    '--check --diff --fix --fix-only --statistics --exit-zero -q --quiet -s --silent --exit-non-zero-on-format',
    '--output-format -o --output-file',
  );
  const { operands, rest } = readArguments(args, VALUED);
  const paths = [...operands, ...rest];
  const listed = new Set(
    (await outputOf(asking, ['check', '--show-files', ...args])).split('\n').map((file) => fromRoot(asking, file)),
  );
  const hasSettings = (folder: string) =>
    ['ruff.toml', '.ruff.toml'].some((name) => textOf(asking, path.join(folder, name))) ||
    /^\[tool\.ruff\b/m.test(textOf(asking, path.join(folder, 'pyproject.toml')));
  const homeOf = cached((folder): string =>
    folder === '.' || hasSettings(folder) ? folder : homeOf(path.dirname(folder)),
  );
  const flags = args.filter((arg, at) => !paths.includes(arg) || VALUED.split(' ').includes(args[at - 1] ?? ''));
  const byHome = new Map<string, Settings>();
  for (const file of [...files.filter((one) => listed.has(one)), ...files.filter((one) => /\.pyi?$/.test(one))]) {
    const home = homeOf(path.dirname(file));
    if (byHome.has(home)) continue;
    const shown = await outputOf(asking, [
      'check',
      '--show-settings',
      ...without(flags, '--force-exclude --'),
      '--no-force-exclude',
      absolute(asking, file),
    ]);
    byHome.set(home, readSettings(asking, shown));
  }
  return { paths, listed, settingsOf: (file: string) => byHome.get(homeOf(path.dirname(file))) };
}

export const questions: Questions = {
  async whyMissed(asking, files, wanted) {
    const { paths, listed, settingsOf } = await ask(asking, files);
    const unreached = outOfReach(asking, paths.length > 0 ? paths : ['.']);
    const ignored = inIgnoreFiles(asking, ruff.ignoreFiles ?? []);
    const isLinter = asking.tool === 'ruff check';
    const rule = isLinter ? wanted : undefined;
    const written = cached((settings: Settings) =>
      cached((pattern) => whereWritten(asking, settings.files, new RegExp(pattern))),
    );
    const blame = (settings: Settings, pattern: RegExp, rest: string): Cause => {
      const place = written(settings)(pattern.source);
      return place ? causeAt(place, rest) : { hint: `a setting or a flag of Ruff ${rest}` };
    };
    return causesOf(files, (file) => {
      const [settings, full] = [settingsOf(file), absolute(asking, file)];
      if (unreached(file) || !settings) return unreached(file);
      const excluded =
        settings.excludedByCommand(full) ?? (listed.has(file) ? undefined : settings.excludedByAll(full));
      if (excluded !== undefined) {
        return blame(settings, listedUnder('exclude', excluded), `excludes ${quote(excluded)}`);
      }
      if (!listed.has(file)) return ignored(file);
      const comment = isLinter ? switchedOff(asking, ruff, file, (name) => name === rule) : undefined;
      if (comment || rule === undefined) return comment;
      if (!settings.rules[rule]) {
        const [own] = settings.files;
        return own
          ? causeAt({ file: own, line: null }, `leaves ${rule} off, with the flags that Ruff is given`)
          : { hint: `Ruff's flags leave ${rule} off` };
      }
      const ignore = settings.ignores.find(({ codes, applies }) => codes.includes(rule) && applies(full));
      return (
        ignore &&
        blame(settings, new RegExp(`["']${escaped(ignore.text)}["']\\s*=`), `ignores ${rule} in ${quote(ignore.text)}`)
      );
    });
  },

  async rules(asking, files) {
    const versions = { ruff: await versionOf(asking) };
    if (asking.tool !== 'ruff check') return { sets: [], overall: {}, versions };
    const { listed, settingsOf } = await ask(asking, files);
    const remaining = cached((rules: Rules) =>
      cached((codes) => dropping(rules, (code) => codes.split(' ').includes(code))),
    );
    const sets = setsOf(files, (file) => {
      const [settings, full] = [settingsOf(file), absolute(asking, file)];
      if (
        !settings ||
        !listed.has(file) ||
        !/\.(pyi?|ipynb)$|(^|\/)[^./]+$/.test(file) ||
        settings.excludedByCommand(full)
      ) {
        return undefined;
      }
      const comments = asking.argv.includes('--ignore-noqa')
        ? []
        : suppressionsIn(ruff, textOf(asking, file)).filter(({ scope }) => scope === 'file');
      if (comments.some(({ rules }) => rules.length === 0)) return undefined;
      const ignored = settings.ignores.filter(({ applies }) => applies(full)).flatMap(({ codes }) => codes);
      return remaining(settings.rules)([...ignored, ...comments.flatMap(({ rules }) => rules)].join(' '));
    });
    // With `fix = true` in its settings, Ruff mends an unused import and exits 0.
    const fixes = files.some((file) => settingsOf(file)?.fixes);
    const passesOnceMended = fixes && !flagIn(asking.argv, '--exit-non-zero-on-fix --diff');
    const overall: Rules = passesOnceMended ? {} : { 'failing for what it can fix': { level: 'fails', group: 'fix' } };
    return { sets, overall, versions };
  },

  example,
};
