import { startupSnapshot } from 'node:v8';

export interface WarmProgram {
  /** Loads what is slow to load and the same everywhere. It must not look at the machine. */
  preload(): Promise<unknown>;
  run(): Promise<void>;
}

/** Runs a program, unless Node is making its startup snapshot, in which it is then ready to run. */
export function warmStart(program: WarmProgram): void {
  if (!startupSnapshot.isBuildingSnapshot()) return void program.run();
  void program.preload();
  startupSnapshot.setDeserializeMainFunction(() => void program.run());
}
