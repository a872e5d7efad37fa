import { PROJECT } from '../../tests/support/sandbox.js';
import { project } from './kit.js';

const TOOLS = ['prettier', 'eslint', 'tsc'];

const source = (index) =>
  Array.from(
    { length: 8 },
    (_, part) => `/** @param {number} value */\nexport function add${part}(value) {\n  return value + ${index};\n}\n`,
  ).join('\n');

const suite = (index) =>
  `import assert from "node:assert";\nimport test from "node:test";\nimport { add0 } from "../src/0/${index}.js";\n\ntest("adds", () => assert.equal(add0(0), ${index}));\n`;

/** A sound project of this many files, of which one in fifty is a test. Each run of a tool leaves a dot in `trials`. */
export function soundProject(files) {
  const scripts = { check: 'prettier --check . && eslint . && tsc && node --test test/*.test.js' };
  const counted = (tool) =>
    `#!/bin/sh\nprintf . >>"$OUTSIDE/trials"\nexec '${PROJECT}/node_modules/.bin/${tool}' "$@"\n`;
  const fileAt = (index) => (index < files / 50 ? [[`test/${index}.test.js`, suite(index)]] : []);
  const all = Array.from({ length: files - files / 50 }, (_, index) => [
    [`src/${Math.floor(index / 100)}/${index}.js`, source(index)],
    ...fileAt(index),
  ]);
  const box = project({
    ...Object.fromEntries(all.flat()),
    ...Object.fromEntries(TOOLS.map((tool) => [`../outside/bin/${tool}`, counted(tool)])),
    'package.json': `${JSON.stringify({ type: 'module', scripts }, null, 2)}\n`,
    'tsconfig.json': '{\n  "compilerOptions": { "checkJs": true, "noEmit": true },\n  "include": ["src"]\n}\n',
    'eslint.config.js': 'export default [{ rules: { "no-debugger": "error" } }];\n',
  });
  box.env.PATH = `${box.outside}/bin:${box.env.PATH}`;
  return box;
}
