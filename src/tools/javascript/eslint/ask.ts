import path from 'node:path';
import { parseDocument } from 'yaml';
import { hasFlag, readArguments, valuesOf } from '../../../base/arguments.js';
import { cached } from '../../../base/cached.js';
import { asList, isRecord, unique } from '../../../base/collections.js';
import { escaped, quote } from '../../../base/words.js';
import type { Asking, Cause, Questions, Rules } from '../../answers.js';
import { absolute, argumentsOf, fromRoot, nearest, textOf } from '../../asking.js';
import {
  causeAt,
  causesOf,
  ignoring,
  inIgnoreFiles,
  listedUnder,
  outOfReach,
  switchedOff,
  whereWritten,
} from '../../causes.js';
import { dropping, setsOf } from '../../rules.js';
import { suppressionsIn } from '../../suppressions.js';
import { lintExample } from '../examples.js';
import { jsonIn, modulesOf, versionsOf } from '../modules.js';
import { eslint } from './index.js';
import { interview } from './interview.js';
import { ruleOf, severityOf, warningLimit } from './options.js';

const FLAT = ['js', 'mjs', 'cjs', 'ts', 'mts', 'cts'].map((extension) => `eslint.config.${extension}`);
const LEGACY = ['.js', '.cjs', '.yaml', '.yml', '.json', ''].map((extension) => `.eslintrc${extension}`);

/** The entries that comments such as `/* eslint no-alert: off *\/` set for a whole file. */
function entriesInComments(text: string): { name: string; entry: unknown; line: number; comment: string }[] {
  return [...text.matchAll(/^[ \t]*\/\*\s*eslint\s([^]*?)\*\//gm)].flatMap(({ 0: comment, 1: body = '', index }) => {
    // With its keys in quotes, this loose JSON is YAML.
    const quoted = body
      .replace(/\s--+\s[^]*/, '')
      .replace(/("[^"]*"|'[^']*')(\s*:)?|([\w@/-]+)\s*:/g, (all, _text, colon, key?: string) =>
        key ? `"${key}": ` : colon ? `${all} ` : all,
      );
    const document = parseDocument(`{${quoted.replace(/\s+/g, ' ')}}`);
    const entries: unknown = document.errors.length === 0 ? document.toJS() : undefined;
    const line = text.slice(0, index).split('\n').length;
    return Object.entries(isRecord(entries) ? entries : {}).map(([name, entry]) => ({
      name,
      entry,
      line,
      comment: comment.trim(),
    }));
  });
}

async function ask(asking: Asking, files: string[]) {
  const flags = readArguments(
    argumentsOf(asking),
    '-c --config --ext --max-warnings --ignore-pattern --ignore-path --rule',
  );
  const extensions = valuesOf(flags, '--ext').flatMap((list) => list.split(','));
  const answer = await interview(asking, files, extensions);
  const [named] = valuesOf(flags, '-c --config');
  const main = named ? fromRoot(asking, named) : nearest(asking, answer.isLegacy ? [...LEGACY, 'package.json'] : FLAT);
  const statuses = new Map(files.map((file, index) => [file, answer.files[index]]));
  const configOf = (file: string) => {
    const status = statuses.get(file);
    return typeof status === 'number' ? answer.configs[status] : undefined;
  };
  return {
    ...{ flags, answer, main, statuses, configOf },
    settings: modulesOf(asking, asList(main)),
    mostWarnings: Number(valuesOf(flags, '--max-warnings').at(-1) ?? -1),
    unreached: outOfReach(asking, answer.paths.length > 0 ? answer.paths : ['.']),
    takesComments: (file: string) => !hasFlag(flags, '--no-inline-config') && !configOf(file)?.noInlineConfig,
  };
}

type Asked = Awaited<ReturnType<typeof ask>>;

/** Says why ESLint ignores a file, given that it does. */
function whyIgnored(asking: Asking, { flags, answer, settings }: Asked): (file: string) => Cause {
  const patternFor = ignoring(answer.ignores.map((one) => ({ ...one, glob: one.text.replace(/^!/, '') })));
  const readsGitignore = settings.files.some((file) => textOf(asking, file).includes('gitignore'));
  const own = answer.isLegacy
    ? (valuesOf(flags, '--ignore-path')[0] ?? '.eslintignore')
    : readsGitignore
      ? '.gitignore'
      : undefined;
  const inFile = inIgnoreFiles(
    asking,
    asList(own).map((file) => fromRoot(asking, file)),
  );
  const causeOf = cached((text: string): Cause | undefined => {
    if (valuesOf(flags, '--ignore-pattern').includes(text)) {
      return { hint: `the flag --ignore-pattern leaves out ${quote(text)}` };
    }
    const place = whereWritten(asking, settings.files, listedUnder('ignores|globalIgnores', text));
    return place && causeAt(place, `ignores ${quote(text)}`);
  });
  return (file) => {
    const text = patternFor(absolute(asking, file))?.text;
    const known = (text === undefined ? undefined : causeOf(text)) ?? inFile(file);
    if (known) return known;
    // Older versions do not tell the two apart.
    return {
      hint:
        text === undefined
          ? "ESLint's settings ignore these files, or have no block for them"
          : `ESLint's settings ignore ${quote(text)}`,
    };
  };
}

