import path from 'node:path';
import picomatch from 'picomatch';
import { hasFlag, readArguments, valuesOf } from '../../../base/arguments.js';
import { cached } from '../../../base/cached.js';
import { asList } from '../../../base/collections.js';
import { escaped, quote } from '../../../base/words.js';
import type { Asking, Cause, Questions, Rules } from '../../answers.js';
import { absolute, argumentsOf, fromRoot, jsonOf, nearest, runTool, textOf, versionOf, without } from '../../asking.js';
import {
  causeAt,
  causesOf,
  gitPattern,
  ignoring,
  inIgnoreFiles,
  listedUnder,
  outOfReach,
  switchedOff,
  whereWritten,
} from '../../causes.js';
import { dropping, setsOf } from '../../rules.js';
import { suppressionsIn } from '../../suppressions.js';
import { ruleOf, severityOf, warningLimit, withoutPlugin } from '../eslint/options.js';
import { lintExample } from '../examples.js';
import { jsonIn } from '../modules.js';
import { oxlint } from './index.js';

const VALUED =
  '-c --config --tsconfig -A --allow -W --warn -D --deny --ignore-path --ignore-pattern --max-warnings -f --format --threads --report-unused-disable-directives-severity';
const NAMES = ['.oxlintrc.json', '.oxlintrc.jsonc', 'oxlint.config.ts', 'oxlint.config.mts'];
const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;

interface Block {
  plugins?: string[] | null;
  jsPlugins?: unknown[] | null;
  rules?: Record<string, unknown>;
}

interface Config extends Block {
  overrides?: (Block & { files: string[]; excludeFiles?: string[] })[];
  ignorePatterns?: string[];
  options?: { denyWarnings?: boolean; maxWarnings?: number };
}

