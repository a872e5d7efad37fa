import path from 'node:path';
import { ancestors, isInside } from '../../../base/paths.js';
import type { OutsideCopy } from '../../tool.js';

export const outside: OutsideCopy = {
  variables: ['CARGO_TARGET_DIR', 'CARGO_BUILD_TARGET_DIR', 'CARGO_BUILD_BUILD_DIR'],

  // The nearest settings file wins.
  folders({ repoRoot, named, textOf }, projectRoot) {
    const home = process.env.CARGO_HOME || path.join(process.env.HOME ?? '/', '.cargo');
    const above = [...ancestors(projectRoot)].reverse().map((folder) => path.join(folder, '.cargo'));
    const folders: Record<string, string> = {};
    for (const config of [home, ...above, ...named('.cargo').map((one) => one.path)]) {
      const text = textOf(`${config}/config`) || textOf(`${config}/config.toml`);
      for (const [, kind, value = ''] of text.matchAll(/^[^#\n]*\b(target|build)-dir\s*=\s*["']([^"']+)["']/gm)) {
        const variable = kind === 'target' ? 'CARGO_TARGET_DIR' : 'CARGO_BUILD_BUILD_DIR';
        const folder = path.resolve(config, '..', value.replace('{cargo-cache-home}', home));
        // A relative path in one of the repository's own files follows the copy by itself.
        const follows = isInside(repoRoot, config) && !path.isAbsolute(value) && isInside(repoRoot, folder);
        if (follows || value.startsWith('{workspace-root}')) delete folders[variable];
        else folders[variable] = folder;
      }
    }
    if (process.env.CARGO_BUILD_TARGET_DIR) delete folders.CARGO_TARGET_DIR;
    return folders;
  },

  // Cargo's record that the repository's own crates are built. Those programs hold the real path, and would pass for fresh.
  ties({ named }) {
    const crates = new Set(
      named('Cargo.toml').map(({ text }) => /^\[package\][^]*?^\s*name\s*=\s*["'](.+?)["']/m.exec(text())?.[1]),
    );
    return crates.size === 0
      ? undefined
      : (file) => crates.has(/\/\.fingerprint\/([^/]+)-[0-9a-f]{16}(\/|$)/.exec(file)?.[1] ?? '');
  },
};
