import { withDeadline } from '@sessionboxer/docker';
import { measureOf } from './helper/conversation.js';
import type { Host } from './host.js';

/** Docker's own figure adds up files' lengths, which is far too little for many small ones. */
export async function weigh({ docker, store, helper }: Host, container: string): Promise<number> {
  const box = await withDeadline(docker.getContainer(container).inspect());
  return helper.run(async (conversation) => {
    const notes = await conversation.ask('weigh', await store.upperDirectory(conversation, box));
    const holeBytes = Number(notes.find(({ kind }) => kind === 'holeBytes')?.text);
    return measureOf(notes).diskBytes - holeBytes;
  });
}
