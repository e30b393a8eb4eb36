import { writeFileSync } from 'node:fs';
import { reference, REFERENCE_FILE } from './reference.js';

writeFileSync(REFERENCE_FILE, reference());
