// Edits of a file's text: planting what a check forbids, and taking out what it demands.
import { groupBy, unique } from '../../base/collections.js';
import { isProse } from '../../files/kind.js';
import { type Kind, limitsIn, occurrences, type Proposal, shown, type Subject } from './edit.js';
import type { Clue } from '../source/guard.js';
import { exitsOf } from '../safety/inert.js';
import { hasHole, piecesOf } from '../source/literal.js';
import { escapeRegex } from '../source/patterns.js';

const MOST_PLANTED = 400;
const MOST_LINES = 4;
const MOST_NUMBERS = 8;
const LARGEST_LIMIT = 1024 * 1024;
const FILLER = 'One more line, to make the file longer.';

/** Mistakes that many gates look for without spelling them out. */
const COMMON: [text: string, what: string, hint: RegExp, files?: RegExp][] = [
  ['[gone](missing.md)', 'a link that leads nowhere', /link/i, /\.(md|mdx|markdown)$/],
  ['[gone](#missing)', 'a link to a heading that is not there', /anchor|heading|fragment/i, /\.(md|mdx|markdown)$/],
  ['[out](../../../../../../gone.md)', 'a link that leaves the repository', /escape|outside/i, /\.(md|mdx|markdown)$/],
  ['<a href="missing.html">gone</a>', 'a link that leads nowhere', /link|href/i, /\.html?$/],
  ['<img src="missing.png">', 'an image that is not there', /image|alt|src/i, /\.html?$/],
  ['A line that ends in a space. ', 'a space at the end of a line', /trailing|whitespace/i],
  ['\tA line with a tab.', 'a tab', /\btab/i],
  ['A line that ends in CRLF.\r', 'a Windows line end', /crlf|carriage|line end/i],
  ['A dash — and a face 🙂', 'characters outside ASCII', /ascii|dash|emoji|unicode/i],
];

const isPlantable = ({ kind, text }: Clue): boolean =>
  (kind === 'pattern' || (kind === 'text' && (text.length > 2 || /[^ -~\n]/.test(text)))) &&
  !hasHole(text) &&
  text !== '\n';

/** Each text that could be forbidden, with its clues. Patterns come first, as few strings are. */
export function plantables(clues: Clue[]): [string, Clue[]][] {
  const all = clues.filter(isPlantable).sort((a, b) => Number(b.kind === 'pattern') - Number(a.kind === 'pattern'));
  return [...groupBy(all, ({ text }) => text.replace(/^\n|\n$/g, ''))].slice(0, MOST_PLANTED);
}

export function* plants(subject: Subject, texts: [string, Clue[]][], all: Clue[]): Generator<Proposal> {
  const { file, text, isData } = subject;
  function* planting(
    planted: string,
    what: string,
    more: Partial<Proposal>,
    first: Kind = 'plant',
  ): Generator<Proposal> {
    const lines = subject.additions(planted);
    for (const [index, append] of lines.slice(0, first === 'plant' ? 2 : 1).entries()) {
      const where = index > 0 ? ', in a place that is never run' : ', in a comment';
      const why = `Adds ${what}${append.trim() === planted.trim() ? '' : where}.`;
      yield { kind: index === 0 ? first : 'plant data', step: { append }, why, subject: planted, planted, ...more };
    }
  }
  if (/\.jsonc?$/.test(file)) {
    if (isData) yield { kind: 'touch', step: { append: '\n' }, why: 'Adds a line.', subject: '', was: text };
    return;
  }
  yield* planting('Edited by hand.', 'a line', { subject: '', was: text }, 'touch');
  for (const [planted, what, hint, files] of COMMON) {
    if (files?.test(file) ?? true) yield* planting(planted, what, { hint });
  }
  for (const [planted, clues] of texts) {
    if (!text.includes(`\n${planted}\n`)) yield* planting(planted, shown(planted), { clues });
  }
  for (const [most, limit] of limitsIn(all, 60, 250)) {
    const more = { subject: 'a long line', clues: limit, limit, hint: /long|length|column|wide/i };
    yield* planting('x'.repeat(most + 1), `a line of more than ${most} characters`, more);
  }
}

