import { unique } from '../../base/collections.js';
import type { Config } from '../config.js';
import { OWN_NAME, partly } from './github-expressions.js';
import type { PathFilter } from './pipeline.js';

/** A push or a pull request that starts a workflow. */
export interface GithubEvent {
  label: string;
  filter?: PathFilter;
  github: object;
  everyday: object;
  /** The variables that the runner sets. */
  env: Record<string, string>;
}

const OTHER_BRANCH = 'a-branch';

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
function branchesOf(trigger: Config | undefined, text: string): string[] {
  const filter = filterOf(trigger, 'branches');
  if (!filter && filterOf(trigger, 'tags')) return [];
  const listed = trigger?.get('branches')?.texts.map((pattern) => pattern.replace(/\[.*?\]\+?|\*+/g, '1')) ?? [];
  const compared = Array.from(text.matchAll(/'refs\/heads\/([\w./-]+)'/g), ([, name]) => name!);
  const taken = [...compared, 'main', 'master', ...listed, OTHER_BRANCH].filter(
    (name) => filter?.matches(name) ?? true,
  );
  return unique([...taken.slice(0, 1), ...(compared.length > 0 ? taken.slice(-1) : [])]);
}

function eventOf(name: string, branch: string, workspace: string): Omit<GithubEvent, 'label'> {
  const isPull = name.startsWith('pull_request');
  const refs = { push: `refs/heads/${branch}`, merge_group: `refs/heads/gh-readonly-queue/${branch}/pr-1` };
  const ref = refs[name as keyof typeof refs] ?? 'refs/pull/1/merge';
  const known = { event_name: name, ref, ref_name: ref.split('/').slice(2).join('/'), ref_type: 'branch', workspace };
  const noPull = isPull ? {} : { head_ref: '', base_ref: '' };
  const absent = { inputs: null, schedule: null, release: null, ...(!isPull && { pull_request: null }) };
  const repo = partly({ full_name: OWN_NAME, fork: false, default_branch: branch, owner: { login: OWN_NAME } });
  const [person, words] = [partly({ login: 'someone', type: 'User' }), 'a change'];
  const head = partly({ repo, ref: OTHER_BRANCH });
  const pull = { number: 1, draft: false, state: 'open', labels: [], title: words, body: words, user: person, head };
  const event = partly({
    ...absent,
    ...(isPull && { action: 'synchronize', pull_request: partly({ ...pull, base: partly({ repo, ref: branch }) }) }),
    head_commit: isPull ? null : partly({ message: words }),
    repository: repo,
    sender: person,
    deleted: false,
  });
  const names = { repository: OWN_NAME, repository_owner: OWN_NAME, actor: 'someone', triggering_actor: 'someone' };
  const env = Object.entries(known).map(([key, value]) => [`GITHUB_${key.toUpperCase()}`, value]);
  return {
    github: partly({ ...known, ...noPull, event: partly(absent) }),
    everyday: partly({ head_ref: OTHER_BRANCH, base_ref: branch, ...known, ...noPull, ...names, event }),
    env: { ...(Object.fromEntries(env) as Record<string, string>), CI: 'true', GITHUB_ACTIONS: 'true' },
  };
}

/** `text` is the whole workflow, and `workspace` the folder that it checks the repository out in. */
export function eventsOf(on: Config | undefined, text: string, workspace: string): GithubEvent[] {
  const names = on?.value instanceof Map ? [...on.value.keys()] : (on?.texts ?? []);
  // Unless it checks out the head, `pull_request_target` tests the base branch.
  const target = /\bref: .*(head|refs\/pull)/.test(text) ? ['pull_request_target'] : [];
  return ['pull_request', ...target, 'merge_group', 'push']
    .filter((name) => names.includes(name))
    .flatMap((name) => {
      const trigger = on!.get(name);
      const types = trigger?.get('types')?.texts;
      if (name.startsWith('pull') && types && !types.includes('opened') && !types.includes('synchronize')) return [];
      const branches = branchesOf(trigger, text);
      const filter = filterOf(trigger, 'paths');
      const isLimited = branches.length > 1 || trigger?.get('branches') !== undefined;
      return branches.slice(0, name === 'push' ? 2 : 1).map((branch) => ({
        label: name === 'push' && isLimited && branch !== OTHER_BRANCH ? `push to ${branch}` : name,
        filter,
        ...eventOf(name, branch, workspace),
      }));
    });
}
