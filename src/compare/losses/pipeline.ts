// Checks whose failure blocked a pull request in the base, and no longer does.
import { liesIn } from '../../base/paths.js';
import { count } from '../../base/words.js';
import type { PipelineCheck } from '../../ci/inventory.js';
import { isProse } from '../../files/kind.js';
import { faultsOf, toolFor } from '../../tools/index.js';
import type { Change } from '../change/change.js';
import type { Difference, Loss, Notice } from './loss.js';
import type { Side } from '../sides/side.js';

type Lost = Pick<Loss, 'what' | 'place' | 'hint'> & Partial<Pick<Loss, 'files'>>;

/** A reason begins with the way from the event down to the command. Without that, checks that share a cause share a sentence. */
function causeIn({ reason, chain }: PipelineCheck): string {
  const way = `${chain.join(' → ')}: `;
  return reason.startsWith(way) ? reason.slice(way.length) : reason;
}

/** How a check that was enforced in the base is less so now. `now` is missing if the head has no such check. */
function waysLost(before: PipelineCheck, now: PipelineCheck | undefined, change: Change): Lost[] {
  const [place, why] = [now?.place ?? undefined, now ? `: ${causeIn(now)}` : ''];
  if (now?.status === 'unenforced') {
    const what: Loss['what'] = [`no longer blocks a pull request${why}`, `no longer block a pull request${why}`];
    return [{ what, place, hint: now.hint }];
  }
  if (now?.status !== 'enforced') {
    return [{ what: [`no longer runs on a pull request${why}`, `no longer run on a pull request${why}`], place }];
  }
  const lost: Lost[] = [];
  const leftOutBefore = new Set(before.untriggered?.files);
  const files = (now.untriggered?.files ?? []).filter((file) => {
    const old = change.inBase(file);
    return old !== undefined && !leftOutBefore.has(old);
  });
  if (files.length > 0) {
    const rest = `no longer started by a change to ${files.length === 1 ? files[0] : count(files.length, 'file')}`;
    lost.push({ what: [`is ${rest}`, `are ${rest}`], files, place: now.untriggered?.place });
  }
  if (now.aggregator && !before.aggregator) {
    const text = `may no longer block a pull request: ${now.aggregator.reason}`;
    lost.push({ what: [text, text], place: now.aggregator.place });
  }
  return lost;
}

function toLoss({ name, chain }: PipelineCheck, lost: Lost): Loss {
  // The chain begins with the event and the job.
  const steps = chain.slice(2);
  const [step = name] = steps;
  const shown = step.includes(name) ? name : `${name} (${step})`;
  return { kind: 'pipeline', tool: name, name: shown, files: [], clues: [...steps, name], ...lost };
}

/** `files` are those of the head. */
export function lostEnforcement(base: Side, head: Side, change: Change, files: string[]): Difference {
  const [before, after] = [base.pipeline ?? [], head.pipeline ?? []];
  const mayBlock = ({ status }: PipelineCheck) => status === 'enforced' || status === 'unknown';
  const isNew = ({ key, status }: PipelineCheck) => !before.some((one) => one.key === key && one.status === status);
  const added = after.filter((check) => mayBlock(check) && isNew(check));
  const shareFault = (a: string, b: string) =>
    faultsOf([a]).some((fault) => fault !== 'syntax' && faultsOf([b]).includes(fault));
  /** Another tool has taken over its work, or its package has moved. The probes tell whether that reaches as far. */
  const isReplaced = ({ kind, name }: PipelineCheck) =>
    kind === 'tool' && added.some((one) => one.name === name || shareFault(one.name, name));

  /** A file of tests that CI started as a script, and in which a test runner now passes tests. */
  const isCollected = ({ kind, name }: PipelineCheck) =>
    kind === 'script' &&
    head.tests.some(
      ({ tool, value }) =>
        after.some((one) => one.name === tool && mayBlock(one)) &&
        value?.tests.some(({ file, outcome }) => file === change.inHead(name) && outcome === 'passed'),
    );

  /** Its folder has gone, or every file that it took, with no new file in their place. */
  const hasNothingLeft = ({ name, cwd }: PipelineCheck) => {
    const sets = base.rules.flatMap(({ tool, value }) => (tool === name && value?.sets) || []);
    const wereDeleted = sets.length > 0 && sets.every((set) => set.files.every((file) => !change.inHead(file)));
    const addsCode = [...change.files.values()].some(({ file, how }) => how === 'added' && !isProse(file));
    return (wereDeleted && !addsCode) || !files.some((file) => liesIn(cwd, file));
  };

  /** A runner of hooks has gone, and each check that we know among its hooks still blocks. */
  const wasOnlyRunner = ({ key, command }: PipelineCheck) => {
    const hooks = before.filter((one) => one.key !== key && one.chain.includes(command));
    return hooks.length > 0 && hooks.every((hook) => after.some((one) => one.key === hook.key && mayBlock(one)));
  };

  const losses: Loss[] = [];
  const notices: Notice[] = [];
  for (const check of before.filter(({ status, kind }) => status === 'enforced' && kind !== 'other')) {
    const renamed = check.kind === 'script' ? change.inHead(check.name) : undefined;
    const now = after.find((one) => one.key === check.key || (one.kind === 'script' && one.name === renamed));
    const isGone = !now || now.status === 'absent';
    if (isGone && (isReplaced(check) || isCollected(check) || hasNothingLeft(check))) continue;
    if (isGone && toolFor(check.name)?.hooksOf && wasOnlyRunner(check)) {
      const reason =
        'it no longer runs on a pull request, and those of its hooks that are no known tool were not compared';
      notices.push({ kind: 'pipeline', subject: check.name, reason, files: [] });
    } else if (now?.status === 'unknown') {
      const reason = `its failure blocked a pull request, and now that cannot be told: ${now.reason}`;
      notices.push({ kind: 'pipeline', subject: check.name, reason, files: [], place: now.place ?? undefined });
    } else losses.push(...waysLost(check, now, change).map((lost) => toLoss(check, lost)));
  }
  return { losses, notices };
}
