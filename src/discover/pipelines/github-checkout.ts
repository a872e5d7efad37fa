// Whether a job has the change itself in its workspace. See https://github.com/actions/checkout#usage.
import type { Place } from '../../base/paths.js';
import { type Barrier, firstOf, neverRun, notUnderstood } from '../../shell/barrier.js';
import { isKnown, UNKNOWN } from '../../shell/unknown.js';
import type { Config } from '../config.js';
import { OTHER_BRANCH, THE_CHANGE } from './github-events.js';
import { type Contexts, interpolate } from './github-expressions.js';
import { unknownKey } from './pipeline.js';

const INPUTS = `repository ref path token ssh-* persist-credentials clean filter fetch-depth fetch-tags show-progress lfs
  submodules set-safe-directory github-server-url allow-unsafe-pr-checkout`;

export const isCheckout = (step: Config): boolean => /^actions\/checkout/i.test(step.get('uses')?.text ?? '');

const isOfThisRepository = (step: Config): boolean =>
  /^$|github\.(repository|event\.pull)/.test(step.get('with', 'repository')?.text ?? '');

const pathOf = (step: Config, contexts: Contexts): string =>
  interpolate(step.get('with', 'path')?.text ?? '.', contexts);

/** Where in its workspace a job has this repository. It may have only other projects there. */
export function checkoutOf(job: Config, contexts: Contexts): string {
  const checkouts = job.get('steps')?.items.filter(isCheckout) ?? [];
  const own = checkouts.filter(isOfThisRepository);
  const main = own.find((step) => !step.get('with', 'ref')) ?? own[0];
  return main ? pathOf(main, contexts) : checkouts.every((step) => step.get('with', 'path')) ? '.' : UNKNOWN;
}

/** Whether this step puts something else in the folder where the job has the repository. */
export const replacesTree = (step: Config, checkout: string, contexts: Contexts): boolean =>
  isCheckout(step) && pathOf(step, contexts) === checkout;

const isForBase = ({ github }: Contexts): boolean =>
  'event_name' in github && github.event_name === 'pull_request_target';

/** With no `ref`, a job gets the commit of its event. For `pull_request_target` that is the base. */
export function barrierOfRef(written: string, contexts: Contexts, place: Place): Barrier | undefined {
  if (written === '' && !isForBase(contexts)) return undefined;
  const everyday = { ...contexts, github: contexts.everyday };
  const ref = interpolate(written, everyday) || (isForBase(contexts) ? 'the base' : THE_CHANGE);
  const own = interpolate('${{ github.event.pull_request || github.ref }}', everyday);
  const names = [
    THE_CHANGE,
    OTHER_BRANCH,
    'refs/pull/1/merge',
    'refs/pull/1/head',
    own,
    own.replace('refs/heads/', ''),
  ];
  if (isKnown(ref) && names.includes(ref)) return undefined;
  if (!isKnown(ref)) return notUnderstood(`the checkout of \`${written}\``, place);
  const reason = `its job checks out ${written ? `\`${written}\`` : 'the base branch'}, and not the change`;
  return neverRun(reason, place, 'run it on `pull_request`, with a checkout that names no `ref`');
}

export function barrierOfCheckout(step: Config, contexts: Contexts): Barrier | undefined {
  const ref = step.get('with', 'ref');
  return firstOf(
    !isOfThisRepository(step) && notUnderstood('the checkout of a repository by its name', step.place),
    unknownKey(step.get('with'), INPUTS, 'actions/checkout'),
    barrierOfRef(ref?.text ?? '', contexts, (ref ?? step).place),
  );
}
