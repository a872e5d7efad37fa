// Rules, compiler options and limits that the tools say they held a file to, and no longer do.
import { groupBy, pushTo, unique } from '../../base/collections.js';
import { listed, quote } from '../../base/words.js';
import type { Rule, Rules } from '../../tools/answers.js';
import { faultsOf } from '../../tools/index.js';
import { leftOutBy } from '../../tools/rules.js';
import type { Change } from '../change/change.js';
import type { Difference, Loss, Notice } from './loss.js';
import { cluesToFolders } from './reach.js';
import type { Side } from '../sides/side.js';

type Lost = Pick<Loss, 'kind' | 'what' | 'fault' | 'nowWarns'> & { clue?: string };

/** How one rule has changed. `isUnclear` says that its options changed in no known direction. */
interface RuleChange {
  name: string;
  group?: string;
  lost: Lost[];
  isUnclear: boolean;
}

/** What one tool demands of one file. */
interface Demands {
  tool: string;
  rules: Rules;
}

type Limit = NonNullable<Rule['limits']>[string];

/** The same for a rule under each tool's and plugin's name for it: `@typescript-eslint/no-unused-vars`, `noUnusedVars`. */
const plainName = (name: string): string => name.replace(/.*\//, '').replace(/[-_]/g, '').toLowerCase();

const justPast = ({ value, stricter }: Limit): number => value + (stricter === 'lower' ? 1 : -1);

function looserLimits(before: Rule, after: Rule): Lost[] {
  const limits = Object.entries(before.limits ?? {});
  return limits.flatMap(([key, limit]): Lost[] => {
    const now = after.limits?.[key]?.value;
    const isLooser = now === undefined || (limit.stricter === 'lower' ? now > limit.value : now < limit.value);
    const [which, step] = [limits.length > 1 ? `for ${key} ` : '', `from ${limit.value} to ${now ?? 'none'}`];
    const what: Loss['what'] = [`${which}goes ${step}`, `${which}go ${step}`];
    return isLooser ? [{ kind: 'threshold', what, fault: { limit: justPast(limit) }, clue: key }] : [];
  });
}

/** A ban of a module holds for each name from it, and `lodash/*` holds for `lodash/fp`. */
const forbids = (wide: string, ban: string): boolean =>
  wide === ban || ban.endsWith(` from ${wide}`) || (/.\*$/.test(wide) && ban.startsWith(wide.replace(/\*+$/, '')));

function looserLists(before: Rule, after: Rule, isOverall: boolean): Lost[] {
  const unbanned = (before.bans ?? []).filter((ban) => !after.bans?.some((wide) => forbids(wide, ban)));
  const excepted = (after.exceptions ?? []).filter((one) => !before.exceptions?.includes(one));
  const [[ban], [exception]] = [unbanned, excepted];
  const [bans, exceptions] = [unbanned, excepted].map((items) => listed(items.map(quote), 10));
  const lost: Lost[] = [];
  if (ban !== undefined) {
    lost.push({
      kind: 'rule',
      what: [`no longer forbids ${bans}`, `no longer forbid ${bans}`],
      fault: { ban },
      clue: ban,
    });
  }
  if (exception !== undefined && isOverall) {
    // The exceptions of a coverage floor are the files that it leaves out.
    lost.push({
      kind: 'threshold',
      what: [`now leaves out ${exceptions}`, `now leave out ${exceptions}`],
      clue: exception,
    });
  } else if (exception !== undefined) {
    lost.push({ kind: 'rule', what: [`now allows ${exceptions}`, `now allow ${exceptions}`], clue: exception });
  }
  return lost;
}

/** How one rule demands less than it did. */
function waysWeaker(before: Rule, after: Rule | undefined, isOverall: boolean): Lost[] {
  const [limit] = Object.values(before.limits ?? {});
  const fault = { ban: before.bans?.[0], limit: limit && justPast(limit) };
  if (!after && isOverall && limit) {
    return [{ kind: 'threshold', what: ['no longer has a limit', 'no longer have a limit'] }];
  }
  if (!after) return [{ kind: 'rule', what: ['is turned off', 'are turned off'], fault }];
  if (after.level === 'warns') {
    return [{ kind: 'rule', what: ['now only warns', 'now only warn'], fault, nowWarns: true }];
  }
  return [...looserLimits(before, after), ...looserLists(before, after, isOverall)];
}

/** Compares one tool's rules for a file with all that the head demands of that file, so that a rule may move to another tool or name. */
function changesOf(before: Rules, after: Rules[], isOverall: boolean): RuleChange[] {
  const successors = groupBy(
    after.flatMap((rules) => Object.entries(rules)),
    ([name]) => plainName(name),
  );
  const enforced = Object.entries(before).filter(([, { level }]) => level === 'fails');
  return enforced.map(([name, rule]) => {
    const heirs = [name, ...(rule.replacedBy ?? [])].flatMap((one) => successors.get(plainName(one)) ?? []);
    const ways = heirs.map(([other, now]) => {
      // Under another name, its options are spelt in another way too, so only its level can be compared.
      const [old, next]: [Rule, Rule] = other === name ? [rule, now] : [{ level: rule.level }, { level: now.level }];
      return {
        lost: waysWeaker(old, next, isOverall),
        isUnclear: next.level === 'fails' && old.options !== next.options,
      };
    });
    const [strictest] = ways.sort((a, b) => a.lost.length - b.lost.length);
    const { lost = waysWeaker(rule, undefined, isOverall), isUnclear = false } = strictest ?? {};
    return { name, group: rule.group, lost, isUnclear };
  });
}

/** File → what each tool demands of it. The rules of a run as a whole stand under its folder, with a `/` at the end. */
function demandsByFile({ rules }: Side): Map<string, Demands[]> {
  const byFile = new Map<string, Demands[]>();
  for (const { tool, cwd, value, isIndirect } of rules) {
    // A runner has a say in whether a run fails. For example, pre-commit fails a hook that mends a file.
    if (value && !isIndirect) pushTo(byFile, `${cwd}/`, { tool, rules: value.overall });
    for (const set of value?.sets ?? []) {
      const demands = { tool, rules: set.rules };
      for (const file of set.files) pushTo(byFile, file, demands);
    }
  }
  return byFile;
}

/** Settings select rules by the start of their codes, as `"F4"` and `"F"` do `F401`. */
function prefixesOf(name: string): string[] {
  const letters = /^[A-Z]+(?=\d+$)/.exec(name)?.[0];
  const lengths = letters ? Array.from(name.slice(letters.length), (_, index) => name.length - 1 - index) : [];
  return lengths.flatMap((length) => [`"${name.slice(0, length)}"`, `'${name.slice(0, length)}'`]);
}

const cluesFor = ({ name, group }: RuleChange, { clue }: Lost): string[] =>
  [name, clue, group, name.replace(/.*\//, ''), ...prefixesOf(name)].filter((one) => one !== undefined);

/** No trial shows this for a tool that is only asked, so its own answer must do. */
function lostFile(tool: string, file: string): Loss {
  const clues = cluesToFolders(file);
  return { kind: 'reach', tool, name: tool, what: ['no longer runs', 'no longer run'], files: [file], clues };
}

/** Files share their sets of rules, so there are few pairs to compare however many files there are. */
function remembering(): typeof changesOf {
  const ids = new Map<Rules, number>();
  const idOf = (rules: Rules) => ids.get(rules) ?? ids.set(rules, ids.size).size - 1;
  const known = new Map<string, RuleChange[]>();
  return (before, after, isOverall) => {
    const key = [before, ...after].map(idOf).join();
    const changes = known.get(key) ?? changesOf(before, after, isOverall).filter((one) => one.lost[0] ?? one.isUnclear);
    known.set(key, changes);
    return changes;
  };
}

/** The head's rules for a run as a whole, without the patterns that leave out only what the base left out. */
function withNewExceptions(now: Rules, before: Rules, change: Change, files: string[]): Rules {
  const entries = Object.entries(now).map(([name, rule]): [string, Rule] => {
    const leavesOutMore = (pattern: string) => {
      const old = leftOutBy([pattern], files).map((file) => change.inBase(file) ?? file);
      return leftOutBy(before[name]?.exceptions ?? [], old).length < old.length;
    };
    return [name, { ...rule, exceptions: rule.exceptions?.filter(leavesOutMore) }];
  });
  return Object.fromEntries(entries);
}

/** `files` are those of the head. */
export function lostRules(base: Side, head: Side, change: Change, files: string[]): Difference {
  const after = demandsByFile(head);
  const unanswered = new Set(head.rules.flatMap(({ tool, error }) => (error === undefined ? [] : tool)));
  const green = base.inventory.stages.filter(({ baseline }) => baseline === 'green');
  const tried = new Set(green.flatMap(({ tools }) => Object.values(tools).flat()));
  const onlyAsked = new Set(head.rules.flatMap(({ tool, isIndirect }) => (isIndirect && !tried.has(tool) ? tool : [])));
  const changesIn = remembering();
  const losses = new Map<string, Loss>();
  const filesLost: Loss[] = [];
  const unclear = new Map<string, string[]>();

  for (const [oldPath, all] of demandsByFile(base)) {
    const isOverall = oldPath.endsWith('/');
    const file = isOverall ? oldPath : change.inHead(oldPath);
    if (file === undefined) continue;
    const now = after.get(file) ?? [];
    for (const { tool, rules } of all.filter((one) => !unanswered.has(one.tool))) {
      // A file that the tool no longer takes is a loss of reach, which a trial shows. No trial shows a coverage floor that went with its tool.
      const isTaken = now.some((one) => one.tool === tool) || (isOverall && faultsOf([tool]).includes('coverage'));
      if (!isTaken && onlyAsked.has(tool)) filesLost.push(lostFile(tool, file));
      const changes = isTaken
        ? changesIn(
            rules,
            now.map((one) => (isOverall ? withNewExceptions(one.rules, rules, change, files) : one.rules)),
            isOverall,
          )
        : [];
      for (const rule of changes) {
        const { name, group } = rule;
        if (rule.isUnclear) pushTo(unclear, tool, name);
        for (const lost of rule.lost) {
          const topic = `${tool}\n${name}\n${lost.what[0]}`;
          const loss = losses.get(topic) ?? { ...lost, tool, name, group, files: [], clues: cluesFor(rule, lost) };
          if (!isOverall) loss.files.push(file);
          losses.set(topic, loss);
        }
      }
    }
  }
  const notices = Array.from(unclear, ([tool, names]): Notice => {
    const reason = `the options of ${listed(unique(names), 10)} changed, and it cannot be told whether they demand less`;
    return { kind: 'rule', subject: tool, reason, files: [] };
  });
  return { losses: [...losses.values(), ...filesLost], notices };
}
