import type { BoxSource } from '@sessionboxer/contracts';
import type { Docker } from '@sessionboxer/docker';
import { DAEMON_COMMAND, RUN_DIR } from '@sessionboxer/link';
import type { RuntimeConfig } from '../config.js';
import { withGuest } from '../guests/guest-container.js';
import { besideDockerd, SYSBOX } from './inner-docker.js';

const CPU_PERIOD_MICROSECONDS = 100_000;

/** It says nothing of the session, since a snapshot would inherit that. */
export function containerSpec(
  source: BoxSource,
  kit: Docker.MountSettings,
  config: RuntimeConfig,
): Docker.ContainerCreateOptions {
  const { image, docker } = source;
  const memoryBytes = config.SESSIONBOXER_BOX_MEMORY_MB * 1024 * 1024;
  const spec: Docker.ContainerCreateOptions = {
    Image: image,
    Entrypoint: [''],
    Cmd: docker ? besideDockerd(DAEMON_COMMAND) : DAEMON_COMMAND,
    User: '0',
    Hostname: 'localhost',
    HostConfig: {
      Init: true,
      NetworkMode: 'none',
      Mounts: [kit],
      Tmpfs: { [RUN_DIR]: 'mode=755,size=16m' },
      Memory: memoryBytes,
      MemorySwap: memoryBytes,
      // Unlike NanoCpus, a quota may be more than the host has.
      CpuPeriod: CPU_PERIOD_MICROSECONDS,
      CpuQuota: Math.round(config.SESSIONBOXER_BOX_CPUS * CPU_PERIOD_MICROSECONDS),
      PidsLimit: config.SESSIONBOXER_BOX_PIDS,
      Runtime: docker ? SYSBOX : config.SESSIONBOXER_BOX_RUNTIME,
      LogConfig: { Type: 'json-file', Config: { 'max-size': '1m' } },
    },
  };
  return withGuest(spec, source, config.SESSIONBOXER_GUEST_KVM === 'on');
}
