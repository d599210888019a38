// Serves folders to a page, on 127.0.0.1.

import {once} from 'node:events';
import {readFile} from 'node:fs/promises';
import {createServer} from 'node:http';
import {extname, join, normalize} from 'node:path';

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
      const body = await readFile(
        join(mounts[prefix], path.slice(prefix.length)),
      );
      const type = CONTENT_TYPES[extname(path)] ?? 'application/octet-stream';
      response.writeHead(200, {
        'Content-Length': body.length,
        'Content-Type': type,
        ...headers,
      });
      response.end(body);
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
