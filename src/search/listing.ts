// The `checks` of a gate that prints only failures: a pattern that lists the rules in its script.
import { asList, groupBy, unique } from '../base/collections.js';
import { messageHolds } from '../output/messages.js';
import { type GateKeys, type Name, unless } from './naming.js';
import type { Site } from './source/guard.js';
import { FAILING_LEAD, fit } from './source/messages.js';
import { escapeRegex } from './source/patterns.js';

const QUOTE = '["\'`]';
const MOST_EXCEPTIONS = 5;

/** What stands before a message that is no argument of a call, as `message:` in a table of rules. */
const keyOf = ({ script, literals: [first] }: Site): string | undefined =>
  first &&
  /\b((message|msg)["']? ?:|\w+\+=\()(?=\s*$)/.exec(script.text.slice(Math.max(0, first.start - 40), first.start))?.[0];

/** The patterns that could list the rules of a script which names them as a site does. */
function listings(site: Site, { label }: Name): string[] {
  const { call, script, literals, rule } = site;
  const message = `${/[\s(]f["']/.test(script.text) ? 'f?' : ''}(${QUOTE})(?<message>.+?)\\1`;
  // The message may hold its own quote, escaped. Then it is taken up to the last one on its line.
  const after = (start: string) => [start + message, start + message.replace('.+?', '.+')];
  const key = keyOf(site);
  if (key) return after(`\\b${escapeRegex(key)}\\s*`);
  if (!call) return [];
  const hasBrackets = script.text[call.start + call.name.length] === '(';
  const start = `${/^\w/.test(call.name) ? '\\b' : ''}${escapeRegex(call.name)}${hasBrackets ? '\\(\\s*' : ' +'}`;
  if (rule && label?.endsWith(rule.text)) {
    return [start + (rule.kind === 'number' ? '(\\d+)' : `${QUOTE}${hasBrackets ? '' : '?'}([\\w:-]+)`)];
  }
  if (call.name.startsWith('assert.')) return after('\\bassert[.\\w]*\\(.+,\\s*');
  if (!/^(echo|printf?|console\.\w+)$/.test(call.name)) return [start, `${start}.+?,\\s*`].flatMap(after);
  const lead = FAILING_LEAD.exec(literals[0]!.text)?.[0];
  const ends = lead ? ['(?<message>[^"\'`\\n]*\\w)', `(?<message>.+)${QUOTE}`] : [];
  return ends.map((end) => `${QUOTE}${escapeRegex(lead!)}\\W*${end}`);
}

/** Gives nothing unless the script names most of these rules in one way. `rowless` are its checks that have no row. */
export function checksFor(found: { site?: Site; name: Name }[], rowless: Site[]): GateKeys['checks'] {
  const wayOf = (site?: Site) => site && (keyOf(site) ?? site.call?.name.replace(/^assert\..*/, 'assert'));
  const [most = []] = [...groupBy(found, ({ site }) => wayOf(site)).values()].sort((a, b) => b.length - a.length);
  const { site, name } = most[0] ?? {};
  if (!site || !name || most.length < 0.7 * found.length) return undefined;
  const scripts = unique(most.map((one) => one.site!.script)).filter(({ file }) => file);
  const files = scripts.flatMap(({ file }) => asList(file));
  const tried = listings(site, name).map((pattern) => {
    const isOfMessages = pattern.includes('(?<message>');
    const listed = scripts.flatMap(({ text }) =>
      Array.from(text.matchAll(new RegExp(pattern, 'gm')), (match) => match.groups?.message ?? match[1] ?? ''),
    );
    const covers = ({ label, says }: Name, text: string) =>
      [label, says].some((words = '') => (isOfMessages ? messageHolds(text, words) : ` ${words}`.endsWith(` ${text}`)));
    const isOfCheck = (text: string) =>
      found.some((one) => covers(one.name, text)) ||
      rowless.some(({ pieces }) =>
        fit({ pieces: pieces.map((piece) => piece.replace(FAILING_LEAD, '').trim()) }, text),
      );
    // A summary or a line of success can have no row, so it must not be listed.
    const others = isOfMessages ? unique(listed.filter((text) => !isOfCheck(text))) : [];
    const narrowed = pattern.replace(
      '(?<message>',
      () => `${unless(others.map((text) => text.slice(0, 40)))}(?<message>`,
    );
    const unlisted = most.filter((one) => !listed.some((text) => covers(one.name, text))).length;
    return { pattern: narrowed, unlisted, isGood: unlisted <= 0.2 * most.length && others.length <= MOST_EXCEPTIONS };
  });
  const [best] = tried.filter(({ isGood }) => isGood).sort((a, b) => a.unlisted - b.unlisted);
  return best && { files: files.length === 1 ? files[0]! : files, pattern: best.pattern };
}
