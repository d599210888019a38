// Starts and ends the workers of one model.

import {Board} from './thread.mjs';

/** @typedef {import('./thread.mjs').Seat} Seat */

export const canShareMemory = () =>
  typeof SharedArrayBuffer === 'function' &&
  globalThis.crossOriginIsolated !== false;

/**
 * @param {(error: string) => void} onAnswer Gets '' once the worker is ready.
 * @returns {{postMessage(message: object): void, terminate(): unknown}}
 */
function createWorker(onAnswer) {
  if (typeof Worker === 'function') {
    // Bundlers recognize a worker by exactly this spelling.
    const worker = new Worker(new URL('./worker.mjs', import.meta.url), {
      type: 'module',
    });
    worker.onmessage = ({data}) => onAnswer(data);
    worker.onerror = ({message}) => onAnswer(message || 'it did not load');
    return worker;
  }
  const node = process.getBuiltinModule('node:worker_threads');
  const url = new URL('./worker.mjs', import.meta.url);
  // Some of the parent's options, such as --input-type, would stop a worker.
  const worker = new node.Worker(url, {execArgv: []});
  worker.once('error', ({message}) => onAnswer(message));
  worker.once('message', (error) => {
    worker.unref(); // So that an idle model lets the process end.
    onAnswer(error);
  });
  return worker;
}

export class Team {
  /** @type {{terminate(): unknown}[]} */
  #workers = [];

  /** @param {number} threads With the caller's. */
  constructor(threads) {
    this.board = Board.create(threads);
  }

  /**
   * @param {Seat} seat
   * @returns {Promise<void>}
   */
  hire(seat) {
    return new Promise((resolve, reject) => {
      const worker = createWorker((error) => {
        if (!error) return resolve();
        reject(new Error(`worker.mjs: cannot start: ${error}`));
      });
      this.#workers.push(worker);
      worker.postMessage({seat, board: this.board.buffer});
    });
  }

  dismiss() {
    for (const worker of this.#workers.splice(0)) worker.terminate();
  }
}
