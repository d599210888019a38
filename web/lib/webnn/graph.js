import {backend} from '../backend.js';
import {recordOf} from './conversions.js';
import {toShape} from './descriptor.js';
import {Interface, illegalConstructor} from './interface.js';

/** @import {OwnedResource} from './resource.js' */

const DEVICES = Object.freeze(['cpu']);
const toNamedShapes = recordOf(toShape);

export class MLGraph {
  constructor() {
    illegalConstructor();
  }

  get devices() {
    graphs.of(this);
    return DEVICES;
  }

  /** @param {unknown} inputShapes */
  computeShapes(inputShapes) {
    const graph = graphs.of(this);
    const shapes = toNamedShapes(inputShapes, 'inputShapes');
    graph.checkAlive();
    return Object.fromEntries(
      graph.context.take(backend.computeShapes(graph.id, shapes)),
    );
  }

  destroy() {
    graphs.of(this).end('the graph has been destroyed');
  }
}

/** @type {Interface<OwnedResource>} */
export const graphs = new Interface('MLGraph', MLGraph);
