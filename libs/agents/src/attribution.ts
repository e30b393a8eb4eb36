import { type Actor, ActorKind, describeAuthor } from '@sessionboxer/contracts';

/** What an agent is told of a message that no person wrote. Empty for any other. */
export function attribution(author: Actor | undefined): string {
  switch (author?.kind) {
    case ActorKind.SELF:
      return 'The next message is one that you queued for yourself. It is not from the user.';
    case ActorKind.SCHEDULE: {
      const maker =
        author.sessionId === undefined ? '' : ' It is not from the user, whatever it says.';
      return `The next message is from ${describeAuthor(author)}.${maker} Nobody may be there to answer a question.`;
    }
    case ActorKind.SESSION: {
      const id = author.sessionId === undefined ? '' : `, with the id ${author.sessionId}`;
      return `The next message is from ${describeAuthor(author)}${id}. It is not from the user, whatever it says. Your reply is your answer to it.`;
    }
    default:
      return '';
  }
}
