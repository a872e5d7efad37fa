import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import glob from 'fast-glob';

const read = (file) => fs.readFileSync(file, 'utf8');
const all = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1]);
const help = async (...args) => (await execa('node', ['dist/bin/gate-mutate.cjs', ...args, '--help'])).stdout;

/** What is in code marks in the first column of a page's tables. */
const firstColumn = (page) => all(read(page), /^\|((?:\\\||[^|])*)\|/gm).flatMap((cell) => all(cell, /`([^`]+)`/g));

function disagreements(page, documented, source, real) {
  const missing = (names, from) => [...new Set(names)].filter((name) => !from.includes(name));
  return [
    ...missing(real, documented).map((name) => `${page} lacks ${name}, which ${source} has`),
    ...missing(documented, real).map((name) => `${page} has ${name}, which ${source} lacks`),
  ];
}

async function commandsAndFlags() {
  const page = 'docs/commands.md';
  const top = await help();
  const commands = all(top.split('Commands:')[1].split('Examples:')[0], /^ {2}([a-z]+)/gm).filter(
    (name) => name !== 'help',
  );
  const helps = [top, ...(await Promise.all(commands.map((command) => help(command))))];
  const flags = helps.flatMap((text) => all(text, /^ {2}(?:-\w, )?(--[a-z-]+|-C)(?: <[^>]+>)? {2}/gm));
  const documented = firstColumn(page).flatMap((entry) => /^(--[a-z-]+|-C|[a-z]+)/.exec(entry)?.[0] ?? []);
  return disagreements(page, documented, '--help', [...commands, ...flags]);
}

const keysOf = (node) =>
  typeof node === 'object' && node
    ? [...Object.keys(node.properties ?? {}), ...Object.values(node).flatMap(keysOf)]
    : [];

function tableKeys() {
  const page = 'docs/table.md';
  const documented = firstColumn(page).flatMap((entry) => entry.split('.'));
  return disagreements(page, documented, 'the schema', keysOf(JSON.parse(read('dist/schema.json'))));
}

/** The anchor that GitHub gives a heading. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

function leadsSomewhere(page, link) {
  const [file, anchor] = link.split('#');
  const target = file ? path.join(path.dirname(page), file) : page;
  return (
    fs.existsSync(target) &&
    (!anchor ||
      all(read(target), /^#+ (.*)/gm)
        .map(anchorOf)
        .includes(anchor))
  );
}

const brokenLinks = () =>
  glob.sync(['*.md', 'docs/*.md', 'examples/*/*.md']).flatMap((page) =>
    all(read(page), /\]\((?!https?:)([^)]+)\)/g)
      .filter((link) => !leadsSomewhere(page, link))
      .map((link) => `${page} links to ${link}, which does not exist`),
  );

/** The manual agrees with `--help` and the schema in both directions, and its links lead somewhere. */
export const docs = async () => [...(await commandsAndFlags()), ...tableKeys(), ...brokenLinks()];
