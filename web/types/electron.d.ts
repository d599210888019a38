/** In a preload script, gives the page navigator.ml if it is a secure context. */
export function exposeWebNN(): void;
