import picomatch from 'picomatch';
import { asList, isRecord } from '../../base/collections.js';
import type { Place } from '../../base/paths.js';
import { tryYaml } from '../../shell/repo-files.js';
import { isKnown, UNKNOWN } from '../../shell/unknown.js';
import { allTools } from '../../tools/index.js';
import type { Action } from '../../tools/tool.js';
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

/** An action that has the same effect as a shell command. */
interface CommandAction extends Action {
  /** As a step's `shell`. */
  shell?: (inputs: Inputs) => string;
}

const RETRY: CommandAction = {
  inputs: `command shell continue_on_error max_attempts timeout_minutes timeout_seconds retry_wait_seconds retry_on
    retry_on_exit_code polling_interval_seconds warning_on_retry on_retry_command`,
  command: ({ command, continue_on_error: goesOn = 'false' }) =>
    goesOn === 'false' ? command : `{ ${command}\n} || ${goesOn === 'true' ? 'true' : `[ ${UNKNOWN} ]`}`,
  // It starts its shell without `-e`.
  shell: ({ shell = 'bash' }) => (/^(ba)?sh$/.test(shell) ? `${shell} {0}` : shell),
};

const COMMAND_ACTIONS = new Map(
  Object.entries<CommandAction>({
    'nick-fields/retry': RETRY,
    'nick-invision/retry': RETRY,
    're-actors/alls-green': { inputs: 'jobs allowed-failures allowed-skips', command: allsGreen },
  }),
);

/** The actions that stand for a checking tool are in that tool's module. */
export const commandActionNamed = (name: string): CommandAction | undefined =>
  COMMAND_ACTIONS.get(name) ??
  allTools().find(({ actions }) => actions && Object.hasOwn(actions, name))?.actions?.[name];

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
