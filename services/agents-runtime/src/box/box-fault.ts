/** The box cannot go on. The message is for its user: the reason, and the next step. */
export class BoxFault extends Error {}