/** One name for a rule, however its plugin is spelled. */
const nameOf = (rule: string): string =>
  rule
    .replace(/^eslint\//, '')
    .replace(/^@?typescript-eslint\//, 'typescript/')
    .replace('_', '-');

/** What holds under one settings file, which is given from the project root. */
async function settingsOf(asking: Asking, args: string[], file: string | undefined) {
  const shown = jsonOf<Config>(
    asking,
    await runTool(asking, ['--print-config', ...(file ? ['-c', absolute(asking, file)] : []), ...args]),
  );
  // Some versions do not print these.
  const { overrides = [], ignorePatterns = [] } = {
    ...(file?.includes('.json') && jsonIn<Config>(asking, file)),
    ...shown,
  };
  const folder = file ? path.dirname(absolute(asking, file)) : asking.cwd;
  const matcher = (globs: string[] = []) =>
    picomatch(
      globs.map((glob) => (glob.includes('/') ? path.normalize(glob) : `**/${glob}`)),
      { dot: true },
    );
  const blocks = overrides.map((block) => ({
    ...block,
    takes: matcher(block.files),
    leaves: matcher(block.excludeFiles ?? []),
  }));
  const merged = cached((indexes): Record<string, unknown> => {
    const all = [shown, ...blocks.filter((_, index) => indexes.split(',').includes(String(index)))];
    const plugins = all.flatMap((block) => block.plugins ?? []).map(nameOf);
    const hasOwnPlugins = all.some(({ jsPlugins }) => jsPlugins?.length);
    const entries = all
      .flatMap(({ rules }) => Object.entries(rules ?? {}))
      .map(([name, entry]) => [nameOf(name), entry] as const);
    // A rule of a plugin that is not listed does nothing.
    return Object.fromEntries(
      entries.filter(([name]) => !name.includes('/') || hasOwnPlugins || plugins.includes(name.replace(/\/.*/, ''))),
    );
  });
  return {
    files: asList(file),
    options: shown.options,
    ignoredBy: ignoring(ignorePatterns.map((text) => gitPattern(text, folder))),
    entriesOf(full: string) {
      const own = path.relative(folder, full);
      return merged(blocks.flatMap(({ takes, leaves }, index) => (takes(own) && !leaves(own) ? index : [])).join());
    },
  };
}

type Settings = Awaited<ReturnType<typeof settingsOf>>;

async function ask(asking: Asking, files: string[]) {
  const flags = readArguments(argumentsOf(asking), VALUED);
  const args = without(argumentsOf(asking), '--fix --type-aware --type-check', '-c --config -f --format');
  const [named] = valuesOf(flags, '-c --config');
  const main = named ? fromRoot(asking, named) : nearest(asking, NAMES);
  const fileFor = cached((folder) =>
    named || hasFlag(flags, '--disable-nested-config') ? main : nearest(asking, NAMES, absolute(asking, folder)),
  );
  const all = new Map<string | undefined, Settings>();
  for (const file of new Set([
    main,
    ...files.filter((one) => SOURCE.test(one)).map((one) => fileFor(path.dirname(one))),
  ])) {
    all.set(file, await settingsOf(asking, args, file));
  }
  const { denyWarnings, maxWarnings = -1 } = all.get(main)?.options ?? {};
  const mostWarnings =
    denyWarnings || hasFlag(flags, '--deny-warnings')
      ? 0
      : Number(valuesOf(flags, '--max-warnings').at(-1) ?? maxWarnings);
  const unreached = outOfReach(asking, flags.operands.length > 0 ? flags.operands : ['.']);
  const obeys = !hasFlag(flags, '--no-ignore');
  const inFiles = inIgnoreFiles(
    asking,
    obeys ? ['.gitignore', fromRoot(asking, valuesOf(flags, '--ignore-path')[0] ?? '.eslintignore')] : [],
  );
  const byFlag = ignoring(obeys ? valuesOf(flags, '--ignore-pattern').map((text) => gitPattern(text, asking.cwd)) : []);
  const ignores = cached((settings: Settings) =>
    cached((text): Cause => {
      const place = whereWritten(asking, settings.files, listedUnder('ignorePatterns', text));
      return place ? causeAt(place, `ignores ${quote(text)}`) : { hint: `Oxlint's settings ignore ${quote(text)}` };
    }),
  );
  /** The settings that hold for a file, or why it is not linted. */
  return {
    mostWarnings,
    lookUp(file: string): { settings?: Settings; cause?: Cause } {
      const [full, settings] = [
        absolute(asking, file),
        SOURCE.test(file) ? all.get(fileFor(path.dirname(file))) : undefined,
      ];
      const [flag, pattern] = [byFlag(full)?.text, settings?.ignoredBy(full)?.text];
      if (flag) return { cause: { hint: `the flag --ignore-pattern leaves out ${quote(flag)}` } };
      const cause = unreached(file) ?? inFiles(file) ?? (settings && pattern ? ignores(settings)(pattern) : undefined);
      return cause ? { cause } : { settings };
    },
  };
}

export const questions: Questions = {
  async whyMissed(asking, files, rule) {
    const { lookUp, mostWarnings } = await ask(asking, files);
    const lenient = cached((settings: Settings) =>
      cached((severity: number): Cause | undefined => {
        if (severity === 2 || (severity === 1 && mostWarnings === 0)) return undefined;
        const [rest, value] =
          severity === 0 ? [`leaves ${rule} off`, 'off|allow|0'] : [`makes ${rule} only a warning`, 'warn|1'];
        const place = whereWritten(
          asking,
          settings.files,
          new RegExp(`["'/]${escaped(rule ?? '')}["']\\s*:\\s*\\[?\\s*["']?(${value})\\b`),
        );
        return place
          ? causeAt(place, rest)
          : { hint: `Oxlint ${rest} for these files${severity === 1 ? '; --deny-warnings would make it fail' : ''}` };
      }),
    );
    return causesOf(files, (file) => {
      const { settings, cause } = lookUp(file);
      if (!settings) return cause;
      const comment = switchedOff(asking, oxlint, file, (name) => nameOf(name) === rule);
      return (
        comment ??
        (rule === undefined
          ? undefined
          : lenient(settings)(severityOf(settings.entriesOf(absolute(asking, file))[rule])))
      );
    });
  },

  async rules(asking, files) {
    const { lookUp, mostWarnings } = await ask(asking, files);
    const toRules = cached((entries: Record<string, unknown>): Rules =>
      Object.fromEntries(
        Object.entries(entries).flatMap(([name, entry]) =>
          asList(ruleOf(name, entry, mostWarnings !== 0)).map((rule) => [name, rule]),
        ),
      ),
    );
    const sets = setsOf(files, (file) => {
      const entries = lookUp(file).settings?.entriesOf(absolute(asking, file));
      const off = entries ? suppressionsIn(oxlint, textOf(asking, file)).filter(({ scope }) => scope === 'file') : [];
      if (!entries || off.some(({ rules }) => rules.length === 0)) return undefined;
      const names = off.flatMap(({ rules }) => rules.map(withoutPlugin));
      return names.length > 0
        ? dropping(toRules(entries), (name) => names.includes(withoutPlugin(name)))
        : toRules(entries);
    });
    return { sets, overall: warningLimit(mostWarnings), versions: { oxlint: await versionOf(asking) } };
  },

  example: lintExample,
};
