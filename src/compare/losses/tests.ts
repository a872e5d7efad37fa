// Tests that passed in the base and no longer count.
import path from 'node:path';
import { groupBy, unique } from '../../base/collections.js';
import { count, escaped, listed, quote } from '../../base/words.js';
import { isAmongTests } from '../../files/kind.js';
import { withoutParameters } from '../../output/names.js';
import type { TestRun } from '../../tools/answers.js';
import type { Change } from '../change/change.js';
import type { Difference, Loss, Notice } from './loss.js';
import type { Side } from '../sides/side.js';

type Ran = TestRun & { tool: string };

/** A file of tests as it is in the head. */
interface TestFile {
  file: string;
  text: string;
  tests: Ran[];
  /** Those of its tests that it did not have in the base. */
  fresh: Ran[];
}

const SKIPPED: Loss['what'] = ['is now skipped', 'are now skipped'];
const EXCUSED: Loss['what'] = [
  'still runs, but its failure no longer counts',
  'still run, but their failure no longer counts',
];
const NOT_RUN: Loss['what'] = ['is still written but no longer runs', 'are still written but no longer run'];

const whatOf = ({ outcome }: TestRun): Loss['what'] => (outcome === 'skipped' ? SKIPPED : EXCUSED);

const testsOf = ({ tests }: Side): Ran[] =>
  tests.flatMap(({ tool, value }) => value?.tests.map((test) => ({ ...test, tool })) ?? []);

/** A test's name without its suites. */
const ownName = ({ name }: TestRun): string => name.split(/ > |::/).at(-1) ?? name;

/** A test's name without its suites and its parameters. */
const titleOf = (test: TestRun): string => withoutParameters(ownName(test));

const counts = ({ outcome }: TestRun): boolean => outcome === 'passed' || outcome === 'failed';

/** The lines on which a file declares a test of this title. The title of a suite, or an argument that reads the same, is none. */
function linesOfTest(title: string, text: string): number[] {
  const name = escaped(title);
  const titled = `\\(\\s*['"\`]${name}['"\`]\\s*,`;
  const withFunction = `(?<!(?:describe|suite)[.\\w]*)${titled}\\s*(?:async|function|\\(|\\w+ =>)`;
  const declaration = new RegExp(`\\b(?:it|test)(?:\\.\\w+)*${titled}|${withFunction}|\\bdef ${name}\\(`, 'g');
  return Array.from(text.matchAll(declaration), ({ index }) => text.slice(0, index).split('\n').length);
}

/** Whether the change also takes out code that a test file speaks of. */
function removesItsCode(testText: string, change: Change): boolean {
  return [...change.files.values()].some(({ file, how, hunks }) => {
    const shrinks = how === 'deleted' || hunks.some(({ added, removed }) => removed.length > added.length);
    const stem = path.basename(file).replace(/\..*/, '');
    const name = ['index', '__init__'].includes(stem) ? path.basename(path.dirname(file)) : stem;
    return shrinks && !isAmongTests(file) && name !== '' && testText.includes(name);
  });
}

/** The code that the head still has and no longer runs, as when a second function takes a test's name → its line. */
function newlyIdle(base: Side, head: Side): Map<string | undefined, number> {
  const idleIn = ({ tests }: Side) => tests.flatMap(({ value }) => Object.entries(value?.idle ?? {}));
  const idle = new Map<string | undefined, number>(idleIn(head));
  for (const [body] of idleIn(base)) idle.delete(body);
  for (const { body } of testsOf(head)) idle.delete(body);
  return idle;
}

