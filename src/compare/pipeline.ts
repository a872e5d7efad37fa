// Checks whose failure blocked a pull request in the base, and no longer does.
import { liesIn } from '../base/paths.js';
import { count } from '../base/words.js';
import type { PipelineCheck } from '../ci/inventory.js';
import { faultsOf } from '../tools/index.js';
import type { Change } from './change.js';
import type { Difference, Loss } from './loss.js';
import type { Side } from './side.js';

/** `files` are those of the head. */
export function lostEnforcement(base: Side, head: Side, change: Change, files: string[]): Difference {
  const [before, after] = [base.pipeline ?? [], head.pipeline ?? []];
  const difference: Difference = { losses: [], notices: [] };
  const added = after.filter(
    ({ key, status }) =>
      status !== 'absent' && status !== 'unenforced' && !before.some((one) => one.key === key && one.status === status),
  );
  /** Another tool has taken over its work, or its package has moved. The probes tell whether that reaches as far. */
  const isReplaced = ({ kind, name }: PipelineCheck) =>
    kind === 'tool' &&
    added.some(
      (one) =>
        one.name === name ||
        faultsOf([one.name]).some((fault) => fault !== 'syntax' && faultsOf([name]).includes(fault)),
    );

  for (const check of before.filter(({ status, kind }) => status === 'enforced' && kind !== 'other')) {
    const { name, cwd, chain } = check;
    const renamed = check.kind === 'script' ? change.inHead(name) : undefined;
    const now = after.find((one) => one.key === check.key || (one.kind === 'script' && one.name === renamed));
    const steps = chain.slice(2);
    const lose = (what: string, more: Partial<Loss>) =>
      difference.losses.push({
        kind: 'pipeline',
        tool: name,
        name: steps[0] && steps[0] !== name ? `${name} (${steps[0]})` : name,
        what,
        files: [],
        clues: [...steps, name],
        ...more,
      });

    if (now?.status === 'unknown') {
      const reason = `its failure blocked a pull request, and now that cannot be told: ${now.reason}`;
      difference.notices.push({ kind: 'pipeline', subject: name, reason, files: [], place: now.place ?? undefined });
    } else if (now?.status === 'unenforced') {
      lose(`no longer blocks a pull request: ${now.reason}`, { place: now.place ?? undefined, hint: now.hint });
    } else if (now?.status !== 'enforced') {
      const hasFiles = files.some((file) => liesIn(cwd, file));
      if (hasFiles && !isReplaced(check))
        lose(`no longer runs on a pull request${now ? `: ${now.reason}` : ''}`, { place: now?.place ?? undefined });
    } else {
      const old = new Set(check.untriggered?.files);
      const unwatched =
        now.untriggered?.files.filter(
          (file) => !old.has(change.inBase(file) ?? file) && change.inBase(file) !== undefined,
        ) ?? [];
      if (unwatched.length > 0)
        lose(`is no longer started by a change to ${count(unwatched.length, 'file')}`, {
          files: unwatched,
          place: now.untriggered?.place,
        });
      if (now.aggregator && !check.aggregator)
        lose(`may no longer block a pull request: ${now.aggregator.reason}`, { place: now.aggregator.place });
    }
  }
  return difference;
}
