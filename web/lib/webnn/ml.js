import {backend} from '../backend.js';
import {contexts} from './context.js';
import {enumOf, membersOf} from './conversions.js';
import {Interface, illegalConstructor} from './interface.js';
import {ContextResource} from './resource.js';

const toPowerPreference = enumOf(['default', 'high-performance', 'low-power']);

/** @param {string} message */
function notSupported(message) {
  return new DOMException(message, 'NotSupportedError');
}

export class ML {
  constructor() {
    illegalConstructor();
  }

  /** @param {unknown} options */
  async createContext(options = {}) {
    entryPoints.of(this);
    if (Object.prototype.toString.call(options) === '[object GPUDevice]') {
      throw notSupported('WeldNN runs on the CPU, and cannot use a GPUDevice');
    }
    const member = membersOf(options, 'options');
    const accelerated = member('accelerated', Boolean) ?? true;
    member('powerPreference', toPowerPreference);
    await backend.nextTask();
    const id = backend.createContext();
    if (typeof id !== 'number') throw notSupported(id.message);
    return contexts.wrap({context: new ContextResource(id), accelerated});
  }
}

/** @type {Interface<null>} */
const entryPoints = new Interface('ML', ML);

export const ml = entryPoints.wrap(null);
