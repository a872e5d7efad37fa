import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../base/errors.js';
import { LIMITS, megabytes } from '../base/limits.js';
import type { Problems } from './problems.js';
import type { Document, SyntaxProblem } from './validate.js';

function readUtf8(file: string): string {
  const bytes = fs.readFileSync(file);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error('is not UTF-8 text; save it again with the UTF-8 encoding');
  }
}

async function parse(file: string, problem: SyntaxProblem): Promise<Document> {
  const { size } = fs.statSync(file);
  if (size > LIMITS.tableBytes) {
    throw new Error(`is ${megabytes(size)}, over the limit of ${megabytes(LIMITS.tableBytes)}; split it into files`);
  }
  const text = readUtf8(file);
  if (text.includes('\0')) throw new Error('holds NUL bytes, as UTF-16 does; save it again with the UTF-8 encoding');
  if (/^\s*```/.test(text)) throw new Error('starts with a Markdown fence; remove the lines with ```');
  if (/\.json$/i.test(file)) return (await import('./json-document.js')).parseJson(text, problem);
  if (/\.ya?ml$/i.test(file)) return (await import('./yaml-document.js')).parseYaml(text, problem);
  if (/\.m?[jt]s$/.test(file)) return (await import('./code-document.js')).importCode(file, text);
  throw new Error('is no table: use .yaml, .yml, .json, .ts, .mts, .js or .mjs');
}

/** Gives nothing where the file cannot be parsed, and records why. */
export async function readDocument(
  projectRoot: string,
  file: string,
  problems: Problems,
): Promise<Document | undefined> {
  const before = problems.size;
  try {
    const document = await parse(path.resolve(projectRoot, file), (line, message) =>
      problems.add({ file, line }, message),
    );
    return problems.size === before ? document : undefined;
  } catch (error) {
    problems.add({ file, line: null }, messageOf(error));
    return undefined;
  }
}
