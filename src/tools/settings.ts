// Reads settings files for the tools' modules. Those are loaded at every start, so they are handed these parsers.
import path from 'node:path';
import { parseTsconfig, type TsConfigJsonResolved } from 'get-tsconfig';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { isRecord } from '../base/collections.js';

/** A file that is missing or broken has no settings. The tool itself will say so. */
export interface SettingsReader {
  /** With all that it extends, as far as that is installed. */
  tsconfig(file: string): TsConfigJsonResolved | undefined;
  /** The table with these keys, as in `tool.mypy`. */
  toml(file: string, keys: string): Record<string, unknown> | undefined;
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Files are relative to `folder`. */
export const settingsIn = (folder: string, textOf: (file: string) => string | undefined): SettingsReader => ({
  tsconfig(file) {
    const full = path.resolve(folder, file);
    const text = textOf(full);
    return text === undefined
      ? undefined
      : (attempt(() => parseTsconfig(full)) ?? (parseJson(text) as TsConfigJsonResolved));
  },
  toml(file, keys) {
    const whole = attempt(() => parseToml(textOf(path.resolve(folder, file)) ?? ''));
    const table = keys
      .split('.')
      .filter(Boolean)
      .reduce<unknown>((outer, key) => (isRecord(outer) ? outer[key] : undefined), whole);
    return isRecord(table) ? table : undefined;
  },
});
