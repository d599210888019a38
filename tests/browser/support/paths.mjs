// Where the tests find the repository, what it builds, and the shared folder.

import {homedir} from 'node:os';
import {join, resolve} from 'node:path';

export const root = resolve(import.meta.dirname, '../../..');
export const tarball = join(root, 'bazel-bin/web/weldnn.tgz');
export const shared = process.env.WELDNN_SHARED ?? resolve(root, '../shared');
export const cache =
  process.env.WELDNN_CACHE ??
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'weldnn');
