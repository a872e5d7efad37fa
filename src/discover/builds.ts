// Whether a check that only reads files may read what a build has made.
import path from 'node:path';
import type { RepoFiles } from '../shell/repo-files.js';
import { isSettingsOf, needsBuild, type ToolCall, toolFor } from '../tools/index.js';
import type { Survey } from './survey.js';

const USUAL_OUTPUT = ['dist', 'build', 'out'];
const IMPORT = /\b(?:from|import|require|path=)\s*\(?\s*["']([^"'\n]+)["']/g;
/** A key of some settings that names a folder without reading from it, with its value. */
const NOT_READ = /["']?\b(out\w*|\w+Dir|\w+InfoFile|exclude|ignores|globalIgnores)["']?\s*[:(]\s*(\[[^\]]*\]|"[^"]*")/g;
/** A larger project is not searched, and keeps its build. */
const MOST_SOURCES = 3000;

/** Tells whether a path leads through a folder that git ignores, or that builds usually write. */
function isInOutput(cwd: string, files: RepoFiles): (file: string) => boolean {
  const ignored = files
    .upwards(cwd)
    .flatMap((folder) => files.text(path.join(folder, '.gitignore'))?.split('\n') ?? []);
  const names = new Set([...USUAL_OUTPUT, ...ignored.map((line) => /([^/*]+)[/*]*$/.exec(line.trim())?.[1])]);
  names.delete('node_modules');
  return (file) => file.split('/').some((part) => names.has(part));
}

function followsIntoBuild({ tool: command, argv, cwd }: ToolCall, files: RepoFiles): boolean {
  const tool = toolFor(command);
  if (!tool?.followsImports) return false;
  const settings = files
    .upwards(cwd)
    .flatMap((folder) => files.find(folder, ['*']))
    .filter((file) => isSettingsOf(tool, file) && !tool.sharedSettings?.includes(path.basename(file)))
    .map((file) => files.text(file) ?? '')
    .join('\n');
  if (tool.followsImports !== true && !tool.followsImports.test(settings)) return false;
  // The packages of a workspace import each other's builds.
  if (files.upwards(cwd).some((folder) => files.workspacesOf(folder).length > 0)) return true;
  const isBuilt = isInOutput(cwd, files);
  const named = settings.replace(NOT_READ, '').match(/(?<=["'])[\w./*@-]+(?=["'])/g) ?? [];
  if (/\breferences"/.test(settings) || [...argv.slice(1), ...named].some(isBuilt)) return true;
  const own = files.packageAround(cwd);
  const sources = files
    .find(own?.folder ?? cwd, ['**/*.{,c,m}{j,t}s{,x}'])
    .filter((file) => !isBuilt(path.relative(cwd, file)));
  const leadsToBuild = (name: string) =>
    name.startsWith('.')
      ? isBuilt(name) || /^[./]+$/.test(name)
      : name.startsWith('#') || `${name}/`.startsWith(`${own?.name}/`);
  const importsBuild = (file: string) =>
    [...(files.text(file) ?? '').matchAll(IMPORT)].some(([, name = '']) => leadsToBuild(name));
  return sources.length > MOST_SOURCES || sources.some(importsBuild);
}

/** It is false only for known tools that are seen to keep to the sources. */
export const mayReadBuild = ({ tools, toolCalls }: Survey, files: RepoFiles): boolean =>
  tools.length === 0 || tools.some(needsBuild) || toolCalls.some((call) => followsIntoBuild(call, files));
