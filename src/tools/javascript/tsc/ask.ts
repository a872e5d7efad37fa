import fs from 'node:fs';
import path from 'node:path';
import { createFilesMatcher, parseTsconfig, type TsConfigJsonResolved } from 'get-tsconfig';
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { cached } from '../../../base/cached.js';
import { asList } from '../../../base/collections.js';
import { isInside, type Place } from '../../../base/paths.js';
import { quote } from '../../../base/words.js';
import type { Asking, Cause, Questions, Rules } from '../../answers.js';
import {
  absolute,
  argumentsOf,
  fromRoot,
  jsonOf,
  nearest,
  noAnswer,
  runTool,
  textOf,
  versionOf,
  without,
} from '../../asking.js';
import { causeAt, causesOf, exists, outOfReach, switchedOff } from '../../causes.js';
import { flagIn } from '../../flags.js';
import { setsOf } from '../../rules.js';
import { fromRealRoot, jsonIn, versionsOf } from '../modules.js';
import { tsc } from './index.js';
import { type CompilerOptions, example, rulesOf } from './options.js';

/** What one run of the compiler takes in. */
interface Project {
  /** Its settings file. There is none when files are named on the command line. */
  file?: string;
  config: TsConfigJsonResolved;
  options: CompilerOptions;
  /** With those that are only imported. */
  files: Set<string>;
}

const SOURCE = /\.[cm]?[jt]sx?$/;
const isJavaScript = (file: string): boolean => /\.[cm]?jsx?$/.test(file);
const isDeclarations = (file: string): boolean => /\.d(\.\w+)?\.[cm]?ts$/.test(file);

/** `-p` and a reference take a settings file or its folder. */
const settingsAt = (asking: Asking, given: string): string =>
  fromRoot(
    asking,
    fs.statSync(path.resolve(asking.cwd, given), { throwIfNoEntry: false })?.isDirectory()
      ? path.join(given, 'tsconfig.json')
      : given,
  );

const referencesOf = (asking: Asking, { file = '', config }: Pick<Project, 'file' | 'config'>): string[] =>
  (config.references ?? []).map((one) =>
    settingsAt(asking, path.resolve(absolute(asking, path.dirname(file)), one.path)),
  );

async function projectOf(asking: Asking, args: string[], file: string | undefined, wanted: string[]): Promise<Project> {
  const config = jsonOf<TsConfigJsonResolved>(asking, await runTool(asking, [...args, '--showConfig']));
  const options: CompilerOptions = { ...config.compilerOptions };
  const folder = file === undefined ? asking.cwd : path.dirname(absolute(asking, file));
  const found = new Set(config.files?.map((one) => fromRoot(asking, path.resolve(folder, one))));
  // Finding what is only imported means parsing every file, so it is done only where it can matter.
  const mayBeImported = (one: string) =>
    !found.has(one) && SOURCE.test(one) && (!isJavaScript(one) || options.allowJs || options.checkJs);
  if (!wanted.some(mayBeImported)) return { file, config, options, files: found };
  // It lists the files even when it has something to complain about.
  const ran = await runTool(asking, [...args, '--listFilesOnly']);
  const listed = ran.stdout.split(/\r?\n/).filter((line) => SOURCE.test(line) || line.endsWith('.vue'));
  if (!ran.ok && listed.length === 0) throw noAnswer(asking, ran);
  return {
    file,
    config,
    options,
    files: new Set(listed.map((one) => fromRealRoot(asking, one))),
  };
}

/** One project, or under `--build` each project that it builds. */
async function projectsOf(asking: Asking, wanted: string[]): Promise<Project[]> {
  const args = argumentsOf(asking);
  if (!flagIn(args, '-b --build')) {
    const named = args.find((_, at) => /^(-p|--project)$/.test(args[at - 1] ?? ''));
    const file = named
      ? settingsAt(asking, named)
      : args.some((arg) => SOURCE.test(arg))
        ? undefined
        : nearest(asking, ['tsconfig.json']);
    return [await projectOf(asking, args, file, wanted)];
  }
  const named = args.filter((arg) => !arg.startsWith('-') && exists(asking, fromRoot(asking, arg)));
  const flags = without(args, '-b --build -v --verbose -f --force --stopBuildOnErrors').filter(
    (arg) => !named.includes(arg),
  );
  const files = new Set((named.length > 0 ? named : ['.']).map((one) => settingsAt(asking, one)));
  const projects: Project[] = [];
  for (const file of files) {
    const project = await projectOf(asking, ['-p', absolute(asking, file), ...flags], file, wanted);
    projects.push(project);
    for (const reference of referencesOf(asking, project)) files.add(reference);
  }
  return projects;
}

/** Where a key is set: in this settings file, or in one of the project's own that it extends. */
function placeOf(asking: Asking, file: string, keys: (string | number)[], depth = 0): Place | undefined {
  const text = textOf(asking, file);
  const tree = parseTree(text);
  const node = tree && findNodeAtLocation(tree, keys);
  if (node) return { file, line: text.slice(0, node.offset).split('\n').length };
  const bases = asList(jsonIn<{ extends: string | string[] }>(asking, file).extends).filter(
    (base) => depth < 10 && base.startsWith('.'),
  );
  return bases
    .map((base) => path.join(path.dirname(file), base.endsWith('.json') ? base : `${base}.json`))
    .map((base) => placeOf(asking, base, keys, depth + 1))
    .findLast(Boolean);
}

