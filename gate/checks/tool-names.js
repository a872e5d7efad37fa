import fs from 'node:fs';
import glob from 'fast-glob';
import ts from 'typescript';

/** These are also everyday words, languages, formats, a git hook, or commands that do much besides checking. */
const EVERYDAY = new Set(
  'bats,bun,coverage,deno,git,git diff,go,next,node,pre-commit,pre_commit,standard,tap,tsx,ty,unittest'.split(','),
);

/** The escapes of a regular expression, the scope of a library that we import, and the name of Rust's manifest. */
const NO_TOOL = /\\[a-z]|^@[\w-]+-community\/|\bCargo(?=[|\\.])/g;

const parse = (file) => ts.createSourceFile(file, fs.readFileSync(file, 'utf8'), ts.ScriptTarget.Latest);

/** A node and all that it holds. Comments are no nodes. */
function nodesIn(node, nodes = []) {
  nodes.push(node);
  ts.forEachChild(node, (child) => void nodesIn(child, nodes));
  return nodes;
}

/** The programs in the `commands` and `aliases` of the tools' modules. Task runners have modules with no commands. */
function namesOfTools() {
  const isTool = (node) => ts.isVariableDeclaration(node) && node.type?.typeName?.text === 'Tool';
  const tools = glob.sync('src/tools/*/**/*.ts').flatMap((file) => nodesIn(parse(file)).filter(isTool));
  const keys = tools.flatMap((tool) => nodesIn(tool).filter(ts.isPropertyAssignment));
  const commands = keys.flatMap(({ name, initializer: { properties = [], elements = [] } }) => {
    if (name.text === 'commands') return properties.map((command) => command.name.text);
    return name.text === 'aliases' ? elements.flatMap(({ text }) => text ?? []) : [];
  });
  // An everyday word counts only with its subcommand, as in `go vet`.
  const names = commands.map((command) => (EVERYDAY.has(command.split(' ')[0]) ? command : command.split(' ')[0]));
  return [...new Set(names)].filter((name) => !EVERYDAY.has(name));
}

const holdsWords = (node) => ts.isIdentifier(node) || ts.isLiteralExpression(node) || ts.isTemplateLiteralToken(node);

/** What is particular to one tool lives in that tool's module. */
export function toolNames() {
  const pattern = new RegExp(`(?<![a-z])(${namesOfTools().join('|').replaceAll('.', '\\.')})(rc|ignore)?(?![a-z])`);
  return glob.sync('src/**/*.ts', { ignore: ['src/tools/**'] }).flatMap((file) => {
    const source = parse(file);
    return nodesIn(source)
      .filter(holdsWords)
      .flatMap((node) => {
        const words = node.text.replace(NO_TOOL, ' ').replace(/([a-z])([A-Z])/g, '$1 $2');
        const [, name] = pattern.exec(words.toLowerCase()) ?? [];
        if (!name) return [];
        const { line } = source.getLineAndCharacterOfPosition(node.getStart(source));
        return `${file}:${line + 1} names ${name}; move what it knows to that tool's module in src/tools/`;
      });
  });
}
