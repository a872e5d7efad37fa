import { unique } from '../../base/collections.js';
import type { Config } from '../config.js';
import { OWN_NAME, partly } from './github-expressions.js';
import { type Branches, type PathFilter, type Pipeline, unknownKey } from './pipeline.js';
import { type Barrier, firstOf, neverRun, notUnderstood } from '../../shell/barrier.js';

/** A push or a pull request that starts a workflow. */
export interface GithubEvent {
  label: string;
  occasion: Pipeline['occasion'];
  barrier?: Barrier;
  filter?: PathFilter;
  github: object;
  everyday: object;
  /** The variables that the runner sets. */
  env: Record<string, string>;
}

/** The branch that a change is made on, and what stands for the hash of its commit. */
export const OTHER_BRANCH = 'a-branch';
export const THE_CHANGE = 'the-change';

const TRIGGER_KEYS = 'types branches branches-ignore tags tags-ignore paths paths-ignore';
const USUAL_NAMES = ['main', 'master'];

/** GitHub's filter patterns are no globs: `?` and `+` repeat the character before them, and `./` matches nothing. */
function toRegExp(pattern: string): RegExp {
  const pieces: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '[': '\\[' };
  const source = pattern.replace(
    /\*\*\/?|\*|\\.|\[[\w-]+\][?+]?|\w[?+]|[^\w/]/g,
    (piece) => pieces[piece] ?? (piece.length > 1 ? piece : `\\${piece}`),
  );
  try {
    return new RegExp(`^${source}$`, 's');
  } catch {
    // A backward range, as in [z-a].
    return /(?!)/;
  }
}

/** Reads `paths` and `paths-ignore`, or the like. The last pattern that matches decides. */
function filterOf(trigger: Config | undefined, key: string): PathFilter | undefined {
  const [wanted, ignored] = [trigger?.get(key), trigger?.get(`${key}-ignore`)];
  const config = wanted ?? ignored;
  if (!config) return undefined;
  const patterns = config.texts.map((text) => ({ adds: text[0] !== '!', regExp: toRegExp(text.replace(/^!/, '')) }));
  const isListed = (name: string) => patterns.findLast(({ regExp }) => regExp.test(name))?.adds ?? false;
  return { place: config.place, matches: (name) => isListed(name) === Boolean(wanted) };
}

/** Branches that stand for all those that the trigger takes. */
function branchesOf(trigger: Config | undefined, text: string, { main, all }: Branches): string[] {
  const filter = filterOf(trigger, 'branches');
  if (!filter && filterOf(trigger, 'tags')) return [];
  const listed = trigger?.get('branches')?.texts.map((pattern) => pattern.replace(/\[.*?\]\+?|\*+/g, '1')) ?? [];
  const compared = Array.from(text.matchAll(/'refs\/heads\/([\w./-]+)'/g), ([, name]) => name!);
  const mayExist = (name: string) => !main || name === main || all.includes(name) || !USUAL_NAMES.includes(name);
  const taken = [...compared.filter(mayExist), ...(main ? [main] : USUAL_NAMES), ...listed, OTHER_BRANCH].filter(
    (name) => filter?.matches(name) ?? true,
  );
  return unique([...taken.slice(0, 1), ...(compared.length > 0 ? taken.slice(-1) : [])]);
}

/** A barrier for a trigger that leaves out the default branch. */
function barrierOfBranch(name: string, trigger: Config | undefined, branch: string, { main, all }: Branches) {
  const filter = filterOf(trigger, 'branches');
  if (!main || !filter || filter.matches(main)) return undefined;
  if (name === 'push' && (all.includes(branch) || !USUAL_NAMES.includes(branch))) return undefined;
  return all.includes(branch)
    ? notUnderstood(`whether pull requests go to ${branch} or to ${main}`, filter.place)
    : neverRun(
        `its workflow does not start for ${main}, the default branch`,
        filter.place,
        `let the filter match ${main}`,
      );
}

