import picomatch from 'picomatch';
import { asList, isRecord } from '../../base/collections.js';
import type { Place } from '../../base/paths.js';
import { tryYaml } from '../../shell/repo-files.js';
import { isKnown, UNKNOWN } from '../../shell/unknown.js';
import type { PathFilter } from './pipeline.js';

// What well-known actions of other projects do. Each is named in lower case, without its version.

type Inputs = Record<string, string | undefined>;

function allsGreen(inputs: Inputs): string {
  const { jobs = '', 'allowed-failures': mayFail = '', 'allowed-skips': maySkip = '' } = inputs;
  const results = tryYaml(jobs);
  const lists = (names: string, id: string) => names.split(/[\s,"[\]]+/).includes(id);
  const isRed = ([id, job]: [string, unknown]) => {
    const result = isRecord(job) && job.result;
    return result !== 'success' && !lists(mayFail, id) && !(result === 'skipped' && lists(maySkip, id));
  };
  return isRecord(results) ? `exit ${Number(Object.entries(results).some(isRed))}` : `exit ${UNKNOWN}`;
}

const ruff = ({ args = 'check', src = '.' }: Inputs) => `ruff ${args} ${src}`;
const given = ({ run, command }: Inputs) => run ?? command;
const retry = (inputs: Inputs) => `${inputs.command}${inputs.continue_on_error === 'true' ? ' || true' : ''}`;

const COMMANDS = new Map(
  Object.entries<(inputs: Inputs) => string | undefined>({
    'pre-commit/action': ({ extra_args = '--all-files' }) => `pre-commit run ${extra_args}`,
    'j178/prek-action': (inputs) => (inputs['install-only'] ? undefined : 'pre-commit run --all-files'),
    'astral-sh/ruff-action': ruff,
    'chartboost/ruff-action': ruff,
    'psf/black': ({ options = '--check --diff', src = '.' }) => `black ${options} ${src}`,
    'golangci/golangci-lint-action': ({ args = '' }) => `golangci-lint run ${args}`,
    'actions-rs/cargo': ({ command, args = '' }) => `cargo ${command} ${args}`,
    'nick-fields/retry': retry,
    'nick-invision/retry': retry,
    'wandalen/wretry.action': given,
    'coactions/setup-xvfb': given,
    'gabrielbb/xvfb-action': given,
    're-actors/alls-green': allsGreen,
  }),
);

/** The shell command that has the same effect as an action. */
export const commandOf = (action: string, inputs: Inputs): string | undefined => COMMANDS.get(action)?.(inputs);

/** It sets things up or stores them, and neither runs a check nor judges one. */
export const isPlumbing = (action: string): boolean =>
  /^actions\/(?!github-script)|(^|[/-])(setup|install|cache|toolchain|upload|login|harden|slack|comment)/.test(action);

export const readsReports = (action: string): boolean =>
  /report|result|junit|annotat|reviewdog|sonar|status/.test(action);

/** The outputs of `tj-actions/changed-files` for a change to every file. */
export const ALL_FILES_CHANGED = {
  any_changed: 'true',
  any_modified: 'true',
  only_changed: 'false',
  only_modified: 'false',
};

/** The outputs of `dorny/paths-filter`, each with the files that make it true. */
export function pathFiltersOf(action: string, inputs: Inputs, place: Place): [string, PathFilter][] | undefined {
  const { filters = '', 'predicate-quantifier': quantifier } = inputs;
  const named = action === 'dorny/paths-filter' && isKnown(filters) && tryYaml(filters);
  if (!isRecord(named)) return undefined;
  return Object.entries(named).map(([name, rules]) => {
    const globs = asList(rules)
      .flat(9)
      .flatMap((rule) => (isRecord(rule) ? Object.values(rule).flat() : rule));
    const tests = globs.filter(Boolean).map((glob) => picomatch(String(glob), { dot: true }));
    return [
      name,
      { place, name, matches: (file) => tests[quantifier === 'every' ? 'every' : 'some']((test) => test(file)) },
    ];
  });
}
