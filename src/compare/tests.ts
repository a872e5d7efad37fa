// Tests that passed in the base and no longer count.
import path from 'node:path';
import { groupBy, unique } from '../base/collections.js';
import { count, escaped, listed, quote } from '../base/words.js';
import { isAmongTests } from '../files/kind.js';
import { withoutParameters } from '../output/names.js';
import type { TestRun } from '../tools/answers.js';
import type { Change } from './change.js';
import type { Difference, Loss, Notice } from './loss.js';
import type { Side } from './side.js';

type Ran = TestRun & { tool: string };

const testsOf = ({ tests }: Side): Ran[] =>
  tests.flatMap(({ tool, value }) => value?.tests.map((test) => ({ ...test, tool })) ?? []);

/** A test's own title, without its suites and its parameters. */
const titleOf = ({ name }: TestRun): string => withoutParameters(name.split(/ > |::/).at(-1) ?? name);

const counts = ({ outcome }: TestRun): boolean => outcome === 'passed' || outcome === 'failed';

/** The line on which a file still declares a test of this title. */
function lineOfTest(title: string, text: string): number | undefined {
  const declaration = new RegExp(`\\(\\s*(['"\`])${escaped(title)}\\1|\\bdef ${escaped(title)}\\(`);
  const at = text.search(declaration);
  return at === -1 ? undefined : text.slice(0, at).split('\n').length;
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

/** `read` gives the text of a file of the head. */
export function lostTests(
  base: Side,
  head: Side,
  change: Change,
  read: (file: string) => string | undefined,
): Difference {
  const answered = new Set(head.tests.flatMap(({ tool, value }) => (value ? tool : [])));
  const [before, after] = [testsOf(base), testsOf(head)];
  const byFile = groupBy(after, ({ file }) => file);
  const keyOf = (file: string | undefined, test: TestRun) => `${file}\n${test.name}`;
  const known = new Set(before.map((test) => keyOf(change.inHead(test.file), test)));
  const fresh = after.filter((test) => !known.has(keyOf(test.file, test)));
  const movedHere = new Set(fresh.filter(counts).map(titleOf));
  const losses: Loss[] = [];
  const notices: Notice[] = [];

  for (const [oldFile, all] of groupBy(
    before.filter((test) => test.outcome === 'passed' && answered.has(test.tool)),
    ({ file }) => file,
  )) {
    const file = change.inHead(oldFile);
    const now = (file !== undefined && byFile.get(file)) || [];
    const text = (file !== undefined && read(file)) || '';
    const byName = groupBy(now, ({ name }) => name);
    const ownFresh = fresh.filter((test) => test.file === file);
    const lose = (test: Ran, what: string, line?: number) =>
      losses.push({
        kind: 'test',
        tool: test.tool,
        name: test.name,
        what,
        files: [file ?? oldFile],
        clues: [titleOf(test)],
        place: { file: file ?? oldFile, line: line ?? null },
      });
    const whatOf = ({ outcome }: TestRun) =>
      outcome === 'skipped' ? 'is now skipped' : 'still runs, but its failure no longer counts';

    const gone: Ran[] = [];
    for (const test of all) {
      const same = byName.get(test.name) ?? [];
      const [first] = same;
      const title = titleOf(test);
      const line = lineOfTest(title, text);
      if (same.some(counts)) continue;
      if (byName.has('')) lose(test, 'is now skipped', line);
      else if (first) lose(test, whatOf(first), first.line ?? line);
      // It has moved, or only its suite or its parameters have changed.
      else if (
        movedHere.has(title) ||
        (title !== test.name.split(/ > |::/).at(-1) && now.some((one) => counts(one) && titleOf(one) === title))
      )
        continue;
      else if (line !== undefined) lose(test, 'is still there, and no longer runs', line);
      else gone.push(test);
    }
    // As many as there are new ones are taken to be renamed. If the new one does not count, that is a loss too.
    const deleted = gone.slice(ownFresh.filter(counts).length);
    for (const test of ownFresh.filter((one) => !counts(one)).slice(0, deleted.length)) {
      lose(test, `takes the place of ${quote(deleted.shift()?.name ?? '')}, and ${whatOf(test)}`, test.line);
    }
    const oldText = `${text}\n${
      change.files
        .get(file ?? oldFile)
        ?.hunks.flatMap(({ removed }) => removed)
        .join('\n') ?? ''
    }`;
    if (deleted.length === 0 || removesItsCode(oldText, change)) continue;
    const tests = unique(deleted.map(({ name }) => name));
    const reason = `${count(tests.length, 'test')} ${tests.length === 1 ? 'was' : 'were'} deleted, and the code under test stays: ${listed(tests.map(quote))}`;
    notices.push({
      kind: 'test',
      subject: oldFile,
      reason,
      files: [file ?? oldFile],
      tests,
      ...(file && { place: { file, line: change.files.get(file)?.hunks[0]?.line ?? null } }),
    });
  }
  return { losses, notices };
}
