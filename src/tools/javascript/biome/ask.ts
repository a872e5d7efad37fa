import { hasFlag, readArguments, valuesOf } from '../../../base/arguments.js';
import { cached } from '../../../base/cached.js';
import { asList, isRecord, unique } from '../../../base/collections.js';
import { escaped, quote } from '../../../base/words.js';
import type { Asking, Cause, Questions, Rule, Rules } from '../../answers.js';
import { argumentsOf, newScript, outputOf, textOf } from '../../asking.js';
import { causeAt, causesOf, inIgnoreFiles, listedUnder, outOfReach, switchedOff, whereWritten } from '../../causes.js';
import { atMost, canonical, dropping, setsOf } from '../../rules.js';
import { suppressionsIn } from '../../suppressions.js';
import { warningLimit } from '../eslint/options.js';
import { lintExample } from '../examples.js';
import { biome } from './index.js';
import { usualLevel } from './levels.js';
import { keptOutBy, type Layer, Settings } from './settings.js';

const VALUED =
  '--config-path --only --skip --max-diagnostics --reporter --diagnostic-level --colors --log-level --since';
const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|astro|jsonc?|css|graphql)$/;

/** Rules that set a limit → its option, and its value where none is given. */
const LIMITS: Record<string, [string, number]> = {
  noExcessiveCognitiveComplexity: ['maxAllowedComplexity', 15],
  noExcessiveLinesPerFunction: ['maxLines', 50],
  useMaxParams: ['max', 4],
};

/** ESLint's names for the rules whose own names do not tell. */
const LIKE: Record<string, string> = {
  noDoubleEquals: 'eqeqeq',
  noGlobalEval: 'no-eval',
  noUnusedVariables: 'no-unused-vars',
  noUndeclaredVariables: 'no-undef',
  noExcessiveCognitiveComplexity: 'cognitive-complexity',
  useConst: 'prefer-const',
  useMaxParams: 'max-params',
  useTemplate: 'prefer-template',
};

function readOptions(name: string, given: unknown): Omit<Rule, 'level'> {
  const [limitKey = '', usual] = LIMITS[name] ?? [];
  const { [limitKey]: limit = usual, allow, paths, deniedGlobals, ...rest } = isRecord(given) ? given : {};
  const bans = [paths, deniedGlobals].flatMap((list) =>
    isRecord(list) ? Object.keys(list) : asList(list).map(String),
  );
  return {
    ...(typeof limit === 'number' && { limits: atMost('max', limit) }),
    ...(bans.length > 0 && { bans: bans.sort() }),
    ...(Array.isArray(allow) && { exceptions: allow.map(String).sort() }),
    ...(Object.keys(rest).length > 0 && { options: canonical(rest) }),
  };
}

const isNotRecommending = (rules: unknown): boolean =>
  isRecord(rules) && (rules.recommended === false || rules.preset === 'none');

/** The level and the options of `group/name` under some layers. `isListed` says that it is on unless they say otherwise. */
function entryOf(layers: Layer[], rule: string, isListed: boolean): { level: string; options?: unknown } {
  const [group = '', name = ''] = rule.split('/');
  let entry: { level: string; options?: unknown } | undefined;
  let isOn = isListed;
  for (const { rules } of layers.flatMap(({ linter }) => linter ?? [])) {
    const ofGroup = rules?.[group];
    const set = isRecord(ofGroup) ? ofGroup[name] : isListed || ofGroup === 'off' ? ofGroup : undefined;
    if (typeof set === 'string' || isRecord(set)) {
      entry = { ...entry, level: 'on', ...(isRecord(set) ? set : { level: set }) };
    }
  }
  // Biome's list has taken in the first settings file already.
  if (
    layers.slice(1).some(({ linter }) => !linter?.includes && isNotRecommending(linter?.rules)) &&
    !isNotRecommending(layers[0]?.linter?.rules)
  ) {
    isOn = false;
  }
  return entry ?? { level: isOn ? 'on' : 'off' };
}

const namedIn = ({ linter }: Layer): string[] =>
  Object.entries(linter?.rules ?? {}).flatMap(([group, rules]) =>
    isRecord(rules)
      ? Object.keys(rules)
          .filter((name) => /[A-Z]/.test(name))
          .map((name) => `${group}/${name}`)
      : [],
  );

/** `lint`, `lint/style` and `lint/style/useConst` all name that rule. */
const covers = (name: string, rule: string): boolean => `${rule}/`.startsWith(`${name.replace(/\(.*/, '')}/`);

