// Where turns are taken. A host has a `title`, `takeTurn(job)` and `close()`,
// and `urlOf(folder)` for the job's folders.

import {execFile, execFileSync} from 'node:child_process';
import {join} from 'node:path';
import {setTimeout} from 'node:timers/promises';
import {pathToFileURL} from 'node:url';
import {promisify} from 'node:util';

import {launchChromium} from '../../../tests/browser/support/chromium.mjs';
import {root} from '../../../tests/browser/support/paths.mjs';
import {ISOLATED, serve} from '../../../tests/browser/support/server.mjs';

/** Each turn has a new page, with an empty cache. */
export async function inChromium(folders) {
  const mounts = Object.fromEntries(folders.map((x, i) => [`/${i}/`, x]));
  const server = await serve({'/': root, ...mounts}, ISOLATED);
  const browser = await launchChromium().catch((error) => {
    server.close();
    throw error;
  });
  return {
    title: `Chromium ${browser.version()}`,
    urlOf: (folder) => `${server.url}${folders.indexOf(folder)}/`,
    async takeTurn(job) {
      const page = await browser.newPage();
      await setTimeout(500); // Until the last page's process has gone.
      const query = new URLSearchParams({job: JSON.stringify(job)});
      await page.goto(`${server.url}tools/benchmark/wasm/?${query}`);
      const turn = await page.evaluate(() => self.turn);
      await page.close();
      return turn;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/** Each turn has a new process of the program `node`. */
export function inNode(node) {
  const script = join(import.meta.dirname, 'process.mjs');
  return {
    title: `Node ${execFileSync(node, ['--version'], {encoding: 'utf8'}).trim()}`,
    urlOf: (folder) => `${pathToFileURL(folder)}/`,
    async takeTurn(job) {
      const {stdout} = await promisify(execFile)(
        node,
        [script, JSON.stringify(job)],
        {maxBuffer: 1 << 26},
      );
      return JSON.parse(stdout);
    },
    close() {},
  };
}
