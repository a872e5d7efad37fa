import type { Tool } from '../tool.js';

const RUN = /^[^#\n]*?\.run\(((?:\s*(?:"[^"\n]*"|'[^'\n]*')\s*,?)+)/gm;

export const nox: Tool = {
  name: 'nox',
  docs: 'https://nox.thea.codes/en/stable/config.html#nox.sessions.Session.run',
  languages: ['python'],
  commands: {},
  tasks: {
    file: 'noxfile.py',
    // Only the words that are written out count, so `session.run("ruff", "check", *paths)` gives `ruff check`.
    commandsIn: (text) =>
      Array.from(text.matchAll(RUN), ([, list = '']) =>
        Array.from(list.matchAll(/"([^"]*)"|'([^']*)'/g), ([, double, single]) => double ?? single ?? ''),
      ),
  },
};