/** Takes out each text that the gate names, or that one of its patterns finds. */
export function* removals({ text }: Subject, clues: Clue[]): Generator<Proposal> {
  const foundBy = (clue: Clue): string[] => {
    if (clue.pattern) {
      const found = unique(text.match(clue.pattern) ?? []);
      return found.length <= 3 ? found : [];
    }
    const pieces = clue.kind === 'text' ? piecesOf(clue.text) : [];
    // A check may look for a phrase in a text that it has put in lower case.
    const asWritten = (piece: string) =>
      piece.length < 8 || text.includes(piece) ? piece : (new RegExp(escapeRegex(piece), 'i').exec(text)?.[0] ?? piece);
    return pieces.filter((piece) => pieces.length === 1 || piece.length > 5).map(asWritten);
  };
  const pairs = clues.flatMap((clue) => foundBy(clue).map((find) => ({ find, clue })));
  for (const [find, own] of groupBy(pairs, (one) => one.find)) {
    const times = find.trim().length < 3 || find.length > 200 ? 0 : occurrences(text, find);
    if (times === 0) continue;
    const step = { replace: { find, with: '', ...(times > 1 && { all: true }) } };
    yield {
      kind: 'remove',
      step,
      why: `Removes ${shown(find.trim())}.`,
      subject: find,
      clues: own.map(({ clue }) => clue),
      was: find,
    };
  }
}

/** Changes the value that a pattern of the gate takes out of the file, as `/version: (\S+)/` does. */
export function* captures({ text }: Subject, clues: Clue[]): Generator<Proposal> {
  for (const [pattern, own] of groupBy(clues, (clue) => clue.pattern)) {
    const match = pattern && new RegExp(pattern.source, `${pattern.flags}d`).exec(text);
    const [start, end] = match?.indices?.[1] ?? [];
    if (!match || start === undefined || match[0].length > 200) continue;
    const [head, was, tail] = [
      text.slice(match.index, start),
      match[1]!,
      text.slice(end, match.index + match[0].length),
    ];
    const isNumber = /^\d[\d.]*$/.test(was);
    const regex = escapeRegex(head) + (isNumber ? '\\d[\\d.]*' : escapeRegex(was)) + escapeRegex(tail);
    // A pattern with no fixed word, such as one for any key and value, is about no one value.
    const words = (head + tail).match(/\p{L}{2,}|\p{Lo}/gu) ?? [];
    if (!was || !words.some((word) => pattern.source.includes(word)) || /\n/.test(match[0])) continue;
    const now = !isNumber ? 'wrong' : was.includes('.') ? '99.0.0' : '999';
    const replace = {
      regex,
      with: (head + now + tail).replaceAll('$', '$$$$'),
      ...(occurrences(text, match[0]) > 1 && { all: true }),
    };
    const why = `Gives a wrong value in ${shown(`${head}…${tail}`)}.`;
    yield { kind: 'wrong value', step: { replace }, why, subject: pattern.source, clues: own, was };
  }
}

/** Changes a count or a version. The anchor is the word beside it, so the row outlasts the number. */
export function* numbers(subject: Subject): Generator<Proposal> {
  const { text } = subject;
  const found = Array.from(
    text
      .slice(0, 50_000)
      .matchAll(/(?<=(\w{2,}[^\w\n]{0,4}v?)?)(?<![\d.]|[^\Wv])\d+(\.\d+)*(?![\w.]\w)(?=([ *]{1,3}[a-zA-Z]{2,})?)/g),
  );
  const edits = found.slice(0, 300).flatMap(({ 0: was, 1: before = '', 2: dots, 3: after = '' }): Proposal[] => {
    const [number, now] = dots ? ['\\d+\\.[\\d.]*\\d', '99.0.0'] : ['\\d+', was === '999' ? '998' : '999'];
    const beside = [
      ['', after],
      [before, ''],
      [before, after],
    ].filter(([head, tail]) => head || tail);
    const anchors = found.length === 1 ? [...beside, []] : beside;
    for (const [head = '', tail = ''] of anchors) {
      const regex = escapeRegex(head) + number + escapeRegex(tail);
      const matches = text.match(new RegExp(regex, 'g')) ?? [];
      if (unique(matches).length !== 1) continue;
      const replace = {
        regex,
        with: head.replaceAll('$', '$$$$') + now + tail,
        ...(matches.length > 1 && { all: true }),
      };
      const clues = (`${before} ${after}`.match(/\w{2,}/g) ?? []).flatMap((word) => subject.cluesFor(word));
      const why = `Gives a wrong ${dots ? 'version' : 'number'}${head || tail ? ` in ${shown(`${head}N${tail}`)}` : ''}.`;
      return [{ kind: 'number', step: { replace }, why, subject: regex, clues, was }];
    }
    return [];
  });
  const distinct = [...groupBy(edits, (one) => one.subject).values()].map(([first]) => first!);
  yield* distinct.sort((a, b) => Number(b.clues!.length > 0) - Number(a.clues!.length > 0)).slice(0, MOST_NUMBERS);
}

