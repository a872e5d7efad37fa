export { annotationsOf, testCasesOf } from './ci.js';
export { toHtml } from './html.js';
export { toMarkdown } from './markdown.js';
