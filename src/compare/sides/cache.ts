// Keeps the measurements of base commits. An entry is one file that is written whole, so two runs at once do no harm.
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { digest } from '../../base/bytes.js';
import { ignoreErrno } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { ancestors, isInside, lstat, readText, resolveLinks } from '../../base/paths.js';
import { cacheFolder } from '../../base/start-cache.js';
import { VERSION } from '../../base/version.js';
import type { Project } from '../../project/project.js';
import { namesIn } from '../../workspace/files.js';
import type { Side } from './side.js';

/** A measurement of the base. `measured` names the stages that it covers. */
export interface Entry {
  side: Side;
  measured: string[];
}

/** What package managers write down of what they have installed. */
const RECORDS = ['.package-lock.json', '.pnpm/lock.yaml', '.yarn-integrity', '.yarn-state.yml'];

/** The packages of a Python environment, whose folders have their versions in their names. */
function pythonPackages(prefix: string): string[] {
  const folders = namesIn(`${prefix}/lib`).filter((name) => name.startsWith('python'));
  return folders
    .flatMap((name) => namesIn(`${prefix}/lib/${name}/site-packages`))
    .filter((name) => name.endsWith('-info'))
    .sort();
}

/** Changes when a tool is installed in another version. It holds no dates, so it is the same on every machine of a CI service. */
function installedTools({ projectRoot, repoRoot }: Project, programs: string[]): string {
  const roots = [...ancestors(projectRoot)].filter((folder) => isInside(repoRoot, folder));
  const searched = [...roots.map((root) => `${root}/node_modules/.bin`), ...(process.env.PATH ?? '').split(':')];
  const describe = (program: string) => {
    const found = searched.map((folder) => path.join(folder, program)).find((file) => fs.existsSync(file));
    if (found === undefined) return [program];
    const real = resolveLinks(found);
    const manifest = [...ancestors(path.dirname(real))]
      .slice(0, 3)
      .map((folder) => readText(`${folder}/package.json`))
      .find(Boolean);
    const { size = 0 } = lstat(real) ?? {};
    const content =
      size < 1_000_000 ? digest(ignoreErrno(['EISDIR', 'EACCES'], () => fs.readFileSync(real)) ?? '') : size;
    return [
      program,
      content,
      real.includes('/node_modules/') && manifest,
      pythonPackages(path.dirname(path.dirname(found))),
    ];
  };
  const records = roots.flatMap((root) => [
    ...RECORDS.map((name) => readText(`${root}/node_modules/${name}`)),
    pythonPackages(`${root}/.venv`),
  ]);
  return digest(
    JSON.stringify([
      process.version,
      process.platform,
      records,
      programs.filter((name) => !name.includes('/')).map(describe),
    ]),
  );
}

export class BaseCache {
  private readonly file?: string;

  /** `flags` are all the options that bear on what is measured. */
  constructor(
    private readonly project: Project,
    commit: string,
    flags: unknown,
  ) {
    const folder = cacheFolder();
    const key = digest(JSON.stringify([commit, VERSION, path.relative(project.repoRoot, project.projectRoot), flags]));
    if (folder) this.file = path.join(folder, 'compare', `${key.slice(0, 32)}.json.gz`);
  }

  /** Nothing if there is no entry, or it is damaged, or it was measured with other tools. */
  read(): Entry | undefined {
    const { file } = this;
    if (!file) return undefined;
    try {
      // gzip holds a checksum, so damage anywhere in the file throws.
      const text = zlib.gunzipSync(fs.readFileSync(file)).toString();
      const { tools, entry } = JSON.parse(text) as { tools: string; entry: Entry };
      if (tools !== installedTools(this.project, entry.side.programs)) return undefined;
      ignoreErrno(['EROFS', 'EACCES', 'EPERM'], () => fs.utimesSync(file, new Date(), new Date()));
      return entry;
    } catch {
      return undefined;
    }
  }

  /** Gives why it could not be written, if it could not. */
  write(entry: Entry): string | undefined {
    if (!this.file) return undefined;
    const folder = path.dirname(this.file);
    const temporary = `${this.file}.${process.pid}`;
    try {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      const text = JSON.stringify({ tools: installedTools(this.project, entry.side.programs), entry });
      fs.writeFileSync(temporary, zlib.gzipSync(text), { mode: 0o600 });
      fs.renameSync(temporary, this.file);
      dropOldest(folder);
      return undefined;
    } catch (error) {
      ignoreErrno(['ENOTDIR', 'EACCES', 'EROFS'], () => fs.rmSync(temporary, { force: true }));
      return (error as Error).message;
    }
  }
}

function dropOldest(folder: string): void {
  const entries = namesIn(folder).flatMap((name) => {
    const stats = lstat(path.join(folder, name));
    return stats?.isFile() ? [{ name, stats }] : [];
  });
  let total = 0;
  for (const { name, stats } of entries.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    if ((total += stats.size) > LIMITS.compareCacheBytes) fs.rmSync(path.join(folder, name), { force: true });
  }
}
