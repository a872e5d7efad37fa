import path from 'node:path';
import type { RepoFiles } from '../../shell/repo-files.js';
import { type Config, ConfigError, readConfig } from '../config.js';
import { githubPipelines } from './github.js';
import { gitlabPipelines } from './gitlab.js';
import type { Pipeline } from './pipeline.js';

export interface Pipelines {
  /** The configuration files that there are, whatever starts them. */
  configs: string[];
  /** What runs on a pull request, and then what runs on a push. */
  pipelines: Pipeline[];
  /** The files that cannot be read. Local actions and workflows are read when a run reaches them, so ask last. */
  errors(): ConfigError[];
}

export function readPipelines(files: RepoFiles): Pipelines {
  const errors: ConfigError[] = [];
  function attempt<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      if (!errors.some(({ place }) => place.file === error.place.file)) errors.push(error);
      return undefined;
    }
  }
  const known = new Map<string, Config | undefined>();
  const read = (file: string) =>
    (known.has(file)
      ? known
      : known.set(
          file,
          attempt(() => readConfig(file, files)),
        )
    ).get(file);
  const configs = files.find(files.location.repoRoot, ['.github/workflows/*.{yml,yaml}', '.gitlab-ci.yml']);
  const pipelines = configs
    .flatMap((file) => {
      const pipelinesOf = path.dirname(file) === files.location.repoRoot ? gitlabPipelines : githubPipelines;
      return attempt(() => pipelinesOf(file, files, read)) ?? [];
    })
    .sort((one, other) => Number(one.event.startsWith('push')) - Number(other.event.startsWith('push')))
    .map((pipeline): Pipeline => ({ ...pipeline, run: (world) => attempt(() => pipeline.run(world)) ?? [] }));
  return { configs, pipelines, errors: () => errors };
}
