import { collectBuffersCheaply } from '@sessionboxer/link';

import { joinStdio } from '../system/join-stdio.js';
import { LINK_SOCKET, LINK_WINDOW_BYTES } from '../system/sockets.js';

collectBuffersCheaply();

// Node's HTTP/2 reads nothing while a write of its own is pending, so two ends that both send in
// bulk can wait for each other for ever. Taking in all that the runtime may send prevents that.
await joinStdio(LINK_SOCKET, 2 * LINK_WINDOW_BYTES);
