// Rules, compiler options and limits that the tools say they held a file to, and no longer do.
import { groupBy, pushTo, unique } from '../base/collections.js';
import { listed, quote } from '../base/words.js';
import type { Rule, Rules } from '../tools/answers.js';
import { faultsOf } from '../tools/index.js';
import type { Change } from './change.js';
import type { Difference, Loss, Notice } from './loss.js';
import type { Side } from './side.js';

type Lost = Pick<Loss, 'kind' | 'what' | 'fault' | 'nowWarns'> & { clue?: string };

/** The same for a rule under each tool's and plugin's name for it: `@typescript-eslint/no-unused-vars`, `noUnusedVars`. */
const plainName = (name: string): string => name.replace(/.*\//, '').replace(/[-_]/g, '').toLowerCase();

const shownLimit = (value: number | undefined): string => (value === undefined ? 'none' : String(value));

/** How one rule demands less than it did. `undefined` stands for a change whose direction cannot be told. */
function waysWeaker(before: Rule, after: Rule | undefined, isOverall: boolean): (Lost | undefined)[] {
  const limits = Object.entries(before.limits ?? {});
  const justPast = ({ value, stricter }: (typeof limits)[number][1]) => value + (stricter === 'lower' ? 1 : -1);
  const fault = { ban: before.bans?.[0], limit: limits[0] && justPast(limits[0][1]) };
  if (!after)
    return [
      isOverall && limits.length > 0
        ? { kind: 'threshold', what: 'is no longer limited' }
        : { kind: 'rule', what: 'is turned off', fault },
    ];
  if (after.level === 'warns') return [{ kind: 'rule', what: 'now only warns', fault, nowWarns: true }];
  const loosened = limits.flatMap(([key, limit]): Lost[] => {
    const now = after.limits?.[key]?.value;
    const isLooser = now === undefined || (limit.stricter === 'lower' ? now > limit.value : now < limit.value);
    const which = limits.length > 1 ? `for ${key} ` : '';
    return isLooser
      ? [
          {
            kind: 'threshold',
            what: `${which}goes from ${limit.value} to ${shownLimit(now)}`,
            fault: { limit: justPast(limit) },
            clue: key,
          },
        ]
      : [];
  });
  const lacking = (some: string[] = [], from: string[] = []) => some.filter((one) => !from.includes(one));
  const [unbanned, excepted] = [lacking(before.bans, after.bans), lacking(after.exceptions, before.exceptions)];
  const named = (items: string[]) => listed(items.map(quote), 10);
  return [
    ...loosened,
    ...(unbanned.length > 0
      ? [
          {
            kind: 'rule',
            what: `no longer forbids ${named(unbanned)}`,
            fault: { ban: unbanned[0] },
            clue: unbanned[0],
          } as const,
        ]
      : []),
    ...(excepted.length > 0
      ? [{ kind: 'rule', what: `now allows ${named(excepted)}`, clue: excepted[0] } as const]
      : []),
    ...(before.options === after.options ? [] : [undefined]),
  ];
}

/** File → each tool that checks it, with its rules there. The rules of a run as a whole stand under its folder. */
function rulesByFile({ rules }: Side): Map<string, { tool: string; rules: Rules }[]> {
  const byFile = new Map<string, { tool: string; rules: Rules }[]>();
  for (const { tool, cwd, value } of rules) {
    if (value) pushTo(byFile, `${cwd}/`, { tool, rules: value.overall });
    for (const set of value?.sets ?? []) {
      const entry = { tool, rules: set.rules };
      for (const file of set.files) pushTo(byFile, file, entry);
    }
  }
  return byFile;
}

/** Compares one tool's rules for a file with all that the head demands of that file, so that a rule may move to another tool or name. */
function weakerRules(before: Rules, after: Rules[], isOverall: boolean): [name: string, Rule, Lost | undefined][] {
  const successors = groupBy(
    after.flatMap((rules) => Object.entries(rules)),
    ([name]) => plainName(name),
  );
  return Object.entries(before).flatMap(([name, rule]) => {
    if (rule.level !== 'fails') return [];
    const candidates = successors.get(plainName(name)) ?? [];
    // Under another name, its options are spelt in another way too, so only its level can be compared.
    const ways = candidates.map(([other, now]) =>
      waysWeaker(other === name ? rule : { level: rule.level }, other === name ? now : { level: now.level }, isOverall),
    );
    const [least = waysWeaker(rule, undefined, isOverall)] = ways.sort(
      (a, b) => a.filter(Boolean).length - b.filter(Boolean).length,
    );
    return least.map((lost): [string, Rule, Lost | undefined] => [name, rule, lost]);
  });
}

export function lostRules(base: Side, head: Side, change: Change): Difference {
  const [before, after] = [rulesByFile(base), rulesByFile(head)];
  const unanswered = new Set(head.rules.flatMap(({ tool, error }) => (error === undefined ? [] : tool)));
  const losses = new Map<string, Loss>();
  const unclear = new Map<string, string[]>();
  const ids = new Map<Rules, number>();
  const idOf = (rules: Rules) => ids.get(rules) ?? ids.set(rules, ids.size).size - 1;
  // Files share their sets of rules, so there are few pairs to compare however many files there are.
  const compared = new Map<string, ReturnType<typeof weakerRules>>();

  for (const [path, entries] of before) {
    const isOverall = path.endsWith('/');
    const file = isOverall ? path : change.inHead(path);
    const now = (file !== undefined && after.get(file)) || [];
    for (const { tool, rules } of entries) {
      // A file that the tool no longer takes at all is a loss of reach, which a trial shows. No probe shows a coverage floor that has gone with its tool.
      const isTaken = now.some((one) => one.tool === tool) || (isOverall && faultsOf([tool]).includes('coverage'));
      if (file === undefined || !isTaken || unanswered.has(tool)) continue;
      const key = [rules, ...now.map((one) => one.rules)].map(idOf).join();
      if (!compared.has(key))
        compared.set(
          key,
          weakerRules(
            rules,
            now.map((one) => one.rules),
            isOverall,
          ),
        );
      for (const [name, { group }, lost] of compared.get(key) ?? []) {
        if (!lost) pushTo(unclear, tool, name);
        if (!lost) continue;
        const { clue, ...rest } = lost;
        const clues = [name, clue, group, name.replace(/.*\//, ''), ...prefixesOf(name)].filter(
          (one) => one !== undefined,
        );
        const topic = JSON.stringify([tool, name, lost.what]);
        const loss = losses.get(topic) ?? { ...rest, tool, name, group, files: [], clues };
        if (!isOverall) loss.files.push(file);
        losses.set(topic, loss);
      }
    }
  }
  const notices = Array.from(unclear, ([tool, names]): Notice => {
    const reason = `the options of ${listed(unique(names), 10)} changed, and it cannot be told whether they demand less`;
    return { kind: 'rule', subject: tool, reason, files: [] };
  });
  return { losses: [...losses.values()], notices };
}

/** Settings select rules by the start of their codes, as `"F4"` and `"F"` do `F401`. */
function prefixesOf(name: string): string[] {
  const letters = /^[A-Z]+(?=\d+$)/.exec(name)?.[0];
  const lengths = letters ? Array.from(name.slice(letters.length), (_, index) => name.length - 1 - index) : [];
  return lengths.flatMap((length) => [`"${name.slice(0, length)}"`, `'${name.slice(0, length)}'`]);
}
