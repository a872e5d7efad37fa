import type { Page } from '../page.js';
import { toHtml } from './html.js';
import { toJunit } from './junit.js';
import { toMarkdown } from './markdown.js';
import { toSarif } from './sarif.js';

/** By the ending of the file's name. JSON is the report itself, and needs no renderer. */
export const RENDERERS: Record<string, (page: Page) => string> = {
  '.xml': toJunit,
  '.md': toMarkdown,
  '.html': toHtml,
  '.sarif': toSarif,
};
