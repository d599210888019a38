// Serves folders to a page, on 127.0.0.1.

import {once} from 'node:events';
import {createReadStream} from 'node:fs';
import {stat} from 'node:fs/promises';
import {createServer} from 'node:http';
import {extname, join, normalize} from 'node:path';
import {pipeline} from 'node:stream';

const CONTENT_TYPES = {
  '.css': 'text/css',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.mjs': 'text/javascript',
  '.wasm': 'application/wasm',
};

/** The headers that give a page SharedArrayBuffer, and so threads. */
export const ISOLATED = {
  'Cross-Origin-Embedder-Policy': 'require-corp',
  'Cross-Origin-Opener-Policy': 'same-origin',
};

/**
 * `mounts` maps the start of a path, such as '/' or '/models/', to a folder. The
 * longest match wins. Gives {url, close}.
 */
export async function serve(mounts, headers = {}) {
  const prefixes = Object.keys(mounts).sort((a, b) => b.length - a.length);
  const server = createServer(async (request, response) => {
    try {
      const {pathname} = new URL(request.url, 'http://127.0.0.1');
      const path = normalize(decodeURIComponent(pathname)).replace(
        /\/$/,
        '/index.html',
      );
      const prefix = prefixes.find((start) => path.startsWith(start));
      const file = join(mounts[prefix], path.slice(prefix.length));
      const info = await stat(file);
      if (!info.isFile()) throw new Error(`${file} is no file`);
      const type = CONTENT_TYPES[extname(path)] ?? 'application/octet-stream';
      response.writeHead(200, {
        'Content-Length': info.size,
        'Content-Type': type,
        ...headers,
      });
      // As real servers do, so that a large file starts to arrive at once.
      const body = createReadStream(file, {highWaterMark: 1 << 20});
      pipeline(body, response, () => {});
    } catch {
      response.writeHead(404, headers).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
