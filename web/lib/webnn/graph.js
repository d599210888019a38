import {Interface, illegalConstructor} from './interface.js';

/** @import {OwnedResource} from './resource.js' */

export class MLGraph {
  constructor() {
    illegalConstructor();
  }

  destroy() {
    graphs.of(this).end('the graph has been destroyed');
  }
}

/** @type {Interface<OwnedResource>} */
export const graphs = new Interface('MLGraph', MLGraph);
