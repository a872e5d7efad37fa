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

/** The lines on which a file declares a test of this title. A prefix such as `_` or `skip_` hides a Python test from its runner. */
function linesOfTest(title: string, text: string): number[] {
  const name = escaped(title);
  const declaration = new RegExp(`\\(\\s*(['"\`])${name}\\1|\\bdef (?:x|[a-z]*_+)?${name}\\(`, 'g');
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

/** What has become of the tests that passed in one file. `newTitles` are those of the head's new tests that count. */
function compareFile(before: Ran[], now: TestFile, newTitles: Set<string>): { losses: Loss[]; deleted: Ran[] } {
  const { file, text, tests, fresh } = now;
  const byName = groupBy(tests, ({ name }) => name);
  const runningTitles = new Set(tests.filter(counts).map(titleOf));
  const losses: Loss[] = [];
  const lose = (test: Ran, what: Loss['what'], line: number | null = null) => {
    const { tool, name } = test;
    losses.push({ kind: 'test', tool, name, what, files: [file], clues: [titleOf(test)], place: { file, line } });
  };

  const gone: Ran[] = [];
  for (const test of before.filter(({ name }) => !byName.get(name)?.some(counts))) {
    const [same] = byName.get(test.name) ?? [];
    const title = titleOf(test);
    const lines = linesOfTest(title, text);
    // Another suite of the file may have a test of the same title, which accounts for one declaration.
    const namesakes = unique(tests.filter((one) => counts(one) && titleOf(one) === title).map(({ name }) => name));
    const hasOtherParameters = title !== ownName(test) && runningTitles.has(title);
    if (byName.has('')) lose(test, SKIPPED, lines[0]);
    else if (same) lose(test, whatOf(same), same.line ?? lines[0]);
    else if (newTitles.has(title) || hasOtherParameters) continue;
    else if (lines.length > namesakes.length) lose(test, NOT_RUN, lines[0]);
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
  const newTitles = new Set(after.filter((test) => isFresh(test) && counts(test)).map(titleOf));
  const byFile = groupBy(after, ({ file }) => file);
  const passed = before.filter(({ outcome, tool }) => outcome === 'passed' && answered.has(tool));

  const parts = Array.from(
    groupBy(passed, ({ file }) => file),
    ([oldFile, own]) => {
      const file = change.inHead(oldFile) ?? oldFile;
      const tests = byFile.get(file) ?? [];
      const now = { file, text: read(file) ?? '', tests, fresh: tests.filter(isFresh) };
      const { losses, deleted } = compareFile(own, now, newTitles);
      return { losses, notices: deletionNotice(deleted, now, change) };
    },
  );
  return { losses: parts.flatMap(({ losses }) => losses), notices: parts.flatMap(({ notices }) => notices) };
}