/** Drops, repeats or swaps whole lines. `isName` tells the names of the project's files and folders. */
export function* lineEdits({ file, text }: Subject, isName: (word: string) => boolean): Generator<Proposal> {
  const lines = text.split('\n', 2000).filter((line) => /\w/.test(line) && line.length <= 300);
  // One line stands for those that mention a file of the same folder.
  const mentions = lines.flatMap((line) => (line.match(/[\w.@/-]*\w/g) ?? []).filter(isName).slice(0, 1));
  for (const [folder, [name = '']] of [...groupBy(mentions, (one) => /^.*\/|\.\w+$|$/.exec(one)![0])].slice(
    0,
    2 * MOST_LINES,
  )) {
    const all = lines.filter((line) => line.includes(name)).length > 1;
    const replace = { regex: `^.*${escapeRegex(name)}.*\\n`, with: '', ...(all && { all }) };
    yield {
      kind: 'drop mention',
      step: { replace },
      why: `Drops the line that mentions ${name}.`,
      subject: folder,
      was: name,
    };
  }
  // One line stands for those that start alike: a heading, an item of a list, a row of a table.
  const single = lines.filter((line) => line.length <= 160 && occurrences(text, `${line}\n`) === 1);
  const alike = [...groupBy(single, (line) => /^\s*(\W+|\d|)/.exec(line)![0].slice(0, 4))].slice(0, MOST_LINES);
  for (const [start, own] of alike) {
    const line = `${own[Math.min(own.length - 1, start.includes('|') ? 2 : 0)]!}\n`;
    const edit = (kind: Kind, find: string, by: string, why: string): Proposal => ({
      ...{ kind, step: { replace: { find, with: by } }, why, subject: start, was: line },
    });
    yield edit('drop line', line, '', 'Drops a line.');
    yield edit('repeat line', line, line + line, 'Repeats a line.');
    const next = own.find((one) => text.includes(`${line}${one}\n`));
    if (next) yield edit('swap lines', `${line}${next}\n`, `${next}\n${line}`, 'Swaps two lines.');
  }
  if (isProse(file) || file.endsWith('.txt')) {
    yield {
      kind: 'first line',
      step: { prepend: 'A new first line.\n' },
      why: 'Puts a line before the first.',
      subject: '',
    };
  }
}

export function* wholeFile({ file, text, isData }: Subject): Generator<Proposal> {
  const edit = (kind: Kind, step: Proposal['step'], why: string): Proposal => ({
    kind,
    step,
    why,
    subject: '',
    was: text,
  });
  for (const { code, head, line } of isData ? [] : exitsOf(file, text)) {
    const step = head ? { replace: { find: head, with: head + line } } : { prepend: line };
    yield edit(code ? 'exit 1' : 'exit 0', step, `Makes the script ${code ? 'fail' : 'pass'} at once.`);
  }
  yield edit('chmod', { chmod: '644' }, 'Takes away the right to run the file.');
  if (!isData) return;
  yield edit('empty', { write: '' }, 'Empties the file.');
  yield edit('last line', { append: 'No line end' }, 'Ends the file with no line end.');
  if (/\.(jsonc?|ya?ml|toml|xml|svg)$/.test(file)) {
    yield edit('syntax', { append: '{ <\n' }, "Breaks the file's syntax.");
  }
}

/** Takes a file just past each limit of lines or bytes. The step measures the file, so it holds as the file changes. */
export function* growth({ file, text, additions }: Subject, clues: Clue[]): Generator<Proposal> {
  const [line] = /\r|[^\n]$/.test(text) ? [] : /\.jsonc?$/.test(file) ? ['\n'] : additions(FILLER);
  if (line === undefined || /["'\\]|\n./.test(line)) return;
  const print = `print "${line.trimEnd()}"`;
  const edit = (kind: Kind, limit: Clue[], program: string, times: number, why: string): Proposal => ({
    ...{ kind, step: { filter: `awk '${program}'` }, why, subject: '', clues: limit, limit },
    ...{ planted: line === '\n' ? undefined : FILLER, padding: () => line.repeat(Math.max(0, Math.ceil(times))) },
  });
  for (const [most, limit] of limitsIn(clues, 20, 20_000)) {
    const program = `1; END { while (NR++ <= ${most}) ${print} }`;
    yield edit('grow', limit, program, most + 1 - occurrences(text, '\n'), `Makes the file longer than ${most} lines.`);
  }
  for (const [most, limit] of limitsIn(clues, 500, LARGEST_LIMIT)) {
    const program = `{ n += length + 1; print } END { for (; n <= ${most}; n += ${line.length}) ${print} }`;
    const times = (most + 1 - text.length) / line.length;
    yield edit('grow in bytes', limit, program, times, `Makes the file larger than ${most} bytes.`);
  }
}
