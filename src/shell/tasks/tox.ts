// What a call of tox runs, by its tox.ini. See https://tox.wiki/en/latest/config.html.
import path from 'node:path';
import picomatch from 'picomatch';
import { expandBraces } from '../expand.js';
import { shellWord } from '../../base/words.js';
import { hasFlag, readArguments, valuesOf } from '../../base/arguments.js';
import type { RepoFiles } from '../repo-files.js';
import type { Call, Source } from '../state.js';
import { skipping, type Task, type Tasks } from './task.js';
import { firstOf, firstUnknown, neverRun, notUnderstood, unknownFlag } from '../barrier.js';
import { isKnown, SETTING } from '../unknown.js';

const VALUED =
  '-e -c --conf --installpkg --workdir --result-json --colored --discover --hashseed --runner --exit-and-dump-after';
const KNOWN_FLAGS = `${VALUED} -n --notest -v -vv -vvv --verbose -q -qq --quiet -r --recreate -p --parallel -o --parallel-live
  --parallel-no-spinner -s --skip-missing-interpreters --skip-pkg-install --develop --no-provision --fail-fast`;
/** Without underscores, as tox takes both `change_dir` and `changedir`. */
const KNOWN_KEYS = `commands commandspre commandspost changedir ignoreoutcome ignoreerrors description labels depends deps
  dependencygroups extras constraints constrainpackagedeps usefrozenconstraints skipinstall usedevelop package* wheelbuildenv
  basepython defaultbasepython setenv passenv allowlistexternals whitelistexternals installcommand listdependenciescommand
  isolatedbuild skipsdist alwayscopy envtmpdir envlogdir ignorebasepythonconflict argsarepaths
  pippre download recreate sitepackages systemsitepackages envdir runner uv* withdev parallelshowoutput
  suicidetimeout interrupttimeout terminatetimeout`;

/** Section → key → the lines of its value. */
type Sections = Map<string, Map<string, Source[]>>;

