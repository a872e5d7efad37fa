import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import fc from 'fast-check';
import { run } from 'gate-mutate';
import { toBytes, toText } from '../../dist/lib/base/bytes.js';
import { editAt } from '../../dist/lib/mutate/pointer.js';
import { replaceIn } from '../../dist/lib/mutate/replace.js';
import { shareOf } from '../../dist/lib/select/select.js';
import { smallestEdit } from '../../dist/lib/setup/add/smallest-edit.js';
import { parse, stringify } from 'yaml';
import { Sandbox } from '../support/sandbox.js';

const check = (property, numRuns) => fc.assert(property, { seed: 20261225, numRuns, endOnFailure: true });
const bytes = fc.uint8Array({ maxLength: 60 }).map(Buffer.from);

/** Runs a table through the library, in a sandbox that lasts for one case. */
async function inSandbox(files, work) {
  const box = new Sandbox(files);
  try {
    await box.inProcess(() => work(box, (options) => run({ root: box.dir, ...options })));
  } finally {
    box.remove();
  }
}

test('any bytes survive the trip through text', () => {
  check(
    fc.property(bytes, fc.string({ unit: 'binary' }), (raw, text) => {
      const mixed = Buffer.concat([raw, Buffer.from(text), raw]);
      assert.deepEqual(toBytes(toText(mixed)), mixed);
      assert.equal(toText(Buffer.from(text)), text);
    }),
    1000,
  );
});

const step = fc
  .oneof(
    fc.record({ append: fc.string({ minLength: 1, unit: 'grapheme' }) }),
    fc.record({ write: fc.string() }),
    fc.record({ chmod: fc.constantFrom('400', '755') }),
    fc.record({ create: fc.string() }),
    fc.record({ rename: fc.constantFrom('moved', 'deep/er/moved') }),
    fc.constant({ delete: true }),
  )
  .map((one) => ({ ...one }));

for (const inPlace of [false, true]) {
  test(`any edits restore to the same bytes, modes and index ${inPlace ? 'in place' : 'in a copy'}`, async () => {
    const files = ['one', 'dir/two', 'link'];
    const steps = fc
      .tuple(...files.map(() => step))
      .map((all) =>
        all.map((one, index) =>
          one.create === undefined
            ? { ...one, ...(one.rename && { rename: one.rename + index }), file: files[index] }
            : { ...one, file: `new/${index}/file` },
        ),
      );
    let applied = 0;
    await check(
      fc.asyncProperty(
        bytes,
        bytes,
        fc.array(steps, { minLength: 2, maxLength: 2 }),
        fc.constantFrom('index', 'none'),
        (one, two, mutations, git) => {
          // The gate records the tree, so that the closing baseline shows what a restore left in a copy.
          const gate =
            '(find . -name .git -prune -o -exec ls -ld {} + | cut -c1-10; find . -name .git -prune -o -type f -exec cksum {} + | sort; git ls-files -s) | sort | cksum >>"$OUTSIDE/seen"';
          const rows = mutations.map((mutation, index) => ({ id: `r${index}`, expect: 'green', mutation, git }));
          return inSandbox(
            { one: 'committed', 'dir/two': two, three: '3', table: { gate: { run: gate }, rows } },
            async (box, prove) => {
              box.write({ one });
              fs.symlinkSync('three', box.at('link'));
              const before = box.state();
              const report = await prove({ inPlace, jobs: 1 });
              const seen = box.read('../outside/seen').trim().split('\n');
              applied += report.results.filter(({ verdict }) => verdict === 'quiet').length;
              assert.deepEqual([report.error, box.state()], [null, before]);
              if (report.results.every(({ verdict }) => verdict === 'quiet')) assert.equal(seen.at(-1), seen[0]);
            },
          );
        },
      ),
      inPlace ? 6 : 12,
    );
    assert.ok(applied >= 8, `only ${applied} mutations were applied`);
  });
}

test('shards cover every row exactly once, and differ by no more than the heaviest row', () => {
  check(
    fc.property(fc.array(fc.integer({ min: 1, max: 50 })), fc.integer({ min: 1, max: 12 }), (weights, of) => {
      const rows = [...weights.keys()];
      const shares = Array.from({ length: of }, (_, index) => shareOf(rows, weights, { index: index + 1, of }));
      const loads = shares.map((share) => share.reduce((sum, item) => sum + weights[item], 0));
      assert.deepEqual(
        shares.flat().sort((a, b) => a - b),
        rows,
      );
      assert.ok(Math.max(...loads) - Math.min(...loads) <= Math.max(0, ...weights));
    }),
    300,
  );
});

test('the steps that add derives from an edit make that very edit', () => {
  const text = fc
    .array(fc.constantFrom('a', 'b ', 'a b', '\n', '\n', '}', 'é', '😀'), { maxLength: 25 })
    .map((parts) => `${parts.join('')}\n`);
  const apply = (content, { append, prepend, write, replace }) =>
    write ?? (replace ? replaceIn(content, replace, 'f') : (prepend ?? '') + content + (append ?? ''));
  check(
    fc.property(text, text, (before, after) => assert.equal(smallestEdit(before, after).reduce(apply, before), after)),
    1000,
  );
});

test('set and unset change one value of any JSON or YAML document', async () => {
  const key = fc.constantFrom('a', 'b', 'c d', '1');
  const leaf = fc.constantFrom(1, null, true, 'x', 'two\nlines\n', '# no comment');
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie('node'), { maxLength: 3 }),
      fc.dictionary(key, tie('node'), { noNullPrototype: true }),
    ),
  }));
  const styles = [
    ['f.json', (data) => JSON.stringify(data)],
    ['f.json', (data) => JSON.stringify(data, null, 2)],
    ['f.yaml', stringify],
    ['f.yaml', (data) => stringify(data, { indentSeq: false })],
  ];
  await check(
    fc.asyncProperty(
      node,
      fc.infiniteStream(fc.nat()),
      fc.option(node, { nil: undefined }),
      fc.constantFrom(...styles),
      async (inner, choices, value, [file, print]) => {
        const data = { top: structuredClone(inner), end: 0 };
        const text = print(data);
        let [parent, last, pointer] = [data, 'top', '/top'];
        for (
          let keys;
          (keys = Object.keys(parent[last] instanceof Object ? parent[last] : {})).length > 0 &&
          choices.next().value % 4;
          pointer += `/${last}`
        ) {
          [parent, last] = [parent[last], keys[choices.next().value % keys.length]];
        }
        fc.pre(JSON.stringify(parent[last]) !== JSON.stringify(value));
        if (value !== undefined) parent[last] = value;
        else if (Array.isArray(parent)) parent.splice(last, 1);
        else delete parent[last];
        assert.deepEqual(parse(await editAt(text, file, pointer, value)), data);
      },
    ),
    600,
  );
});
