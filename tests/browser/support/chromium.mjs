// Starts the system's Chromium under Playwright.

import {existsSync} from 'node:fs';
import {delimiter, join} from 'node:path';

import {chromium} from 'playwright-core';

/** Keeps Chromium, or Electron, from calling home. */
export const QUIET_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
];

/** Gives a headless Browser: $CHROMIUM, or else the one on PATH. */
export function launchChromium(args = []) {
  const executablePath =
    process.env.CHROMIUM ??
    process.env.PATH.split(delimiter)
      .map((folder) => join(folder, 'chromium'))
      .find(existsSync);
  if (!executablePath) throw new Error('found no chromium; set $CHROMIUM');
  return chromium.launch({executablePath, args: [...QUIET_FLAGS, ...args]});
}