function eventOf(name: string, branch: string, workspace: string): Pick<GithubEvent, 'github' | 'everyday' | 'env'> {
  const isPull = name.startsWith('pull_request');
  const refs = {
    push: `refs/heads/${branch}`,
    pull_request_target: `refs/heads/${branch}`,
    merge_group: `refs/heads/gh-readonly-queue/${branch}/pr-1`,
  };
  const ref = refs[name as keyof typeof refs] ?? 'refs/pull/1/merge';
  const known = { event_name: name, ref, ref_name: ref.split('/').slice(2).join('/'), ref_type: 'branch', workspace };
  const noPull = isPull ? {} : { head_ref: '', base_ref: '' };
  const absent = {
    inputs: null,
    schedule: null,
    release: null,
    workflow_run: null,
    client_payload: null,
    ...(!isPull && { pull_request: null }),
  };
  const repo = partly({ full_name: OWN_NAME, fork: false, default_branch: branch, owner: { login: OWN_NAME } });
  const [person, words] = [partly({ login: 'someone', type: 'User' }), 'a change'];
  const head = partly({ repo, ref: OTHER_BRANCH, sha: THE_CHANGE });
  const base = partly({ repo, ref: branch, sha: 'the-base' });
  const sha = name === 'pull_request_target' ? 'the-base' : THE_CHANGE;
  const pull = { number: 1, draft: false, state: 'open', labels: [], title: words, body: words, user: person, head };
  const event = partly({
    ...absent,
    ...(isPull && {
      action: 'synchronize',
      number: 1,
      pull_request: partly({ ...pull, base, merge_commit_sha: THE_CHANGE }),
    }),
    head_commit: isPull ? null : partly({ message: words }),
    repository: repo,
    sender: person,
    deleted: false,
  });
  const names = { repository: OWN_NAME, repository_owner: OWN_NAME, actor: 'someone', triggering_actor: 'someone' };
  const env = Object.entries(known).map(([key, value]) => [`GITHUB_${key.toUpperCase()}`, value]);
  return {
    github: partly({ ...known, ...noPull, event: partly(absent) }),
    everyday: partly({ head_ref: OTHER_BRANCH, base_ref: branch, sha, ...known, ...noPull, ...names, event }),
    env: { ...(Object.fromEntries(env) as Record<string, string>), CI: 'true', GITHUB_ACTIONS: 'true' },
  };
}

/** `text` is the whole workflow, and `workspace` the folder that it checks the repository out in. */
export function eventsOf(on: Config | undefined, text: string, workspace: string, known: Branches): GithubEvent[] {
  const names = on?.value instanceof Map ? [...on.value.keys()] : (on?.texts ?? []);
  // A workflow for `pull_request_target` that has no checkout and no script only labels or comments.
  const target = /actions\/checkout|\brun"?:|uses"?: "?[.$]\//.test(text) ? ['pull_request_target'] : [];
  return ['pull_request', ...target, 'merge_group', 'push']
    .filter((name) => names.includes(name))
    .flatMap((name) => {
      const trigger = on!.get(name);
      const types = trigger?.get('types')?.texts;
      if (name.startsWith('pull') && types && !types.includes('opened') && !types.includes('synchronize')) return [];
      const branches = branchesOf(trigger, text, known);
      const filter = filterOf(trigger, 'paths');
      const takesAny = filterOf(trigger, 'branches')?.matches(OTHER_BRANCH) ?? true;
      const isLimited = branches.length > 1 || trigger?.get('branches') !== undefined;
      return branches.slice(0, name === 'push' ? 2 : 1).map((branch) => ({
        label: name === 'push' && isLimited && branch !== OTHER_BRANCH ? `push to ${branch}` : name,
        occasion:
          name !== 'push'
            ? 'request'
            : takesAny && (branch === OTHER_BRANCH || branches.length === 1)
              ? 'its branch'
              : 'named branch',
        filter,
        barrier: firstOf(
          unknownKey(trigger, TRIGGER_KEYS, `the trigger ${name}`),
          barrierOfBranch(name, trigger, branch, known),
          trigger?.get('paths-ignore')?.texts.join() === '**' &&
            neverRun('its workflow ignores every change', filter!.place, 'remove `paths-ignore`'),
          name.startsWith('pull') &&
            types &&
            !types.includes('synchronize') &&
            notUnderstood('a trigger without `synchronize`', on!.place),
        ),
        ...eventOf(name, branch, workspace),
      }));
    });
}
