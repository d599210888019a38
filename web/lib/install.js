// Importing this defines navigator.ml and WebNN's interfaces.

import {installGlobals} from './webnn/globals.js';

installGlobals();