function readSections({ text, place: { file } }: Source): Sections {
  const sections: Sections = new Map();
  let [keys, lines] = [new Map<string, Source[]>(), [] as Source[]];
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const section = /^\[(.*)\]/.exec(line)?.[1];
    const [, key, value = line.trim()] = /^([\w.-]+)\s*=\s*(.*)/.exec(line) ?? [];
    if (section) sections.set(section, (keys = new Map()));
    if (section ?? key) keys.set(key?.replaceAll('_', '') ?? '', (lines = []));
    if (section || value === '' || /^[#;]/.test(value)) continue;
    const continued = lines.at(-1)?.text.endsWith('\\') ? lines.pop() : undefined;
    lines.push(
      continued
        ? { ...continued, text: continued.text.slice(0, -1) + value }
        : { text: value, place: { file, line: index + 1 } },
    );
  }
  return sections;
}

/** A line may be for some environments only, as in `py312-!slow,lint: pytest`. */
function lineFor(name: string, line: string): string | undefined {
  const [, condition, rest] = /^([\w!{},.-]+):\s+(.*)/.exec(line) ?? [];
  const has = (factor: string) => name.split('-').includes(factor.replace('!', '')) !== factor.startsWith('!');
  return condition === undefined
    ? line
    : expandBraces(`{${condition},}`).some((one) => one.split('-').every(has))
      ? rest
      : undefined;
}

function environmentTask(name: string, sections: Sections, { place }: Source, args: string[]): Task {
  const own = [...sections].find(
    ([title]) => title.startsWith('testenv:') && picomatch.isMatch(name, title.slice(8) || name),
  )?.[1];
  const linesOf = (key: string) => own?.get(key) ?? sections.get('testenv')?.get(key) ?? [];
  const root = path.dirname(place.file);
  const values: Record<string, string> = { envpython: 'python', env_python: 'python', toxinidir: '.', tox_root: '.' };
  const substitute = (text: string) =>
    text.replace(/\{([^{}:]*)(?::([^{}]*))?\}/g, (_all, key: string, fallback = '') =>
      key === 'posargs' ? args.map(shellWord).join(' ') || String(fallback) : (values[key] ?? SETTING),
    );
  const applying = (key: string) =>
    linesOf(key).flatMap((line) => {
      const text = lineFor(name, line.text);
      return text ? { ...line, text } : [];
    });
  const cwd = path.resolve(root, substitute(applying('changedir')[0]?.text ?? '.'));
  const outcome = applying('ignoreoutcome').find(({ text }) => !/^(false|no|off|0)$/i.test(text));
  const pairs = applying('setenv').map(({ text }) => substitute(text).split(/\s*=\s*(.*)/s, 2));
  const env = Object.fromEntries(pairs.filter((pair) => pair.length === 2)) as Record<string, string>;
  const commands = ['commandspre', 'commands', 'commandspost'].flatMap(applying).map(({ text, place: at }) => ({
    text: substitute(text.replace(/^-\s*/, '')),
    ...{ place: at, cwd, env, options: {} },
    mayFail: text.startsWith('-')
      ? { setting: 'the `-` before the command', place: at }
      : outcome && { setting: 'ignore_outcome', place: outcome.place },
    // tox starts no shell, so these are plain arguments. A `!` at the start asks for a failure.
    barrier: firstOf(
      /^!|[|&;]/.test(text.replace(/"[^"]*"|'[^']*'/g, '')) && notUnderstood(`\`${text}\` under tox`, at),
    ),
  }));
  const scripts = [{ text: 'pip install .', place, cwd, options: {} }, ...commands];
  const keys = [...(sections.get('testenv')?.keys() ?? []), ...(own?.keys() ?? [])].filter((key) => applying(key)[0]);
  const unknown =
    outcome && !/^(true|yes|on|1)$/i.test(outcome.text) ? 'ignoreoutcome' : firstUnknown(keys, KNOWN_KEYS);
  return {
    kind: 'target',
    name,
    cwd: root,
    args,
    place,
    files: [place.file],
    command: `tox -e ${shellWord(name)}`,
    scripts,
    isPlain: true,
    barrier: firstOf(
      unknown !== undefined && notUnderstood(`tox's key \`${unknown}\``, linesOf(unknown)[0]?.place ?? place),
    ),
  };
}

/** The environments that a call of tox runs, if a tox.ini holds them. */
export function toxTasks({ argv, cwd, env, place }: Call, files: RepoFiles): Tasks | undefined {
  const read = readArguments(
    argv.slice(1).map((arg) => arg.replace(/^-e(?=[^=])/, '-e=')),
    VALUED,
  );
  const source = files.source(path.resolve(cwd, valuesOf(read, '-c --conf')[0] ?? 'tox.ini'));
  if (!source || read.operands.some((word) => !/^(run|r|run-parallel|p|auto|all|true|false|\d+)$/.test(word))) {
    return undefined;
  }
  const sections = readSections(source);
  // The file may hold only other tools' settings, while those of tox are in pyproject.toml.
  const hasCommands = [...sections.keys()].some((title) => title.startsWith('testenv'));
  const all = (sections.get('tox')?.get('envlist') ?? []).map(({ text }) => text);
  const asked = valuesOf(read, '-e').join() || env.TOXENV || env.TOX_ENV;
  const list = asked || all.join();
  const names = expandBraces(`{${list.replace(/\s/g, '')},}`).filter(Boolean);
  if (!hasCommands || names.length === 0 || !isKnown(list) || names.includes('ALL')) return undefined;
  const variable = Object.keys(env).find((name) =>
    /^TOX_(SKIP_ENV|OVERRIDE|NO_?TEST|FACTORS|LABELS|CONFIG_FILE)$/.test(name),
  );
  // These plugins choose the environments by the version of Python.
  const plugin = asked ? undefined : ['gh-actions', 'gh'].find((name) => sections.has(name));
  const barrier = firstOf(
    unknownFlag('tox', read, KNOWN_FLAGS, place),
    variable !== undefined && notUnderstood(variable, place),
    plugin !== undefined && notUnderstood(`tox's section [${plugin}]`, source.place),
  );
  const tasks = names.map((name) => environmentTask(name, sections, source, read.rest));
  const idle =
    hasFlag(read, '-n --notest') && neverRun('with `--notest`, tox runs no command', place, 'remove `--notest`');
  return skipping({ tasks, order: 'packages', barrier }, idle);
}
