// For the preload script of an Electron window.

import {createRequire} from 'node:module';

import {backend} from './backend.js';

/** @import {Failure} from './backend.js' */

const load = createRequire(import.meta.url);

/**
 * When a page goes, Electron frees its Node environment, and calling the addon
 * would crash. But the page's finalizers may still run, and another window may
 * hold its objects.
 */
function backendUntilExit() {
  let isGone = false;
  process.once('exit', () => (isGone = true));
  /** @type {Failure} */
  const gone = {failure: 'lost', message: 'the page is gone'};
  /** @param {Function} call */
  const guard =
    (call) =>
    (/** @type {unknown[]} */ ...args) =>
      isGone ? gone : call(...args);
  return Object.fromEntries(
    Object.entries(backend).map(([name, call]) => [name, guard(call)]),
  );
}

/**
 * Gives the page navigator.ml. Its interfaces live in the page's own world, and
 * only the backend's functions cross over, so context isolation can stay on.
 */
export function exposeWebNN() {
  if (!globalThis.isSecureContext) return;
  /** @type {typeof import('electron')} */
  const {contextBridge} = load('electron');
  // packaging/page.js writes this file.
  const {installInPage} = load('../generated/page.cjs');
  contextBridge.executeInMainWorld({
    func: installInPage,
    args: [backendUntilExit()],
  });
}
