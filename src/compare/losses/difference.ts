// The findings of a comparison, as a pure function of its two sides. One cause is one finding, however much it touches.
import { digest } from '../../base/bytes.js';
import { groupBy, unique } from '../../base/collections.js';
import { listed } from '../../base/words.js';
import type { Finding } from '../../results/finding.js';
import { type Blame, blame } from './blame.js';
import type { Difference, Loss, Notice } from './loss.js';
import { newSuppressions, notCompared } from './notices.js';
import { lostEnforcement } from './pipeline.js';
import { lostReach } from './reach.js';
import { lostRules } from './rules.js';
import type { Scope } from '../change/scope.js';
import type { Side } from '../sides/side.js';
import { lostTests } from './tests.js';
import { reasonFor } from './wording.js';

export interface Sides extends Scope {
  base: Side;
  head: Side;
  /** The text of a file of the head. */
  read(file: string): string | undefined;
  /** What the base's rows showed at the head. */
  rows: Difference;
}

/** A finding, and the losses behind it, from which a witness can be made. */
export interface Weakening {
  finding: Finding;
  losses: Loss[];
}

/** A loss in one of its files, with the line that caused it. */
interface Blamed extends Blame {
  loss: Loss;
  file?: string;
}

/** Of the losses that share a cause, the first of these kinds names the finding. */
const KINDS = ['pipeline', 'threshold', 'rule', 'test', 'row', 'reach'];

const byKind = (a: { kind: string }, b: { kind: string }): number => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind);

/** `vitest --coverage` is the command `vitest`, but `ruff format` is not `ruff check`. */
const isOneTool = (a: string, b: string): boolean =>
  a === b || `${a} `.startsWith(`${b} -`) || `${b} `.startsWith(`${a} -`);

/** Finds the loss that accounts for another. For example, a dropped step accounts for every file that its tool no longer reaches. */
function explainerAmong(all: Loss[]): (loss: Loss, file?: string) => Loss | undefined {
  const ofKind = (...kinds: Loss['kind'][]) => all.filter(({ kind }) => kinds.includes(kind));
  const steps = ofKind('pipeline').filter(({ files }) => files.length === 0);
  const warningLimits = ofKind('threshold').filter(({ files, name }) => files.length === 0 && name.includes('warning'));
  const inFile = new Map(
    ofKind('rule', 'test').flatMap((loss) => loss.files.map((file) => [`${loss.tool}\n${file}`, loss] as const)),
  );
  const [rules, rows] = [ofKind('rule'), ofKind('row')].map((some) => new Map(some.map((loss) => [loss.name, loss])));
  return (loss, file) => {
    if (loss.kind === 'pipeline') return undefined;
    const isOfItsTool = ({ tool }: Loss) => isOneTool(tool, loss.tool);
    const wider = steps.find(isOfItsTool) ?? (loss.nowWarns ? warningLimits.find(isOfItsTool) : undefined);
    if (wider) return wider;
    // A row that goes together with its rule is a part of that change.
    if (loss.kind === 'row') return rules?.get(loss.name);
    if (loss.kind !== 'reach') return undefined;
    return inFile.get(`${loss.tool}\n${file}`) ?? rows?.get(loss.check ?? '');
  };
}

function blameEach(losses: Loss[], { change, settings }: Scope): Blamed[] {
  const explainer = explainerAmong(losses);
  const ofUnchangedFiles = new Map<Loss, Blame>();
  function blameOf(loss: Loss, file?: string): Blame {
    const wider = explainer(loss, file);
    if (wider) return blameOf(wider, file !== undefined && wider.files.includes(file) ? file : undefined);
    const mayBeOwnDoing =
      file !== undefined && change.files.has(file) && loss.kind !== 'pipeline' && loss.kind !== 'row';
    if (mayBeOwnDoing) return blame(loss, file, change, settings);
    // The files that the change leaves alone all have the same cause.
    const shared = ofUnchangedFiles.get(loss) ?? blame(loss, undefined, change, settings);
    ofUnchangedFiles.set(loss, shared);
    return shared;
  }
  return losses.flatMap((loss) =>
    (loss.files.length > 0 ? loss.files : [undefined]).map((file) => ({ loss, file, ...blameOf(loss, file) })),
  );
}

function toWeakening(blamed: Blamed[]): Weakening {
  const losses = unique(blamed.map(({ loss }) => loss)).sort(byKind);
  const { loss, cause, place } = blamed.find((one) => one.loss === losses[0]) as Blamed;
  const { kind, hint } = loss;
  const leading = losses.filter((one) => one.kind === kind);
  const filesOf = (some: Loss[]) => {
    const wanted = new Set(some);
    return unique(blamed.flatMap((one) => (wanted.has(one.loss) && one.file) || []));
  };
  const namesOf = (...kinds: Loss['kind'][]) =>
    unique(losses.flatMap((one) => (kinds.includes(one.kind) ? one.name : [])));
  const [rules, tests] = [namesOf('rule', 'threshold', 'row'), namesOf('test')];
  const finding: Finding = {
    kind,
    id: digest(cause).slice(0, 8),
    subject: listed(unique(leading.map(({ tool }) => tool))),
    reason: reasonFor(leading, filesOf),
    files: filesOf(losses),
    ...(rules.length > 0 && { rules }),
    ...(tests.length > 0 && { tests }),
    ...(hint && { hint }),
    ...(place && { place }),
  };
  return { finding, losses };
}

/** Whether a finding says all that a notice would. */
function covers(finding: Finding, { place, subject, kind }: Notice): boolean {
  if (place) return finding.place?.file === place.file && finding.place.line === place.line;
  return kind === 'rule' && finding.kind === 'pipeline' && finding.subject.includes(subject);
}

export function difference(sides: Sides): { weakenings: Weakening[]; notices: Finding[] } {
  const { base, head, change, files, settings, read } = sides;
  const parts = [
    lostEnforcement(base, head, change, files),
    lostRules(base, head, change, files),
    lostTests(base, head, change, read),
    sides.rows,
  ];
  const losses = [...parts.flatMap((part) => part.losses), ...lostReach(base.inventory, head.inventory, change)];
  const byCause = groupBy(blameEach(losses, sides), ({ cause }) => cause);
  const weakenings = Array.from(byCause.values(), toWeakening).sort((a, b) => byKind(a.finding, b.finding));
  const idOf = ({ kind, reason, files }: Notice) => digest(JSON.stringify([kind, reason, files])).slice(0, 8);
  const notices = [
    ...newSuppressions(head, change, read),
    ...parts.flatMap((part) => part.notices),
    ...notCompared(base, head, change, settings),
  ]
    .filter((notice) => !weakenings.some(({ finding }) => covers(finding, notice)))
    .map((notice) => ({ ...notice, id: idOf(notice) }));
  return { weakenings, notices };
}
