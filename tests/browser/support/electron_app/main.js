// Opens the address that is its last argument, in a window that has WebNN.

import {join} from 'node:path';

import {BrowserWindow, app} from 'electron';

app.whenReady().then(() => {
  const webPreferences = {
    preload: join(import.meta.dirname, 'preload.mjs'),
    sandbox: false,
    spellcheck: false,
  };
  new BrowserWindow({webPreferences}).loadURL(process.argv.at(-1));
});
