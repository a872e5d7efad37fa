// The compiler options that bear on checking, and code that each of them rejects.
import type { Questions, Rules } from '../../answers.js';
import { uncalled } from '../examples.js';

export type CompilerOptions = Record<string, unknown>;

/** Each option with the body of a function that only it rejects. */
const STRICT: Record<string, string | undefined> = {
  strictNullChecks: 'const count: number = null;\nreturn count;',
  noImplicitAny: 'return function (loose) {\n  return loose;\n};',
  noImplicitThis: 'return function () {\n  return this.planted;\n};',
  strictBindCallApply: "return Math.abs.call(undefined, 'planted');",
  strictFunctionTypes: 'const wide: (one: number | string) => void = (one: number) => Object(one);\nreturn wide;',
  strictPropertyInitialization: 'return class {\n  count: number;\n};',
  strictBuiltinIteratorReturn: 'const count: number = [1].values().next().value;\nreturn count;',
  useUnknownInCatchVariables: 'try {\n  Object(1);\n} catch (error) {\n  Object(error.message);\n}',
};

const OTHERS: Record<string, string | undefined> = {
  exactOptionalPropertyTypes: 'const cart: { size?: number } = { size: undefined };\nreturn cart;',
  noFallthroughCasesInSwitch: 'switch (Date.now()) {\n  case 1:\n    Object(1);\n  case 2:\n    Object(2);\n}',
  noImplicitOverride: 'class Base {\n  size() {}\n}\nreturn class extends Base {\n  size() {}\n};',
  noImplicitReturns: 'if (Date.now()) {\n  return 1;\n}',
  noPropertyAccessFromIndexSignature: 'const sizes: Record<string, number> = {};\nreturn sizes.planted;',
  noUncheckedIndexedAccess: 'const sizes: number[] = [];\nconst size: number = sizes[0];\nreturn size;',
  noUnusedLocals: 'const unused = 1;',
  noUnusedParameters: 'return (unused: number) => 1;',
  erasableSyntaxOnly: 'enum Size {\n  Small,\n}\nObject(Size);',
  noUncheckedSideEffectImports: undefined,
  forceConsistentCasingInFileNames: undefined,
  isolatedDeclarations: undefined,
};

/** These check only when they are set to false. */
const INVERTED: Record<string, string> = {
  allowUnreachableCode: 'return;\nObject(1);',
  allowUnusedLabels: 'planted: Object(1);',
};

/** `version` decides what holds where the settings say nothing. */
export function rulesOf(options: CompilerOptions, version: string): Rules {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  const defaults: CompilerOptions = {
    strict: major >= 6,
    noUncheckedSideEffectImports: major >= 6,
    forceConsistentCasingInFileNames: major >= 5,
  };
  const isOn = (name: string): boolean => Boolean(options[name] ?? (name in STRICT ? isOn('strict') : defaults[name]));
  const isKnown = (name: string) => name !== 'strictBuiltinIteratorReturn' || major > 5 || (major === 5 && minor >= 6);
  return Object.fromEntries([
    ...Object.keys(STRICT)
      .filter((name) => isOn(name) && isKnown(name))
      .map((name) => [name, { level: 'fails', group: 'strict' }]),
    ...Object.keys(OTHERS)
      .filter(isOn)
      .map((name) => [name, { level: 'fails' }]),
    ...Object.keys(INVERTED)
      .filter((name) => options[name] === false)
      .map((name) => [name, { level: 'fails' }]),
  ]) as Rules;
}

export const example: NonNullable<Questions['example']> = (file, name) => {
  const body = new Map(Object.entries({ ...STRICT, ...OTHERS, ...INVERTED })).get(
    name === 'strict' ? 'strictNullChecks' : name,
  );
  return body !== undefined && /(?<!\.d)\.[cm]?tsx?$/.test(file) ? uncalled(file, body) : undefined;
};
