export * from './eventually.js';
export * from './given.js';
export * from './required-setting.js';
export * from './test-database.js';
export * from './full-run.js';
