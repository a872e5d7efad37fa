import path from 'node:path';
import type { RepoFiles } from '../../shell/repo-files.js';
import type { Configs } from '../config.js';
import { githubPipelines } from './github.js';
import { gitlabPipelines } from './gitlab.js';
import type { Branches, Pipeline } from './pipeline.js';

/** Gives all of a repository's CI files, and what they run on a pull request and then on a push. */
export function readPipelines(
  files: RepoFiles,
  configs: Configs,
  branches: Branches = { all: [] },
): { found: string[]; pipelines: Pipeline[] } {
  const { repoRoot } = files.location;
  const found = files.find(repoRoot, ['.github/workflows/*.{yml,yaml}', '.gitlab-ci.yml']);
  const pipelines = found
    .flatMap((file) => {
      const pipelinesOf = path.dirname(file) === repoRoot ? gitlabPipelines : githubPipelines;
      return configs.attempt(() => pipelinesOf(file, files, configs.read, branches)) ?? [];
    })
    .sort((one, other) => Number(one.event.startsWith('push')) - Number(other.event.startsWith('push')))
    .map((pipeline): Pipeline => ({ ...pipeline, run: (world) => configs.attempt(() => pipeline.run(world)) ?? [] }));
  return { found, pipelines };
}
