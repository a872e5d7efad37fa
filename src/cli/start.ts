#!/usr/bin/env node
// Starts the bundled command. A hook starts it from the code that V8 compiled for an earlier one.
import fs from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';
import { stampOf, StartCache } from '../base/start-cache.js';

/** The build makes this file one function, in ASCII, so that its text needs neither wrapping nor decoding. */
const main = path.join(__dirname, 'main.cjs');
const isHook = process.argv.includes('--staged') && !process.argv.includes('--cold');
const cache = isHook
  ? new StartCache(`code-${fs.statSync(main).ino}`, Buffer.from(stampOf(main)), process.cwd())
  : undefined;
const cachedData = cache?.read();
const script = new vm.Script(fs.readFileSync(main, 'latin1'), { filename: main, cachedData });

// At the end, since a function is compiled when it is first called.
if (cache && (!cachedData || script.cachedDataRejected)) {
  process.once('exit', (exitCode) => exitCode === 0 && cache.write(script.createCachedData()));
}
(script.runInThisContext() as (load: unknown, filename: string) => void)(require, main);
