// For the preload script of an Electron window.

import {createRequire} from 'node:module';

import {backend} from './backend.js';

const load = createRequire(import.meta.url);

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
  contextBridge.executeInMainWorld({func: installInPage, args: [backend]});
}
