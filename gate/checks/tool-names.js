import fs from 'node:fs';
import glob from 'fast-glob';
import ts from 'typescript';

/** These are also everyday words, languages, formats, a git hook, or programs that do much besides checking. */
const EVERYDAY = new Set([
  'bun',
  'coverage',
  'deno',
  'git',
  'go',
  'next',
  'node',
  'pre-commit',
  'standard',
  'tap',
  'tsx',
  'ty',
  'unittest',
  'git diff',
]);

/** The programs of the tools that check something. Task runners have modules too, with no commands. */
async function namesOfTools() {
  const { allTools } = await import('../../dist/lib/tools/index.js');
  const commands = allTools().flatMap((tool) =>
    Object.entries(tool.commands).flatMap(([name, { aliases = [] }]) => [name, ...aliases]),
  );
  // An everyday word counts only with its subcommand, as in `go vet`.
  return [
    ...new Set(commands.map((command) => (EVERYDAY.has(command.split(' ')[0]) ? command : command.split(' ')[0]))),
  ].filter((name) => !EVERYDAY.has(name));
}

/** The names, strings and regular expressions of a file. Comments are not among them. */
function* wordsIn(node) {
  if (ts.isIdentifier(node) || ts.isLiteralExpression(node) || ts.isTemplateLiteralToken(node)) yield node;
  const children = [];
  ts.forEachChild(node, (child) => void children.push(child));
  for (const child of children) yield* wordsIn(child);
}

/** What is particular to one tool lives in that tool's module. */
export async function toolNames() {
  const names = await namesOfTools();
  const pattern = new RegExp(
    `(?<![a-z])(${names.map((name) => name.replace('.', '\\.')).join('|')})(rc|ignore)?(?![a-z])`,
  );
  return glob.sync('src/**/*.ts', { ignore: ['src/tools/**'] }).flatMap((file) => {
    const source = ts.createSourceFile(file, fs.readFileSync(file, 'utf8'), ts.ScriptTarget.Latest);
    return [...wordsIn(source)].flatMap((word) => {
      const spaced = word.text.replace(/\\[a-z]/g, ' ').replace(/([a-z])([A-Z])/g, '$1 $2');
      const [, name] = pattern.exec(spaced.toLowerCase()) ?? [];
      const { line } = source.getLineAndCharacterOfPosition(word.getStart(source));
      return name ? `${file}:${line + 1} names ${name}; move what it knows to that tool's module in src/tools/` : [];
    });
  });
}
