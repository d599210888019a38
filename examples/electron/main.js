// Opens the page in a window that has WebNN.
//
// Usage: electron FOLDER MODEL.onnx LABELS.txt

import {dirname, join} from 'node:path';
import {fileURLToPath, pathToFileURL} from 'node:url';

import {BrowserWindow, app, net, protocol} from 'electron';

const here = import.meta.dirname;
const runtime = dirname(
  fileURLToPath(import.meta.resolve('onnxruntime-web/all')),
);
const [model, labels] = process.argv.slice(-2);

/** @param {string} path */
function fileFor(path) {
  if (path === '/model.onnx') return model;
  if (path === '/labels.txt') return labels;
  return join(path.startsWith('/ort') ? runtime : join(here, 'page'), path);
}

// Only a secure context has WebNN.
protocol.registerSchemesAsPrivileged([
  {
    scheme: 'app',
    privileges: {secure: true, standard: true, supportFetchAPI: true},
  },
]);

app.whenReady().then(() => {
  protocol.handle('app', ({url}) =>
    net.fetch(pathToFileURL(fileFor(new URL(url).pathname)).href),
  );
  const window = new BrowserWindow({
    width: 900,
    height: 600,
    autoHideMenuBar: true,
    webPreferences: {
      preload: join(here, 'preload.mjs'),
      contextIsolation: true,
      // A sandboxed preload cannot load an addon.
      sandbox: false,
      spellcheck: false,
    },
  });
  window.loadURL('app://example/index.html');
});