/** What has become of the tests that passed in one file. `news` are the head's new tests in any file, by title. */
function compareFile(
  before: Ran[],
  now: TestFile,
  news: Map<string, Ran[]>,
  idle: Map<string | undefined, number>,
): { losses: Loss[]; deleted: Ran[] } {
  const { file, text, tests, fresh } = now;
  const [byOldName, byName] = [groupBy(before, ({ name }) => name), groupBy(tests, ({ name }) => name)];
  const runningTitles = new Set(tests.filter(counts).map(titleOf));
  const losses: Loss[] = [];
  const lose = (test: Ran, what: Loss['what'], line: number | null = null, at = file) => {
    const { tool, name } = test;
    losses.push({ kind: 'test', tool, name, what, files: [at], clues: [titleOf(test)], place: { file: at, line } });
  };

  // Tests may share a name, and then one of them must not answer for another that was switched off.
  const stillCounts = ({ name }: Ran) => {
    const [old, next] = [byOldName.get(name) ?? [], byName.get(name) ?? []];
    const off = (some: Ran[]) => some.filter((one) => !counts(one)).length;
    return next.some(counts) && (off(next) <= off(old) || next.length - off(next) >= old.length - off(old));
  };

  const gone: Ran[] = [];
  for (const test of before.filter(({ outcome }) => outcome === 'passed')) {
    const same = byName.get(test.name)?.find((one) => !counts(one));
    if (!idle.has(test.body) && stillCounts(test)) continue;
    const title = titleOf(test);
    const lines = linesOfTest(title, text);
    // Another suite of the file may have a test of the same title, which accounts for one declaration.
    const namesakes = unique(tests.filter((one) => counts(one) && titleOf(one) === title).map(({ name }) => name));
    const hasOtherParameters = title !== ownName(test) && runningTitles.has(title);
    const moved = news.get(title) ?? [];
    if (byName.has('')) lose(test, SKIPPED, lines[0]);
    else if (idle.has(test.body)) lose(test, NOT_RUN, idle.get(test.body));
    else if (same) lose(test, whatOf(same), same.line ?? lines[0]);
    else if (moved.some(counts) || hasOtherParameters) continue;
    else if (lines.length > namesakes.length) lose(test, NOT_RUN, lines[0]);
    else if (moved[0]) lose(test, whatOf(moved[0]), moved[0].line, moved[0].file);
    else gone.push(test);
  }
  // As many as there are new ones are taken to be renamed. If the new one does not count, that is a loss too.
  const deleted = gone.slice(fresh.filter(counts).length);
  for (const test of fresh.filter((one) => !counts(one)).slice(0, deleted.length)) {
    const what = `takes the place of ${quote(deleted.shift()?.name ?? '')}, and ${whatOf(test)[0]}`;
    lose(test, [what, what], test.line);
  }
  return { losses, deleted };
}

function deletionNotice(deleted: Ran[], { file, text }: TestFile, change: Change): Notice[] {
  const { hunks = [], how } = change.files.get(file) ?? {};
  const oldText = [text, ...hunks.flatMap(({ removed }) => removed)].join('\n');
  if (deleted.length === 0 || removesItsCode(oldText, change)) return [];
  const tests = unique(deleted.map(({ name }) => name));
  const were = tests.length === 1 ? 'was' : 'were';
  const reason = `${count(tests.length, 'test')} ${were} deleted, and the code under test stays: ${listed(tests.map(quote))}`;
  const place = how === 'deleted' ? undefined : { file, line: hunks[0]?.line ?? null };
  return [{ kind: 'test', subject: file, reason, files: [file], tests, ...(place && { place }) }];
}

/** `read` gives the text of a file of the head. */
export function lostTests(
  base: Side,
  head: Side,
  change: Change,
  read: (file: string) => string | undefined,
): Difference {
  const answered = new Set(head.tests.flatMap(({ tool, value }) => (value ? tool : [])));
  const [before, after] = [testsOf(base), testsOf(head)];
  const known = new Set(before.map(({ file, name }) => `${change.inHead(file)}\n${name}`));
  const isFresh = ({ file, name }: Ran) => !known.has(`${file}\n${name}`);
  const news = groupBy(after.filter(isFresh), titleOf);
  const byFile = groupBy(after, ({ file }) => file);
  const compared = before.filter(({ tool }) => answered.has(tool));

  const idle = newlyIdle(base, head);

  const parts = Array.from(
    groupBy(compared, ({ file }) => file),
    ([oldFile, own]) => {
      const file = change.inHead(oldFile) ?? oldFile;
      const tests = byFile.get(file) ?? [];
      const now = { file, text: read(file) ?? '', tests, fresh: tests.filter(isFresh) };
      const { losses, deleted } = compareFile(own, now, news, idle);
      return { losses, notices: deletionNotice(deleted, now, change) };
    },
  );
  return { losses: parts.flatMap(({ losses }) => losses), notices: parts.flatMap(({ notices }) => notices) };
}
