// Code that breaks a lint rule, by ESLint's name for the rule. It does nothing when the file is run.
import type { Questions } from '../answers.js';

const times = (count: number, text: (index: number) => string): string[] =>
  Array.from({ length: count }, (_, index) => text(index));

/** The body of a function. */
const BODIES: Record<string, string> = {
  curly: 'if (Date.now()) return;\nObject(1);',
  eqeqeq: 'return Date.now() == Math.random();',
  'no-alert': 'alert(1);',
  'no-array-constructor': 'return new Array(1, 2);',
  'no-bitwise': 'return Date.now() | 1;',
  'no-caller': 'return arguments.callee;',
  'no-cond-assign': 'let time = 0;\nif ((time = Date.now()) && (time = 1)) Object(1);\nif (time = 2) Object(time);',
  'no-console': 'console.log(1);',
  'no-constant-condition': 'if (true) {\n  Object(1);\n}',
  'no-debugger': 'debugger;',
  'no-dupe-keys': 'return { one: 1, one: 2 };',
  'no-duplicate-case': 'switch (Date.now()) {\n  case 1:\n    break;\n  case 1:\n    break;\n}',
  'no-else-return': 'if (Date.now()) {\n  return 1;\n} else {\n  return 2;\n}',
  'no-empty': 'if (Date.now()) {\n}',
  'no-empty-function': 'return function () {};',
  'no-eval': "return eval('1');",
  'no-fallthrough': 'switch (Date.now()) {\n  case 1:\n    Object(1);\n  case 2:\n    Object(2);\n}',
  'no-implied-eval': "setTimeout('Object(1)', 1);",
  'no-nested-ternary': 'return Date.now() ? 1 : Math.random() ? 2 : 3;',
  'no-new-func': "return new Function('return 1');",
  'no-new-wrappers': "return new String('planted');",
  'no-param-reassign': 'return [1].map((one) => {\n  one += 1;\n  return one;\n});',
  'no-plusplus': 'let count = 0;\ncount++;\nreturn count;',
  'no-prototype-builtins': "return Date.hasOwnProperty('now');",
  'no-self-assign': 'let time = Date.now();\ntime = time;\nreturn time;',
  'no-self-compare': 'const time = Date.now();\nreturn time === time;',
  'no-shadow': 'const one = 1;\nreturn [one].map((one) => one);',
  'no-sparse-arrays': 'return [1, , 2];',
  'no-throw-literal': "throw 'planted';",
  'no-undef': 'return plantedUnknown;',
  'no-unreachable': 'return;\nObject(1);',
  'no-unsafe-finally': 'try {\n  return 1;\n} finally {\n  return 2;\n}',
  'no-unused-expressions': 'Math.PI;',
  'no-unused-vars': 'const unused = 1;',
  'no-useless-catch': 'try {\n  Object(1);\n} catch (error) {\n  throw error;\n}',
  'no-useless-escape': "return '\\a';",
  'no-var': 'var time = Date.now();\nreturn time;',
  'no-warning-comments': '// TODO: planted\nObject(1);',
  'object-shorthand': 'const time = Date.now();\nreturn { time: time };',
  'prefer-const': 'let time = Date.now();\nreturn time;',
  'prefer-template': "return 'at ' + Date.now();",
  radix: "return parseInt('1');",
  'require-await': 'return async () => Object(1);',
  'use-isnan': 'return Date.now() === NaN;',
  'valid-typeof': "return typeof Date === 'strnig';",
};

const TYPED_BODIES: Record<string, string> = {
  'await-thenable': 'return async () => await 1;',
  'ban-ts-comment': '// @ts-ignore\nObject(1);',
  'no-explicit-any': 'const loose: any = 1;\nObject(loose);',
  'no-floating-promises': 'Promise.resolve(1);',
  'no-misused-promises': 'return Promise.resolve(1) ? 1 : 2;',
  'no-non-null-assertion': 'return [1].pop()!;',
  'no-unsafe-assignment': "const parsed = JSON.parse('1');\nObject(parsed);",
  'no-unsafe-call': "JSON.parse('1')();",
  'no-unsafe-member-access': "Object(JSON.parse('1').planted);",
  'no-unsafe-return': "return JSON.parse('1');",
  'only-throw-error': "throw 'planted';",
};

/** A function that is never called. Its parameters are numbers. */
export function uncalled(file: string, body: string, parameters: string[] = []): string {
  const list = parameters.map((name) => (/\.[cm]?tsx?$/.test(file) ? `${name}: number` : name));
  return `function planted(${list.join(', ')}) {\n${body.replace(/^/gm, '  ')}\n}\nObject(planted);\n`;
}

/** Code that is one over a limit. */
function overLimit(file: string, name: string, limit: number): string | undefined {
  const statements = times(limit + 1, (index) => `Object(${index});`).join('\n');
  const nested = (open: string, close: string) => `${open.repeat(limit + 1)}Object(1);${close.repeat(limit + 1)}`;
  const branches = (count: number) =>
    times(count, (index) => `if (Date.now() === ${index}) {\n  Object(1);\n}`).join('\n');
  if (name === 'max-params') {
    const parameters = times(limit + 1, (index) => `p${index}`);
    return uncalled(file, `return [${parameters.join(', ')}];`, parameters);
  }
  if (name === 'max-len') return `Object('${'x'.repeat(Math.max(0, limit - 10))}');\n`;
  const body = {
    complexity: branches(limit),
    'cognitive-complexity': branches(limit + 1),
    'max-depth': nested('if (Date.now()) {\n', '\n}'),
    'max-nested-callbacks': nested('Object(() => {\n', '\n});'),
    'max-statements': statements,
    'max-lines-per-function': times(Math.max(1, limit - 1), (index) => `Object(${index});`).join('\n'),
    'max-lines': statements,
  }[name];
  return body === undefined ? undefined : uncalled(file, body);
}

function banned(file: string, name: string, ban: string): string | undefined {
  const [, member, from = ban] = /^(\w+) from (.*)/.exec(ban) ?? [];
  const module = JSON.stringify(from.replace(/\*+/g, 'planted')).replaceAll('"', "'");
  if (name === 'no-restricted-imports') {
    return member ? `import { ${member} as planted } from ${module};\nObject(planted);\n` : `import ${module};\n`;
  }
  if (name === 'no-restricted-modules') return uncalled(file, `return require(${module});`);
  const isName = /^[\w$*]+(\.[\w$*]+)?$/.test(ban) && /^no-restricted-(globals|properties)$/.test(name);
  return isName ? uncalled(file, `return ${ban.replace(/^\*/, 'Date').replace('*', 'planted')};`) : undefined;
}

/** Past this, an example would be too long to read. */
const LARGEST_LIMIT = 2000;

export const lintExample: NonNullable<Questions['example']> = (file, rule, { ban, limit }) => {
  const name = rule.replace(/.*\//, '');
  if (!/\.[cm]?[jt]sx?$/.test(file) || /\.d\.[cm]?ts$/.test(file)) return undefined;
  if (ban !== undefined) return banned(file, name, ban);
  if (limit !== undefined) return limit <= LARGEST_LIMIT ? overLimit(file, name, limit) : undefined;
  const bodies = new Map(Object.entries({ ...BODIES, ...(/\.[cm]?tsx?$/.test(file) && TYPED_BODIES) }));
  const body = bodies.get(name);
  return body === undefined ? undefined : uncalled(file, body);
};
