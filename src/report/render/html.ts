import { groupBy } from '../../base/collections.js';
import { REPORT_MARK } from '../../base/report-file.js';
import { count } from '../../base/words.js';
import { folderOf } from '../folders.js';
import { type Block, type Entry, findingSections, nameOfPage, type Page, SIGNS } from '../page.js';
import { capitalised, markup } from '../text.js';
import { STYLE } from './html-style.js';
import { gridTables, mapTables, plainTable } from './html-tables.js';

/** With more findings all start closed, so that each is in sight. */
const MOST_OPEN = 3;

/** Every file, under its folder. A long list starts closed. */
function fileList(files: string[]): string {
  const folders = groupBy(files, folderOf);
  const items = Array.from(folders, ([folder, own]) => {
    const names = own.map((file) => file.slice(folder.length)).join(', ');
    return `<li><b>${markup(folder || './')}</b> ${markup(names)}</li>`;
  });
  const html = `<ul class="files">${items.join('')}</ul>`;
  if (files.length <= 30 && folders.size <= 8) return files.length > 0 ? html : '';
  const summary = `${count(files.length, 'file')} in ${count(folders.size, 'folder')}`;
  return `<details><summary>${summary}</summary><div>${html}</div></details>`;
}

function diffLine(line: string): string {
  const tone = /^(---|\+\+\+|@@)/.test(line) ? 'soft' : { '+': 'good', '-': 'bad' }[line[0] ?? ''];
  return tone ? `<span class="${tone}">${markup(line)}</span>` : markup(line);
}

/** A link to an entry's id opens it, and those around it. */
function entryOf({ tone, kind, title, remark = '', reason, body, id, folded }: Entry, open = false): string {
  const heading = `<b class="${tone}">${SIGNS[tone]} ${markup(kind)}</b> ${markup(title)} <span class="soft">${markup(remark)}</span>`;
  const summary = heading + (reason ? `<small>${markup(reason)}</small>` : '');
  const [anchor, details] = [id ? ` id="${id}"` : '', body.map((block) => blockOf(block)).join('')];
  if (!details) return `<p class="line"${anchor}>${summary}</p>`;
  return `<details${open && !folded ? ' open' : ''}><summary>${summary}</summary><div${anchor}>${details}</div></details>`;
}

function blockOf(block: Block, open = false): string {
  const label =
    'label' in block && block.label ? `<span class="soft">${markup(capitalised(block.label))}:</span> ` : '';
  const caption = label && `<p>${label}</p>`;
  switch (block.type) {
    case 'text':
      return `<p>${label}${markup(block.text)}</p>`;
    case 'command':
      return `<p>${label}<code>${markup(block.text)}</code></p>`;
    case 'path':
      return '';
    case 'output':
      return `${caption}<pre>${markup(block.text)}</pre>`;
    case 'diff':
      return `${caption}<pre>${block.text.trimEnd().split('\n').map(diffLine).join('\n')}</pre>`;
    case 'files':
      return fileList(block.files);
    case 'entry':
      return entryOf(block.entry, open);
    case 'list':
      return block.entries.map((entry) => entryOf(entry)).join('\n');
    case 'table':
      return plainTable(block);
    case 'grids':
      return gridTables(block.grids);
    case 'map':
      return mapTables(block);
  }
}

/** One page with no script, which its own policy forbids to fetch anything. */
export function toHtml(page: Page): string {
  const { headline, tone, totals, aside, error, origin, versions, facts, notes } = page;
  const sections = [
    ...findingSections(page),
    { id: 'error', title: 'Error', blocks: error ? [{ type: 'output', label: '', text: error } as const] : [] },
    ...page.sections,
    { id: 'notes', title: 'Notes', blocks: notes.map((text): Block => ({ type: 'text', label: '', text })) },
  ]
    .map(({ id, title, blocks }) => ({
      id,
      title,
      html: blocks.map((block) => blockOf(block, blocks.length <= MOST_OPEN)).join(''),
    }))
    .filter(({ html }) => html);
  return `<!doctype html>
${REPORT_MARK}
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>${markup([`${nameOfPage(page)}: ${headline}`, origin.split(' · ')[0]].filter(Boolean).join(' · '))}</title>
<style>${STYLE}</style>
</head>
<body>
<header>
<h1>${nameOfPage(page)}: <span class="${tone}">${headline}</span></h1>
${page.isEmpty ? '' : `<p>${markup(capitalised(totals))} <span class="soft">${aside && `(${aside})`}</span></p>`}
<p class="soft">${markup(origin)}</p>
${facts.map((fact) => blockOf(fact)).join('\n')}
<nav>${sections.map(({ id, title }) => `<a href="#${id}">${title}</a>`).join(' ')}</nav>
</header>
<main>
${sections.map(({ id, title, html }) => `<section id="${id}"><h2>${title}</h2>\n${html}</section>`).join('\n')}
</main>
<footer>${markup(`With ${versions}.`)}</footer>
</body>
</html>
`;
}