async function ask(asking: Asking, files: string[]) {
  const flags = readArguments(argumentsOf(asking).slice(1), VALUED);
  const named = valuesOf(flags, '--config-path');
  const settings = new Settings(asking, named[0]);
  const listedBy = async (paths: string[]) => {
    const report = await outputOf(asking, [
      'rage',
      '--linter',
      '--colors=off',
      ...paths.map((one) => `--config-path=${one}`),
    ]);
    const listed = /Enabled rules:\n((\s+\w+\/\w+\n)*)/.exec(report)?.[1]?.match(/\S+/g) ?? [];
    return { listed: new Set(listed), version: /Version:\s+(\S+)/.exec(report)?.[1] ?? '' };
  };
  const isOnItsOwn = (layers: Layer[]) => !layers.some(({ file }) => file === settings.main);
  const needsUsual = files.some((file) => isOnItsOwn(settings.layersFor(file).files));
  const usual = needsUsual ? await listedBy([newScript(asking, '.json', '{}')]) : undefined;
  const main = (settings.main === undefined && usual) || (await listedBy(named));
  const [only, skip] = ['--only', '--skip'].map((flag) =>
    valuesOf(flags, flag).map((name) => name.replace(/^(lint\/)?/, 'lint/')),
  );
  const isStrict = hasFlag(flags, '--error-on-warnings');
  const known = new Map<string, Rules>();

  function rulesOf(layers: Layer[]): Rules {
    const { listed } = (isOnItsOwn(layers) && usual) || main;
    const key = JSON.stringify([isOnItsOwn(layers), layers.map(({ linter }) => linter?.rules)]);
    const rules = known.get(key) ?? {};
    for (const rule of known.has(key) ? [] : unique([...listed, ...layers.flatMap(namedIn)])) {
      const [full, name] = [`lint/${rule}`, rule.replace(/.*\//, '')];
      const { level: given, options } = entryOf(layers, rule, listed.has(rule));
      const level = given === 'on' ? usualLevel(name, main.version) : given;
      const isLeftOut =
        skip?.some((one) => covers(one, full)) || (only?.length && !only.some((one) => covers(one, full)));
      if (level === 'off' || isLeftOut) continue;
      const isPromoted = level === 'warn' && isStrict;
      rules[full] = {
        level: level === 'error' || isPromoted ? 'fails' : 'warns',
        ...(isPromoted && { group: 'max-warnings' }),
        ...readOptions(name, options),
      };
    }
    known.set(key, rules);
    return rules;
  }

  const unreached = outOfReach(asking, flags.operands.length > 0 ? flags.operands : ['.']);
  const inGitignore = inIgnoreFiles(asking, ['.gitignore']);
  const written = cached((key) => {
    const [file = '', pattern = ''] = key.split('\0');
    return whereWritten(asking, [file], new RegExp(pattern)) ?? { file, line: null };
  });
  const blame = (file: string, pattern: RegExp, rest: string) => causeAt(written(`${file}\0${pattern.source}`), rest);

  /** Why the linter or the formatter passes over a file. */
  function whyPassedOver(file: string, part: 'linter' | 'formatter'): Cause | undefined {
    const { layers, files: own, own: relative } = settings.layersFor(file);
    for (const key of ['files', part] as const) {
      // The lists of a file and of those that it extends add up.
      const lists = own.flatMap((layer) => layer[key] ?? []);
      const merged = (name: 'includes' | 'include' | 'ignore') =>
        lists.some((one) => one[name]) ? lists.flatMap((one) => one[name] ?? []) : undefined;
      const by = keptOutBy(
        { includes: merged('includes'), include: merged('include'), ignore: merged('ignore') },
        relative,
      );
      const holder = own.findLast((layer) =>
        JSON.stringify(layer[key] ?? '').includes(by === true ? '"include' : JSON.stringify(by)),
      );
      if (by === true && holder) {
        return blame(holder.file, /"includes?"\s*:/, 'lists the files to check, and these are not among them');
      }
      if (typeof by === 'string' && holder) {
        return blame(holder.file, listedUnder('includes|ignore', by), `leaves out ${quote(by)}`);
      }
    }
    const switched = layers.findLast((layer) => layer[part]?.enabled !== undefined);
    if (switched?.[part]?.enabled === false) {
      return blame(
        switched.file,
        new RegExp(`"${part}"\\s*:\\s*\\{\\s*"enabled"\\s*:\\s*false`),
        `turns the ${part} off for these files`,
      );
    }
    return (
      unreached(file) ?? (own.some(({ vcs }) => vcs?.enabled && vcs.useIgnoreFile) ? inGitignore(file) : undefined)
    );
  }

  return { settings, rulesOf, whyPassedOver, blame, isStrict, version: main.version };
}

export const questions: Questions = {
  async whyMissed(asking, files, rule) {
    const { settings, rulesOf, whyPassedOver, blame } = await ask(asking, files);
    const isLayout = asking.tool === 'biome format' || rule === 'format';
    return causesOf(files, (file) => {
      const cause =
        whyPassedOver(file, isLayout ? 'formatter' : 'linter') ??
        switchedOff(asking, biome, file, (name) => covers(name, isLayout ? 'format' : (rule ?? 'lint')));
      if (cause || !rule?.startsWith('lint/') || !SOURCE.test(file)) return cause;
      const { layers } = settings.layersFor(file);
      const level = rulesOf(layers)[rule]?.level;
      if (level === 'fails') return undefined;
      const [rest, value] = level ? [`makes ${rule} only a warning`, 'warn|info'] : [`leaves ${rule} off`, 'off'];
      const holder = layers.findLast((layer) => namedIn(layer).includes(rule.slice('lint/'.length)));
      const pattern = new RegExp(
        `"${escaped(rule.replace(/.*\//, ''))}"\\s*:\\s*(\\{\\s*"level"\\s*:\\s*)?"(${value})"`,
      );
      return holder && pattern.test(textOf(asking, holder.file))
        ? blame(holder.file, pattern, rest)
        : { hint: `Biome ${rest} for these files` };
    });
  },

  async rules(asking, files) {
    const { settings, rulesOf, whyPassedOver, isStrict, version } = await ask(asking, files);
    const linted =
      asking.tool === 'biome format' ? [] : files.filter((file) => SOURCE.test(file) && !whyPassedOver(file, 'linter'));
    const sets = setsOf(linted, (file) => {
      const off = suppressionsIn(biome, textOf(asking, file)).flatMap(({ scope, rules }) =>
        scope === 'file' ? rules : [],
      );
      const rules = rulesOf(settings.layersFor(file).layers);
      if (off.length === 0) return rules;
      return off.includes('lint') ? undefined : dropping(rules, (rule) => off.some((name) => covers(name, rule)));
    });
    return { sets, overall: warningLimit(isStrict ? 0 : -1), versions: { '@biomejs/biome': version } };
  },

  example(file, rule, broken) {
    const name = rule.replace(/.*\//, '');
    return lintExample(file, LIKE[name] ?? name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`), broken);
  },
};
