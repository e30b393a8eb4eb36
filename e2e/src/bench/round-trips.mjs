// Runs in a box. It times a bare round trip over the link and a call of whoami, turn about.
import { spawn } from 'node:child_process';
import { connect } from 'node:net';
import { performance } from 'node:perf_hooks';
import { createInterface } from 'node:readline';

const WARM_UP = 80;
const [calls, echoAddress, shimProgram, ...shimArguments] = process.argv.slice(1);
const CALL = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name: 'whoami' },
});

function timer(input, output, expected) {
  const lines = createInterface(output)[Symbol.asyncIterator]();
  return async (request = `${CALL}\n`) => {
    const startedAt = performance.now();
    input.write(request);
    while (!(await lines.next()).value.includes(expected));
    return performance.now() - startedAt;
  };
}

const tunnel = connect({ host: '127.77.0.1', port: 3128, noDelay: true });
const bare = timer(tunnel, tunnel, 'whoami');
await bare(`CONNECT ${echoAddress} HTTP/1.1\r\nHost: ${echoAddress}\r\n\r\n${CALL}\n`);
const shim = spawn(shimProgram, shimArguments);
const whoami = timer(shim.stdin, shim.stdout, 'structuredContent');

const times = { bare: [], whoami: [] };
for (let call = -WARM_UP; call < Number(calls); call++) {
  const [bareMs, whoamiMs] = [await bare(), await whoami()];
  if (call < 0) continue;
  times.bare.push(bareMs);
  times.whoami.push(whoamiMs);
}
console.log(JSON.stringify(times));
shim.kill();
tunnel.destroy();
