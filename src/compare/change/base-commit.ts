// Which commit a change is compared with, and what the commits since then say.
import { asList } from '../../base/collections.js';
import { UsageError } from '../../base/errors.js';
import { quote, shellWord } from '../../base/words.js';
import { headOf, tryGit } from '../../git/git.js';
import type { Repository } from '../../git/repository.js';

export interface Base {
  ref: string;
  commit: string;
}

const commitOf = (repository: Repository, ref: string): Promise<string | undefined> =>
  tryGit(repository, ['rev-parse', '--quiet', '--verify', '--end-of-options', `${ref}^{commit}`]);

async function firstKnown(repository: Repository, refs: string[]): Promise<string | undefined> {
  for (const ref of refs) if (await commitOf(repository, ref)) return ref;
  return undefined;
}

/** The pull request's target in CI, and else the default branch. A ref that git lacks is given all the same, so that the error names it. */
async function defaultRef(repository: Repository): Promise<string> {
  const {
    GITHUB_BASE_REF,
    GITHUB_REF = '',
    GITHUB_SHA,
    CI_MERGE_REQUEST_DIFF_BASE_SHA,
    CI_MERGE_REQUEST_TARGET_BRANCH_SHA,
  } = process.env;
  // GitLab sets the target's tip only where it has merged the request into it.
  const ofGitLab = CI_MERGE_REQUEST_TARGET_BRANCH_SHA || CI_MERGE_REQUEST_DIFF_BASE_SHA;
  if (ofGitLab) return ofGitLab;
  if (GITHUB_BASE_REF) {
    // GitHub checks out a merge of the pull request into its target, so the first parent is the target.
    const isMerge =
      GITHUB_REF.endsWith('/merge') &&
      GITHUB_SHA === (await headOf(repository)) &&
      (await commitOf(repository, 'HEAD^2'));
    const refs = [`origin/${GITHUB_BASE_REF}`, ...(isMerge ? ['HEAD^1'] : []), GITHUB_BASE_REF];
    return (await firstKnown(repository, refs)) ?? `origin/${GITHUB_BASE_REF}`;
  }
  // origin/HEAD still names the old branch after a rename, so it counts only if that exists.
  const remoteHead = await tryGit(repository, ['symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD']);
  const configured = await tryGit(repository, ['config', 'init.defaultBranch']);
  const names = [...asList(process.env.CI_DEFAULT_BRANCH), 'main', 'master', 'trunk', ...asList(configured), 'develop'];
  const found = await firstKnown(repository, [
    ...asList(remoteHead),
    ...names.map((name) => `origin/${name}`),
    ...names,
  ]);
  if (found) return found;
  throw new UsageError(
    'The default branch is not known here. Name the branch to compare with, as in: npx gate-mutate compare origin/main\n' +
      'If it was renamed or never fetched, run: git fetch origin && git remote set-head origin --auto',
  );
}

export async function findBase(repository: Repository, given: string | undefined, staged = false): Promise<Base> {
  const head = await headOf(repository);
  if (!head) throw new UsageError('There is no commit yet, so there is nothing to compare with.');
  if (staged) return { ref: 'HEAD', commit: head };
  const ref = given ?? (await defaultRef(repository));
  const isShallow = (await tryGit(repository, ['rev-parse', '--is-shallow-repository'])) === 'true';
  const branch = ref.replace(/^origin\//, '');
  const wanted = /^[\da-f]{7,}$|^HEAD\b/.test(ref)
    ? ''
    : ` ${shellWord(`+refs/heads/${branch}:refs/remotes/origin/${branch}`)}`;
  const fetch = `git fetch ${isShallow ? '--unshallow ' : ''}origin${wanted}`;
  const inCi = isShallow
    ? '\nThis clone is shallow. In GitHub Actions set "fetch-depth: 0", and in GitLab GIT_DEPTH: "0".'
    : '';
  const tip = await commitOf(repository, ref);
  if (!tip) {
    const remote = await firstKnown(repository, [`origin/${ref}`]);
    const wayOut = remote ? `Did you mean ${remote}?` : `If it is on the remote, run: ${fetch}`;
    throw new UsageError(`git knows no commit ${quote(ref)}. ${wayOut}${remote ? '' : inCi}`);
  }
  const commit = await tryGit(repository, ['merge-base', tip, head]);
  if (commit) return { ref, commit };
  throw new UsageError(
    `${quote(ref)} and HEAD have no commit in common${isShallow ? ` that was fetched. Run: ${fetch}${inCi}` : '.'}`,
  );
}

/** Id → the reason, from the trailers `Accept-Weakening: ID reason` of the commits since the base. */
export async function acceptedInCommits(repository: Repository, { commit }: Base): Promise<Map<string, string>> {
  const messages = (await tryGit(repository, ['log', '--no-show-signature', '--format=%B', `${commit}..HEAD`])) ?? '';
  const trailers = messages.matchAll(/^Accept-Weakening:[ \t]*([\w-]+)[ \t,:]*(.*)$/gim);
  return new Map(Array.from(trailers, ([, id = '', why = '']) => [id, why.trim() || 'accepted in a commit message']));
}