/** Says why a project lets a type error through in a file that it takes in, if it does. */
function whyUnchecked(asking: Asking, { file: settings, options }: Project): (file: string) => Cause | undefined {
  const set = cached((option: string): Cause => {
    const effect = option === 'noCheck' ? 'turns type checking off' : 'hides the errors in your own .d.ts files too';
    const place = settings === undefined ? undefined : placeOf(asking, settings, ['compilerOptions', option]);
    if (flagIn(asking.argv, `--${option}`)) return { hint: `the flag --${option} ${effect}` };
    return place ? causeAt(place, `sets "${option}", which ${effect}`) : { hint: `the option "${option}" ${effect}` };
  });
  return (file) => {
    if (options.noCheck) return set('noCheck');
    if (options.skipLibCheck && isDeclarations(file)) return set('skipLibCheck');
    const comment = switchedOff(asking, tsc, file, () => false);
    if (comment || !isJavaScript(file) || options.checkJs) return comment;
    return /^\s*\/\/\/?\s*@ts-check\b/m.test(textOf(asking, file)) ? undefined : needsCheckJs(settings);
  };
}

const needsCheckJs = (settings: string | undefined): Cause =>
  settings === undefined
    ? { hint: 'tsc checks JavaScript only with --checkJs' }
    : causeAt({ file: settings, line: null }, 'does not set "checkJs", so tsc does not check JavaScript');

/** Says why a project does not take a file in. */
function whyLeftOut(asking: Asking, project: Project): (file: string) => Cause | undefined {
  const { file: settings, config, options } = project;
  if (settings === undefined) {
    return outOfReach(
      asking,
      argumentsOf(asking).filter((arg) => SOURCE.test(arg)),
    );
  }
  const matcher = (file: string, own: TsConfigJsonResolved) =>
    createFilesMatcher({ path: absolute(asking, file), config: own }, true);
  // The compiler shows the files that it found in place of those that the settings list.
  const listing = {
    ...config,
    files: placeOf(asking, settings, ['files']) ? config.files : undefined,
    compilerOptions: { allowJs: true },
  };
  const isIncluded = matcher(settings, { ...listing, exclude: [] });
  const at = cached((key: string) =>
    placeOf(
      asking,
      settings,
      key.split('.').map((part) => (/^\d+$/.test(part) ? Number(part) : part)),
    ),
  );
  const excludes = (config.exclude ?? []).map((pattern, index) => ({
    pattern,
    index,
    keeps: matcher(settings, { ...listing, exclude: [pattern] }),
  }));
  const referenced = referencesOf(asking, project)
    .filter((file) => exists(asking, file))
    .map((file) => matcher(file, parseTsconfig(absolute(asking, file))));
  const whole = { file: settings, line: null };
  return (file) => {
    const full = absolute(asking, file);
    if (!SOURCE.test(file)) return path.extname(file) ? undefined : { hint: 'tsc takes no file without an extension' };
    if (referenced.some((takes) => takes(full))) {
      return causeAt(at('references') ?? whole, 'has "references", which only "tsc -b" follows');
    }
    if (!isIncluded(full)) {
      const listed = at('include') ?? at('files');
      if (listed) return causeAt(listed, 'lists the files to compile, and these are not among them');
      return isInside(path.dirname(absolute(asking, settings)), full)
        ? undefined
        : causeAt(whole, 'takes only the files in its own folder');
    }
    const excluded = excludes.find(({ keeps }) => !keeps(full));
    if (excluded) {
      return causeAt(
        at(`exclude.${excluded.index}`) ?? whole,
        `excludes ${quote(path.isAbsolute(excluded.pattern) ? fromRoot(asking, excluded.pattern) : excluded.pattern)}`,
      );
    }
    if (isJavaScript(file) && !options.checkJs) return needsCheckJs(settings);
    const stem = file.replace(/(\.d)?\.([cm]?)[jt]sx?$/, '.$2');
    const isHidden =
      ['ts', 'tsx'].some((end) => project.files.has(stem + end)) ||
      project.files.has(stem.replace(/\.(\w?)$/, '.d.$1ts'));
    return isHidden ? { hint: 'tsc passes over a file when a TypeScript file beside it has the same name' } : undefined;
  };
}

export const questions: Questions = {
  async whyMissed(asking, files) {
    const projects = (await projectsOf(asking, files)).map((project) => ({
      ...project,
      unchecked: whyUnchecked(asking, project),
      leftOut: cached(() => whyLeftOut(asking, project)),
    }));
    const folderOf = ({ file = '' }: Project) => path.dirname(absolute(asking, file));
    return causesOf(files, (file) => {
      const causes = projects.filter((one) => one.files.has(file)).map(({ unchecked }) => unchecked(file));
      if (causes.length > 0) return causes.every(Boolean) ? causes[0] : undefined;
      // Of several projects, the nearest one above the file is where it would belong.
      const above = projects.filter((one) => isInside(folderOf(one), absolute(asking, file)));
      const [nearby = projects[0]] = above.sort(
        (a, b) => folderOf(b).length - folderOf(a).length || b.files.size - a.files.size,
      );
      return nearby?.leftOut('')(file);
    });
  },

  async rules(asking, files) {
    const version = await versionOf(asking);
    const projects = (await projectsOf(asking, files)).map((project) => ({
      ...project,
      unchecked: whyUnchecked(asking, project),
      rules: rulesOf(project.options, version),
    }));
    const sets = setsOf(files, (file) => {
      const all = projects.filter((one) => one.files.has(file) && !one.unchecked(file)).map(({ rules }) => rules);
      return all.length > 1 ? (Object.assign({}, ...all) as Rules) : all[0];
    });
    const bases = projects.flatMap(({ file }) => asList(jsonIn<{ extends: string | string[] }>(asking, file).extends));
    const packages = bases.flatMap((base) => /^(@[^/]+\/)?[\w-][^/]*/.exec(base)?.[0] ?? []);
    return { sets, overall: {}, versions: { ...versionsOf(asking, packages), typescript: version } };
  },

  example,
};
