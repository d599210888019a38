// A worker of `load({threads})`. It answers its one message once it is ready,
// and then serves the board until it is terminated.

import {Board, instantiate} from './thread.mjs';

/**
 * @param {{seat: import('./thread.mjs').Seat, board: SharedArrayBuffer}} message
 * @param {{postMessage(error: string): void}} port
 */
async function start({seat, board}, port) {
  let call;
  try {
    call = await instantiate(seat);
  } catch (error) {
    return port.postMessage(String(error));
  }
  port.postMessage('');
  new Board(board, seat).serve(call);
}

const parentPort = globalThis.process?.getBuiltinModule?.(
  'node:worker_threads',
).parentPort;
if (parentPort) {
  parentPort.once('message', (message) => start(message, parentPort));
} else {
  self.onmessage = ({data}) => start(data, self);
}
