// Which hooks a call of pre-commit runs. See https://pre-commit.com/#pre-commit-configyaml---hooks.
import { hasFlag, readArguments, valuesOf } from '../../../base/arguments.js';
import { asList, isRecord } from '../../../base/collections.js';
import { shellWord } from '../../../base/words.js';
import { unknownFlagIn, valuedIn } from '../../flags.js';
import type { Tool } from '../../tool.js';

export const PRE_COMMIT_CONFIG = '.pre-commit-config.yaml';

type Settings = Record<string, unknown>;

const CHANGED = '--from-ref --source -s --to-ref --origin -o';
export const FLAGS = `-c= --config= --color= --hook-stage= --stage= --skip= --from-ref= --source= -s= --to-ref= --origin=
  -o= -a --all-files --files -v --verbose --show-diff-on-failure --fail-fast`;
const KEYS =
  `id name entry language alias files exclude types types_or exclude_types additional_dependencies args always_run
  fail_fast pass_filenames description language_version log_file minimum_pre_commit_version require_serial stages verbose
  priority`.split(/\s+/);

const recordsIn = (list: unknown): Settings[] => asList(list).filter(isRecord);

/** Whether some file gets past the `files` and `exclude` of each of these. */
function takesAny(filters: Settings[], files: Iterable<string>): boolean {
  try {
    const patterns = filters.map(({ files: only = '', exclude = '^$' }) =>
      [only, exclude].map((one) => new RegExp(String(one))),
    );
    for (const file of files) if (patterns.every(([only, left]) => only!.test(file) && !left!.test(file))) return true;
    return false;
  } catch {
    // JavaScript cannot read every pattern of Python, such as one with `(?x)`.
    return true;
  }
}

export const hooksOf: Tool['hooksOf'] = ({ argv, env }, project) => {
  const read = readArguments(argv.slice(2), valuedIn(FLAGS));
  const [file = PRE_COMMIT_CONFIG] = valuesOf(read, '-c --config');
  const settings = project.read(file);
  if (!isRecord(settings)) return undefined;
  const stageOf = (name: unknown) => String(name).replace(/^pre-/, '');
  const stage = stageOf(valuesOf(read, '--hook-stage --stage')[0] ?? 'commit');
  const left = [...(env.SKIP ?? '').split(/\s*,\s*/), ...valuesOf(read, '--skip')];
  const asked = hasFlag(read, '--files') ? [] : read.operands;
  const hasFiles = hasFlag(read, `-a --all-files --files ${CHANGED}`);

  function whySkipped(hook: Settings): string | undefined {
    if ([hook.id, hook.alias].some((name) => left.includes(String(name)))) return 'SKIP names it';
    if (hook.always_run) return undefined;
    if (!hasFiles) return 'no file is staged and `--all-files` is missing';
    return takesAny([settings as Settings, hook], project.files())
      ? undefined
      : 'its `files` and `exclude` leave no file';
  }

  const hooks = recordsIn(settings.repos)
    .flatMap((repo) => recordsIn(repo.hooks))
    .filter((hook) => asked.length === 0 || [hook.id, hook.alias].some((name) => asked.includes(String(name))))
    .filter((hook) => asList(hook.stages ?? settings.default_stages ?? stage).some((one) => stageOf(one) === stage))
    .filter((hook) => !/pygrep|fail|docker/.test(String(hook.language)))
    .flatMap((hook) => {
      const id = String(hook.id);
      const entry = hook.entry ?? project.toolNamed(id) ?? project.toolNamed(id.replace('-', ' '));
      if (typeof entry !== 'string') return [];
      // pre-commit starts no shell, so `|| true` in an entry is only two more arguments.
      const hasShellSyntax = /[|&;]/.test(entry.replace(/"[^"]*"|'[^']*'/g, ''));
      const key = Object.keys(hook).find((one) => !KEYS.includes(one));
      const names = hook.pass_filenames === false ? [] : [hook.files ? '*' : '.'];
      return {
        id,
        isLocal: hook.entry !== undefined,
        command: [entry.trim(), ...asList(hook.args).map((arg) => shellWord(String(arg))), ...names].join(' '),
        skipped: whySkipped(hook),
        unknown: key ? `the key \`${key}\` of a hook` : hasShellSyntax ? `the entry of the hook ${id}` : undefined,
      };
    });
  const flag = unknownFlagIn(argv.slice(2), FLAGS);
  return {
    file,
    hooks,
    isIdle: !hasFiles,
    unknown: /[^\w\s,.-]/.test(env.SKIP ?? '') ? 'the value of SKIP' : flag && `the flag \`${flag}\` of ${argv[0]}`,
    service: settings.ci ? 'pre-commit.ci' : undefined,
  };
};