/** Says why a rule with this entry does not fail, if it does not. */
function whyLenient(
  asking: Asking,
  { flags, settings, mostWarnings }: Asked,
  rule: string,
): (severity?: number) => Cause | undefined {
  return cached((severity) => {
    if (severity === undefined) return { hint: `ESLint's settings do not switch ${rule} on for these files` };
    if (severity === 2 || (severity === 1 && mostWarnings === 0)) return undefined;
    const effect = severity === 0 ? `turns ${rule} off` : `makes ${rule} only a warning`;
    const allowed = severity === 1 && mostWarnings > 0 ? `, and --max-warnings allows ${mostWarnings}` : '';
    const value = severity === 0 ? 'off|0' : 'warn|1';
    const written = new RegExp(`(?<![\\w/-])${escaped(rule)}["']?\\s*:\\s*\\[?\\s*["']?(${value})\\b`);
    if (valuesOf(flags, '--rule').some((one) => written.test(one))) {
      return { hint: `the flag --rule ${effect}${allowed}` };
    }
    const place = whereWritten(asking, settings.files, written);
    return place
      ? causeAt(place, effect + allowed)
      : { hint: `one of ESLint's settings ${effect} for these files${allowed}` };
  });
}

export const questions: Questions = {
  async whyMissed(asking, files, rule) {
    const asked = await ask(asking, files);
    const { statuses, main, unreached, takesComments, configOf } = asked;
    const ignored = whyIgnored(asking, asked);
    const lenient = rule === undefined ? undefined : whyLenient(asking, asked, rule);
    const byComment = (file: string): Cause | undefined => {
      const set = entriesInComments(textOf(asking, file)).findLast(({ name }) => name === rule);
      const lowered = set &&
        lenient?.(severityOf(set.entry)) && {
          place: { file, line: set.line },
          hint: `a comment in the file turns ${rule} down: ${set.comment}`,
        };
      return switchedOff(asking, eslint, file, (name) => name === rule) ?? lowered;
    };
    const bySettings = (file: string): Cause | undefined => {
      const status = statuses.get(file);
      if (status === 'ignored') return ignored(file);
      if (status === 'other extension') {
        return { hint: 'ESLint takes from a folder only the extensions that --ext or its settings name' };
      }
      if (status === 'unconfigured') {
        const rest = 'has no block whose "files" match these files';
        return main === undefined ? undefined : causeAt({ file: main, line: null }, rest);
      }
      const entry = configOf(file)?.rules[rule ?? ''];
      return (
        (takesComments(file) ? byComment(file) : undefined) ??
        lenient?.(entry === undefined ? undefined : severityOf(entry))
      );
    };
    return causesOf(files, (file) => unreached(file) ?? bySettings(file));
  },

  async rules(asking, files) {
    const { answer, settings, mostWarnings, unreached, takesComments, configOf } = await ask(asking, files);
    const toRules = cached((entries: Record<string, unknown>): Rules =>
      Object.fromEntries(
        Object.entries(entries).flatMap(([name, entry]) => {
          const [rule, replacedBy] = [ruleOf(name, entry, mostWarnings !== 0), answer.successors[name]];
          return rule ? [[name, { ...rule, ...(replacedBy && { replacedBy }) }]] : [];
        }),
      ),
    );
    const sets = setsOf(files, (file) => {
      let entries = unreached(file) ? undefined : configOf(file)?.rules;
      if (!entries) return undefined;
      const text = takesComments(file) ? textOf(asking, file) : '';
      for (const { name, entry } of entriesInComments(text)) {
        // A comment that gives only a severity keeps the options of the settings.
        entries = {
          ...entries,
          [name]: asList(entry).length > 1 ? entry : [...asList(entry), ...asList(entries[name]).slice(1)],
        };
      }
      const off = suppressionsIn(eslint, text).filter(({ scope }) => scope === 'file');
      if (off.length === 0) return toRules(entries);
      return off.some(({ rules }) => rules.length === 0)
        ? undefined
        : dropping(toRules(entries), (name) => off.some(({ rules }) => rules.includes(name)));
    });
    const manifest = jsonIn<{ devDependencies: object }>(asking, nearest(asking, ['package.json']));
    const shared = Object.keys(manifest.devDependencies ?? {}).filter(
      (name) => answer.isLegacy && path.basename(name).startsWith('eslint-'),
    );
    const versions = { ...versionsOf(asking, unique([...settings.packages, ...shared])), eslint: answer.version };
    return { sets, overall: warningLimit(mostWarnings), versions };
  },

  example: lintExample,
};
