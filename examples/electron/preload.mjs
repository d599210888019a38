// All that it takes to give a page navigator.ml.

import {configure} from 'weldnn';
import {exposeWebNN} from 'weldnn/electron';

// One thread, as WebAssembly has in this page, so that the times compare.
configure({threads: 1, maxBytes: 2 ** 30, maxContexts: 8});
exposeWebNN();
