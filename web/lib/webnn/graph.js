import {Interface, illegalConstructor} from './interface.js';

/** @import {OwnedResource} from './resource.js' */

const DEVICES = Object.freeze(['cpu']);

export class MLGraph {
  constructor() {
    illegalConstructor();
  }

  get devices() {
    graphs.of(this);
    return DEVICES;
  }

  destroy() {
    graphs.of(this).end('the graph has been destroyed');
  }
}

/** @type {Interface<OwnedResource>} */
export const graphs = new Interface('MLGraph', MLGraph);
