import type { Finding } from '../../results/finding.js';
import { folderLines } from '../folders.js';
import { legendOf, rollUp, tableOfMap } from '../map.js';
import { type Block, type Cell, type Entry, type FindingEntry, type Page, SIGNS, type Table } from '../page.js';
import type { Screen } from '../screen.js';
import { abridged, oneLine, visible } from '../text.js';

const WIDTH = 100;
const NARROWEST_NAMES = 24;
const KIND_WIDTH = 'false-alarm'.length;
const MOST_IN_FULL = 30;
const MOST_LINES = 24;

/** The same for a finding that was announced early, and for that finding in the report. */
const keyOf = ({ kind, probe, files, subject }: Finding): string =>
  JSON.stringify([kind, probe, files, files.length === 0 && subject]);

const widthsOf = ({ head, rows }: Table): number[] =>
  head.map((name, at) =>
    rows.reduce((most, cells) => Math.max(most, oneLine(cells[at]?.text ?? '').length), oneLine(name).length),
  );

/** How much of the screen's width the other columns leave for the names of the rows. */
const roomIn = (table: Table): number =>
  widthsOf(table)
    .slice(1)
    .reduce((room, width) => room - width - 2, WIDTH);

/** Writes a page for people to read. It remembers what was said while the command ran, and does not repeat that. */
export class Terminal {
  private readonly saidNotes = new Set<string>();
  private readonly saidFindings = new Set<string>();

  constructor(
    private readonly screen: Screen,
    private readonly verbose = false,
  ) {}

  note(text: string): void {
    this.saidNotes.add(text);
    this.screen.write(this.screen.paint.dim(visible(text)));
  }

  /** A heading on one line, with the blocks that go below it. */
  line(entry: Entry, blocks: Block[] = []): void {
    this.screen.write(this.heading(entry, KIND_WIDTH), ...blocks.flatMap((block) => this.block(block, '  ')));
  }

  finding(entry: FindingEntry): void {
    if (entry.folded && !this.verbose) return;
    this.saidFindings.add(keyOf(entry.finding));
    this.paragraph(this.entry(entry, ''));
  }

  page(page: Page): void {
    const { screen } = this;
    this.findings('Findings', page.findings);
    this.findings('Notices', page.notices);
    this.findings(
      'Accepted',
      page.accepted.map((entry) => ({ ...entry, remark: entry.finding.why, folded: true })),
    );
    const blocks = page.sections.flatMap(({ blocks: own, wasLive }) => (wasLive ? [] : own));
    for (const block of blocks) this.paragraph(this.block(block, ''));
    const notes = page.notes.filter((note) => !this.saidNotes.has(note)).map((note) => screen.paint.dim(visible(note)));
    if (page.isEmpty) return this.paragraph(notes);
    // The commands of the gates are for a reader who did not start the run.
    const facts = page.facts
      .filter(({ type }) => type === 'text' || this.verbose)
      .flatMap((fact) => this.block(fact, ''));
    const headline = screen.paint.bold(screen.tint(page.tone, page.headline));
    const aside = page.aside && screen.paint.dim(` (${page.aside})`);
    this.paragraph([
      ...notes,
      ...facts.map((line) => screen.paint.dim(line)),
      `${headline}: ${oneLine(page.totals)}${aside}`,
    ]);
  }

  private paragraph(lines: string[]): void {
    if (lines.length > 0) this.screen.write('', lines.join('\n'));
  }

  /** Each in full, and then a line for each if there are many, or if some were folded or printed earlier. */
  private findings(title: string, entries: FindingEntry[]): void {
    const fresh = entries.filter(({ finding }) => !this.saidFindings.has(keyOf(finding)));
    const inFull = this.verbose ? fresh : fresh.filter(({ folded }) => !folded).slice(0, MOST_IN_FULL);
    if (title !== 'Findings' && inFull.length > 0) {
      this.paragraph([this.screen.paint.bold(`${title}, which do not fail`)]);
    }
    for (const entry of inFull) this.paragraph(this.entry(entry, ''));
    if (entries.length > 3 || inFull.length < entries.length) {
      this.paragraph([this.screen.paint.bold(title), ...entries.map((entry) => this.heading(entry, KIND_WIDTH))]);
    }
    const inner = inFull.flatMap(({ body }) => body).filter((block) => block.type === 'entry' && block.entry.folded);
    if (!this.verbose && title !== 'Accepted' && (inner.length > 0 || inFull.length < fresh.length)) {
      this.screen.write(this.screen.paint.dim('--verbose shows the rest in full.'));
    }
  }

