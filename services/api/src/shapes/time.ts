import { type Timestamp, timestampDate } from '@bufbuild/protobuf/wkt';
import { present } from '@sessionboxer/contracts';
import { z } from 'zod';

export const timeView = z.string().meta({ format: 'date-time' });

export function presentTime(timestamp: Timestamp | undefined): string {
  return timestampDate(present(timestamp, 'time')).toISOString();
}
