// The findings of a comparison, as a pure function of its two sides. One cause is one finding, however much it touches.
import { digest } from '../base/bytes.js';
import { groupBy, unique } from '../base/collections.js';
import { count, listed, quote } from '../base/words.js';
import type { Finding } from '../results/finding.js';
import { type Blame, blame } from './blame.js';
import type { Scope } from './head.js';
import type { Loss, Notice } from './loss.js';
import { newSuppressions, notCompared } from './notices.js';
import { lostEnforcement } from './pipeline.js';
import { lostReach } from './reach.js';
import { lostRules } from './rules.js';
import type { Side } from './side.js';
import { lostTests } from './tests.js';

export interface Sides extends Scope {
  base: Side;
  head: Side;
  /** The text of a file of the head. */
  read(file: string): string | undefined;
  /** What the base's rows showed at the head. */
  rows: { losses: Loss[]; notices: Notice[] };
}

/** A finding, and the losses behind it, from which a witness can be made. */
export interface Weakening {
  finding: Finding;
  losses: Loss[];
}

/** Of the losses that share a cause, the first of these kinds names the finding. */
const KINDS: Loss['kind'][] = ['pipeline', 'threshold', 'rule', 'test', 'reach', 'row'];

/** `vitest --coverage` is the command `vitest`, but `ruff format` is not `ruff check`. */
const isOneTool = (a: string, b: string): boolean =>
  a === b || `${a} `.startsWith(`${b} -`) || `${b} `.startsWith(`${a} -`);

/** The loss that accounts for another, as a dropped step does for every file that its tool no longer reaches. */
function explainerAmong(all: Loss[]): (loss: Loss, file?: string) => Loss | undefined {
  const wide = all.filter(({ kind, files }) => (kind === 'pipeline' || kind === 'threshold') && files.length === 0);
  const inFile = new Map(
    all.flatMap((loss) =>
      loss.kind === 'rule' || loss.kind === 'test'
        ? loss.files.map((file) => [`${loss.tool}\n${file}`, loss] as const)
        : [],
    ),
  );
  return (loss, file) => {
    // A failure that has become a warning is the doing of a raised limit on warnings, if there is one.
    const accountsFor = ({ kind, tool, name }: Loss) =>
      isOneTool(tool, loss.tool) &&
      (kind === 'pipeline' ? loss.kind !== 'pipeline' : loss.nowWarns && name.includes('warning'));
    return wide.find(accountsFor) ?? (loss.kind === 'reach' ? inFile.get(`${loss.tool}\n${file}`) : undefined);
  };
}

/** Says what some losses of one kind come to, such as `each of no-alert, no-eval is turned off in 3 files`. */
function sentenceOf(losses: [Loss, ...Loss[]], files: string[]): string {
  const [{ kind, what, group }] = losses;
  const names = unique(losses.map(({ name }) => (kind === 'test' || kind === 'row' ? quote(name) : name)));
  const isOneGroup = group !== undefined && losses.every((loss) => loss.group === group);
  const several = isOneGroup ? `${group} (${listed(names)})` : `each of ${listed(names, 10)}`;
  const subject = names.length > 1 ? several : names[0];
  const where =
    kind === 'pipeline' || kind === 'row' || files.length === 0
      ? ''
      : ` in ${files.length === 1 ? files[0] : count(files.length, 'file')}`;
  return kind === 'reach' ? `${subject}${where} ${what}` : `${subject} ${what}${where}`;
}

function toWeakening(blamed: { loss: Loss; file?: string; blame: Blame }[]): Weakening {
  const losses = unique(blamed.map(({ loss }) => loss)).sort(
    (a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind),
  ) as [Loss, ...Loss[]];
  const [{ kind, hint }] = losses;
  const leading = losses.filter((loss) => loss.kind === kind);
  const { cause, place } = blamed.find(({ loss }) => loss === losses[0])?.blame ?? { cause: '' };
  const filesOf = (some: Loss[]) => {
    const wanted = new Set(some);
    return unique(blamed.flatMap(({ loss, file }) => (wanted.has(loss) && file) || []));
  };
  const sentences = Array.from(groupBy(leading, ({ what }) => what).values(), (alike) =>
    sentenceOf(alike as [Loss, ...Loss[]], filesOf(alike)),
  );
  const tests = unique(losses.flatMap((loss) => (loss.kind === 'test' ? loss.name : [])));
  const finding: Finding = {
    kind,
    id: digest(cause).slice(0, 8),
    subject: listed(unique(leading.map(({ tool }) => tool))),
    reason: sentences.slice(0, 5).join('; ') + (sentences.length > 5 ? `; and ${sentences.length - 5} more` : ''),
    files: filesOf(losses),
    ...(tests.length > 0 && { tests }),
    ...(hint && { hint }),
    ...(place && { place }),
  };
  return { finding, losses };
}

export function difference(sides: Sides): { weakenings: Weakening[]; notices: Finding[] } {
  const { base, head, change, files, settings, read } = sides;
  const parts = [
    lostEnforcement(base, head, change, files),
    lostRules(base, head, change),
    lostTests(base, head, change, read),
    sides.rows,
  ];
  const losses = [...parts.flatMap((part) => part.losses), ...lostReach(base.inventory, head.inventory, change)];
  const explainer = explainerAmong(losses);
  const known = new Map<Loss, Blame>();
  function blameOf(loss: Loss, file?: string): Blame {
    const wider = explainer(loss, file);
    if (wider) return blameOf(wider, wider.files.length > 0 ? file : undefined);
    if (file !== undefined && loss.kind !== 'pipeline' && loss.kind !== 'row' && change.files.has(file))
      return blame(loss, file, change, settings);
    // The files that the change leaves alone all have the same cause.
    return known.get(loss) ?? (known.set(loss, blame(loss, undefined, change, settings)).get(loss) as Blame);
  }
  const blamed = losses.flatMap((loss) =>
    (loss.files.length > 0 ? loss.files : [undefined]).map((file) => ({ loss, file, blame: blameOf(loss, file) })),
  );
  const weakenings = Array.from(groupBy(blamed, (one) => one.blame.cause).values(), toWeakening);

  const isFinding = ({ place, subject, kind }: Notice) =>
    weakenings.some(({ finding }) =>
      place
        ? finding.place?.file === place.file && finding.place.line === place.line
        : kind === 'rule' && finding.kind === 'pipeline' && finding.subject.includes(subject),
    );
  const notices = [
    ...newSuppressions(head, change, read),
    ...parts.flatMap((part) => part.notices),
    ...notCompared(base, head, change, settings),
  ]
    .filter((notice) => !isFinding(notice))
    .map((notice) => ({
      ...notice,
      id: digest(JSON.stringify([notice.kind, notice.reason, notice.files])).slice(0, 8),
    }));
  return {
    weakenings: weakenings.sort((a, b) => KINDS.indexOf(a.losses[0]!.kind) - KINDS.indexOf(b.losses[0]!.kind)),
    notices,
  };
}
