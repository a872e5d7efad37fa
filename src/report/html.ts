// The parts of an HTML report. Parameters named `html` or `body` take markup, and the others any text.
import { groupBy } from '../base/collections.js';
import { REPORT_MARK } from '../base/report-file.js';
import { count } from '../base/words.js';
import { type AnyReport, instrumentOf, originOf, type Tone } from './about.js';
import { folderOf } from './folders.js';
import { STYLE } from './html-style.js';
import { duration, markup } from './text.js';

export const paragraph = (text: string | undefined, label = ''): string =>
  text ? `<p>${label && `<span class="soft">${label}:</span> `}${markup(text)}</p>` : '';

export const command = (text: string | undefined, label: string): string =>
  text ? `<p><span class="soft">${label}:</span> <code>${markup(text)}</code></p>` : '';

export const block = (text: string | null | undefined): string => (text ? `<pre>${markup(text)}</pre>` : '');

export const scrolling = (name: string, html: string): string =>
  `<div class="scroll" tabindex="0" role="region" aria-label="${markup(name)}">${html}</div>`;

export const legend = (signs: [Tone, string, string][]): string =>
  `<p class="legend">${signs.map(([tone, sign, meaning]) => `<span><b class="${tone}">${sign}</b> ${meaning}</span>`).join(' ')}</p>`;

export interface Heading {
  tone: Tone;
  kind: string;
  title: string;
  remark?: string;
  /** A link to it opens the entry, and those around it. */
  id?: string;
  open?: boolean;
}

/** One line that opens to its body. */
export function entry({ tone, kind, title, remark = '', id, open }: Heading, body: string[]): string {
  const summary = `<b class="${tone}">${markup(kind)}</b> ${markup(title)} <span class="soft">${markup(remark)}</span>`;
  return `<details${open ? ' open' : ''}><summary>${summary}</summary><div${id ? ` id="${id}"` : ''}>${body.join('')}</div></details>`;
}

/** Every file, under its folder. A long list starts closed. */
export function fileList(files: string[]): string {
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

export interface Section {
  id: string;
  title: string;
  /** A section with nothing in it is left out. */
  body: string[];
}

interface Page {
  name: string;
  headline: string;
  tone: Tone;
  totals: string;
  notes: string[];
  sections: Section[];
}

/** One page with no script, which its own policy forbids to fetch anything. */
export function page(report: AnyReport, { name, headline, tone, totals, notes, sections }: Page): string {
  const filled = sections.filter(({ body }) => body.some(Boolean));
  const soft = (text: string) => text && `<p class="soft">${markup(text)}</p>`;
  return `<!doctype html>
${REPORT_MARK}
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>${markup([`${name}: ${headline}`, report.instrument.repository].filter(Boolean).join(' · '))}</title>
<style>${STYLE}</style>
</head>
<body>
<header>
<h1>${name}: <span class="${tone}">${headline}</span></h1>
<p>${totals} <span class="soft">(${duration(report.durationMs)})</span></p>
${[originOf(report), ...notes].map(soft).join('\n')}
<nav>${filled.map(({ id, title }) => `<a href="#${id}">${title}</a>`).join(' ')}</nav>
</header>
<main>
${filled.map(({ id, title, body }) => `<section id="${id}"><h2>${title}</h2>\n${body.join('\n')}</section>`).join('\n')}
</main>
<footer>${markup(instrumentOf(report))}</footer>
</body>
</html>
`;
}
