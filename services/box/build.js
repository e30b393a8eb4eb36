import { rmSync } from 'node:fs';
import { KIT } from '@sessionboxer/link';
import { build } from 'esbuild';

const PTY = `${KIT.agentModules}/@lydell/node-pty/index.js`;

/** Leaves to the running Node what no bundle can hold. */
const atRunTime = {
  name: 'at-run-time',
  setup(bundler) {
    const namespace = 'run-time';
    bundler.onResolve({ filter: /^node:|^@lydell\/node-pty$/ }, ({ path }) => ({
      path,
      namespace,
    }));
    // An `import` would load all that the module could ever need, as all of `fetch` for `node:http`.
    bundler.onLoad({ filter: /^node:/, namespace }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule('${path}');`,
    }));
    // It has a native part, which the kit installs for the box's architecture.
    bundler.onLoad({ filter: /node-pty/, namespace }, () => ({
      contents: `module.exports = process.getBuiltinModule('node:module').createRequire('${PTY}')('${PTY}');`,
    }));
  },
};

const bundle = (names, options) =>
  build({
    absWorkingDir: import.meta.dirname,
    entryPoints: names.map((name) => `src/bin/${name}.ts`),
    outdir: 'dist',
    bundle: true,
    platform: 'node',
    target: 'node24',
    conditions: ['source'],
    plugins: [atRunTime],
    // Less to parse at each start. Names stay, for stack traces.
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: 'warning',
    ...options,
  });

rmSync(new URL('dist', import.meta.url), { recursive: true, force: true });
// Node makes a startup snapshot only of one CommonJS file.
await bundle(['daemon', 'desktop-mcp', 'mcp-shim'], {
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  banner: { js: "'use strict';" },
});
await bundle(
  ['bridge', 'download', 'guest-download', 'mcp-over-http', 'saved-cost', 'shell-agent', 'unpack'],
  {
    format: 'esm',
    outExtension: { '.js': '.mjs' },
    splitting: true,
    // The CommonJS packages in a bundle call `require` for Node's own modules.
    banner: {
      js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);",
    },
  },
);
