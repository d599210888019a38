// Starts Electron on a display of its own, and drives it with Playwright.

import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {existsSync, mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';

import {chromium} from 'playwright-core';

import {QUIET_FLAGS} from './chromium.mjs';
import {cache, root, shared} from './paths.mjs';
import {serve} from './server.mjs';

const finder = join(shared, 'electron-path');

/** Why tests that need Electron are skipped, or false. */
export const noElectron =
  !process.env.ELECTRON && !existsSync(finder) && `no $ELECTRON, nor ${finder}`;

export const electronPath = () =>
  process.env.ELECTRON ?? execFileSync(finder, {encoding: 'utf8'}).trim();

function debuggerAddress(child) {
  return new Promise((resolve, reject) => {
    let log = '';
    // Some versions of xvfb-run send both streams to one.
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => {
        log += text;
        const found = /DevTools listening on (\S+)\s/.exec(log);
        if (found) resolve(found[1]);
      });
    }
    child.on('error', reject);
    child.on('exit', () => reject(new Error(`Electron has ended:\n${log}`)));
  });
}

/** Gives {page, close} for the first window of the app in `folder`. */
export async function launchElectron(folder, ...args) {
  const electron = electronPath();
  const scratch = mkdtempSync(join(tmpdir(), 'weldnn-electron-'));
  const flags = [
    ...QUIET_FLAGS,
    ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
    '--remote-debugging-port=0',
    `--user-data-dir=${scratch}`,
  ];
  const child = spawn('xvfb-run', ['-a', electron, ...flags, folder, ...args], {
    detached: true,
    env: {...process.env, TMPDIR: scratch},
  });
  const ended = once(child, 'close');
  async function close() {
    if (child.exitCode === null) process.kill(-child.pid);
    await ended;
    rmSync(scratch, {recursive: true, maxRetries: 5});
  }
  try {
    const browser = await chromium.connectOverCDP(await debuggerAddress(child));
    const [context] = browser.contexts();
    const page = context.pages()[0] ?? (await context.waitForEvent('page'));
    await page.waitForURL((url) => url.protocol !== 'about:');
    return {page, close};
  } catch (error) {
    await close();
    throw error;
  }
}

/**
 * Gives {page, close} for an empty page from 127.0.0.1 that has WebNN. Its
 * server has the repository at /, and the models at /models/.
 */
export async function openPageWithWebNN(mounts = {}) {
  const app = 'tests/browser/support/electron_app';
  const server = await serve({
    '/': root,
    '/models/': join(cache, 'models'),
    ...mounts,
  });
  const {page, close} = await launchElectron(
    join(root, app),
    `${server.url}${app}/page.html`,
  ).catch((error) => {
    server.close();
    throw error;
  });
  return {page, close: () => close().finally(server.close)};
}

/** As openModel of onnxruntime.mjs, in such a page. */
export async function openModelInPage(page, model, provider) {
  const opened = await page.evaluateHandle(
    async ([url, ...args]) => (await import(url)).openModel(...args),
    ['/tests/browser/support/onnxruntime.mjs', model, provider],
  );
  return {
    error: () => opened.evaluate((it) => it.error()),
    time: (seconds) => opened.evaluate((it, x) => it.time(x), seconds),
    release: () => opened.evaluate((it) => it.release()),
  };
}