  private heading({ tone, kind, title, remark = '' }: Entry, width = 0): string {
    const { screen } = this;
    const head = `${screen.tint(tone, `${SIGNS[tone]} ${oneLine(kind).padEnd(width)}`)}${width ? ' ' : '  '}${oneLine(title)}`;
    return `${width ? head : screen.paint.bold(head)}  ${screen.paint.dim(oneLine(remark))}`.trimEnd();
  }

  private entry(entry: Entry, indent: string): string[] {
    const inner = `${indent}  `;
    const reason = entry.reason ? [inner + this.screen.prose(entry.reason, inner.length)] : [];
    return [indent + this.heading(entry), ...reason, ...entry.body.flatMap((block) => this.block(block, inner))];
  }

  private block(block: Block, indent: string): string[] {
    const { screen, verbose } = this;
    const name = 'label' in block && block.label ? `${oneLine(block.label)}: ` : '';
    const label = indent + (name && screen.paint.dim(name));
    switch (block.type) {
      case 'text':
        // A hint that ends in a command stays whole, so that it can be copied.
        return [
          label +
            (block.text.includes('npx ') ? oneLine(block.text) : screen.prose(block.text, indent.length + name.length)),
        ];
      case 'command':
      case 'path':
        return [label + visible(block.text)];
      case 'diff':
      case 'output': {
        const lines =
          block.type === 'diff'
            ? screen.diff(block.text, `${indent}  `)
            : screen.quoted(block.text.trimEnd(), `${indent}  `);
        const cut = [...lines.slice(0, MOST_LINES / 2), `${indent}  …`, ...lines.slice(-MOST_LINES / 2)];
        return [
          ...(name ? [indent + screen.paint.dim(name.trimEnd())] : []),
          ...(verbose || lines.length <= cut.length ? lines : cut),
        ];
      }
      case 'files': {
        if (verbose) return block.files.map((file) => `${indent}  ${oneLine(file)}`);
        const lines = folderLines(block.files).map(
          ({ name: folder, holds }) => [oneLine(folder), oneLine(holds)] as const,
        );
        const width = lines.reduce((widest, [folder, holds]) => Math.max(widest, holds ? folder.length : 0), 0);
        return lines.map(
          ([folder, holds]) => `${indent}  ${holds ? `${folder.padEnd(width)}  ${screen.paint.dim(holds)}` : folder}`,
        );
      }
      case 'entry':
        return block.entry.folded && !verbose ? [] : this.entry(block.entry, indent);
      case 'list':
        return block.entries.map((entry) => this.heading(entry, KIND_WIDTH));
      case 'table':
        return this.table(block);
      case 'map': {
        const rows = rollUp(block.files);
        if (rows.length === 0) return [];
        const whole = tableOfMap(block.probes, rows);
        const table =
          roomIn(whole) >= Math.min(widthsOf(whole)[0] ?? 0, NARROWEST_NAMES)
            ? whole
            : tableOfMap(block.probes, rows, false);
        return [
          ...this.table(table, Math.max(roomIn(table), 10)),
          legendOf(block)
            .map((cell) => this.cell(cell))
            .join('  '),
        ];
      }
      case 'grids':
        return [];
    }
  }

  private cell({ text, tone }: Cell): string {
    return tone ? this.screen.tint(tone, text) : text;
  }

  private table(table: Table, longestName = Infinity): string[] {
    const widths = widthsOf(table).map((width, at) => (at === 0 ? Math.min(width, longestName) : width));
    const lineOf = (cells: Cell[]) =>
      cells
        .map(({ text, tone }, at) => {
          const width = widths[at] ?? 0;
          return this.cell({ tone, text: abridged(oneLine(text), width).padEnd(at === cells.length - 1 ? 0 : width) });
        })
        .join('  ');
    return [this.screen.paint.bold(lineOf(table.head.map((text) => ({ text })))), ...table.rows.map(lineOf)];
  }
}
