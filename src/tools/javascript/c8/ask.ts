// c8 has taken its flags and its settings from nyc, so this answers for both.
import path from 'node:path';
import { parse } from 'yaml';
import { readArguments, valuesOf } from '../../../base/arguments.js';
import { asList } from '../../../base/collections.js';
import { type Asking, NoAnswer, type Questions } from '../../answers.js';
import { fromRoot, nearest, textOf } from '../../asking.js';
import { coverageRule, leavingOut, MEASURES } from '../../rules.js';
import { jsonIn } from '../modules.js';
import { valuedIn } from '../../flags.js';
import { c8 } from './index.js';

const NYC_FILES = [
  '.nycrc',
  '.nycrc.json',
  '.nycrc.yml',
  '.nycrc.yaml',
  'nyc.config.js',
  'nyc.config.cjs',
  'nyc.config.mjs',
];
const C8_FILES = ['.c8rc', '.c8rc.json', '.nycrc', '.nycrc.json'];

type Settings = Record<string, unknown>;

function settingsOf(asking: Asking, named: string | undefined): Settings {
  const file = named ? fromRoot(asking, named) : nearest(asking, asking.tool === 'c8' ? C8_FILES : NYC_FILES);
  if (file && /\.[cm]?js$/.test(file)) {
    throw new NoAnswer(`${file} is code, and ${asking.tool} cannot show its settings`);
  }
  const own = path.extname(file ?? '').startsWith('.y')
    ? (parse(textOf(asking, file ?? ''), { logLevel: 'silent' }) as Settings)
    : jsonIn<Settings>(asking, file);
  const settings = {
    ...jsonIn<Record<string, Settings>>(asking, nearest(asking, ['package.json']))[asking.tool],
    ...own,
  };
  if (settings.extends) throw new NoAnswer(`the settings of ${asking.tool} extend others, and it cannot show them`);
  return settings;
}

export const questions: Questions = {
  async rules(asking, files) {
    const [, first = '', ...rest] = asking.argv;
    const flags = readArguments(
      /^(report|check-coverage)$/.test(first) ? rest : [first, ...rest],
      valuedIn(c8.flags ?? ''),
      0,
    );
    const settings = settingsOf(asking, valuesOf(flags, '-c --config --nycrc-path')[0]);
    const valueOf = (name: string) => valuesOf(flags, `--${name}`).at(-1) ?? settings[name];
    const isOn = (name: string) => ['', 'true', true].includes(valueOf(name) as string);
    const checks =
      (first === 'check-coverage' || isOn('check-coverage') || isOn('checkCoverage')) &&
      !flags.flags.has('--no-check-coverage');
    const floorOf = (measure: string) =>
      isOn('100') ? 100 : checks ? (valueOf(measure) ?? (measure === 'lines' ? 90 : 0)) : 0;
    const excluded = [...valuesOf(flags, '-x --exclude'), ...asList(settings.exclude).map(String)];
    return {
      sets: [],
      overall: coverageRule(
        Object.fromEntries(MEASURES.map((one) => [one, floorOf(one)])),
        leavingOut(excluded, files),
      ),
      versions: {},
    };
  },
};
