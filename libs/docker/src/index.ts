export * from './engine.js';
export * from './errors.js';
export * from './exec-stream.js';
export * from './labels.js';
