export * from './attribution.js';
export * from './agent-definition.js';
export * from './agent-launch.js';
export * from './briefing.js';
export * from './built-in-agents.js';
export * from './session-facts.js';
