import { REPORT_MARK } from '../../base/report-file.js';
import { count, shorten } from '../../base/words.js';
import { folderLines } from '../folders.js';
import { legendOf, rollUp, tableOfMap } from '../map.js';
import { type Block, type Entry, findingSections, nameOfPage, type Page, SIGNS } from '../page.js';
import { capitalised, oneLine, visible } from '../text.js';

const MOST_ENTRIES = 50;
const MOST_OPEN = 3;
const MOST_ROWS = 500;
const LONGEST_BLOCK = 4000;
/** GitHub drops a step summary of more than 1 MiB, and a comment of more than 65,536 characters. */
const [MOST_BYTES, MOST_IN_COMMENT] = [900_000, 60_000];

/** As character references, which no Markdown dialect reads as syntax, a link or a mention. */
const inline = (text: string): string =>
  oneLine(shorten(text, 500)).replace(
    /[\\`*_[\]<>&|~$@#!]|:(?=\/\/|:|\w+:)|(?<=www)\./g,
    (character) => `&#${character.charCodeAt(0)};`,
  );

function fenced(text: string | null | undefined, language: string): string {
  if (!text) return '';
  const content = visible(shorten(text, LONGEST_BLOCK)).trimEnd();
  const fence = '`'.repeat(Math.max(2, ...(content.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${content}\n${fence}`;
}

const blocks = (...parts: string[]): string => parts.filter(Boolean).join('\n\n');

const andMore = (all: number, shown: number, noun: string): string =>
  all > shown ? `And ${count(all - shown, `more ${noun}`)}.` : '';

function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const line = (cells: string[]) => `| ${cells.map(inline).join(' | ')} |`;
  const lines = [line(head), `|${' --- |'.repeat(head.length)}`, ...rows.slice(0, MOST_ROWS).map(line)];
  return blocks(lines.join('\n'), andMore(rows.length, MOST_ROWS, 'row'));
}

const signed = ({ tone, kind }: Entry): string => `${SIGNS[tone]} ${kind}`;

function entryOf(entry: Entry, open = false): string {
  const { title, remark, reason, body } = entry;
  const heading = `<b>${inline(signed(entry))}</b> ${inline(title)}${remark ? ` · ${inline(remark)}` : ''}`;
  const summary = `<summary>${heading}${reason ? `<br>${inline(reason)}` : ''}</summary>`;
  const shown = body.filter((block) => block.type !== 'entry' || !block.entry.folded);
  return blocks(
    `<details${open && !entry.folded ? ' open' : ''}>${summary}`,
    ...shown.map((block) => blockOf(block)),
    '</details>',
  );
}

/** A line must start with words of our own, as the start of a line has more syntax than `inline` hides. */
function blockOf(block: Block, open = false): string {
  const label = 'label' in block && block.label ? `${inline(capitalised(block.label))}:` : '';
  switch (block.type) {
    case 'text':
      return `${label} ${inline(block.text)}`.trimStart();
    case 'command':
    case 'output':
    case 'diff':
      return blocks(label, fenced(block.text, { command: 'sh', output: 'text', diff: 'diff' }[block.type]));
    case 'files':
      return table(
        ['Where', 'Files'],
        folderLines(block.files, 12).map(({ name, holds }) => [name, holds || '1 file']),
      );
    case 'entry':
      return entryOf(block.entry, open);
    case 'list':
      return table(
        block.head,
        block.entries.map((entry) => [signed(entry), entry.title, entry.remark ?? '']),
      );
    case 'table':
      return table(
        block.head,
        block.rows.map((cells) => cells.map(({ text }) => text)),
      );
    case 'map': {
      const map = blockOf({ type: 'table', ...tableOfMap(block.probes, rollUp(block.files, 40)) });
      return (
        map &&
        blocks(
          map,
          `Signs: ${legendOf(block)
            .map(({ text }) => text)
            .join(' · ')}`,
        )
      );
    }
    default:
      return '';
  }
}

function section(title: string, all: Block[]): string[] {
  const parts = all
    .slice(0, MOST_ENTRIES)
    .map((block) => blockOf(block, title === 'Findings' && all.length <= MOST_OPEN));
  return parts.some(Boolean) ? [`### ${title}`, ...parts, andMore(all.length, MOST_ENTRIES, 'item')] : [];
}

export function toMarkdown(page: Page): string {
  const { headline, totals, aside, error, facts, notes, sections, origin, versions } = page;
  const parts = [
    ...facts.slice(0, MOST_ENTRIES).map((fact) => blockOf(fact)),
    ...findingSections(page).flatMap(({ title, blocks: own }) => section(title, own)),
    fenced(error, 'text'),
    ...sections.flatMap(({ title, blocks: own }) => section(title, own)),
    ...section(
      'Notes',
      notes.map((text) => ({ type: 'text', label: 'note', text })),
    ),
  ];
  let room = page.command === 'compare' ? MOST_IN_COMMENT : MOST_BYTES;
  const fitting = parts.filter((part) => (room -= Buffer.byteLength(part)) >= 0);
  return `${blocks(
    REPORT_MARK,
    `## ${nameOfPage(page)}: ${headline}`,
    page.isEmpty ? '' : `${inline(capitalised(totals))}${aside && ` (${aside})`}.`,
    ...fitting,
    fitting.length < parts.length ? 'The rest is left out, to keep within the size that GitHub shows.' : '',
    `With ${inline(versions)}.${origin && ` Run in ${inline(origin)}`}`,
  )}\n`;
}
