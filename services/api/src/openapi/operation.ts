import { applyDecorators, HttpCode } from '@nestjs/common';
import { ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { z } from 'zod';

const MEANINGS = {
  200: 'Done.',
  201: 'Created.',
  202: 'Taken. The body shows how far the work is.',
  204: 'Done.',
} as const;

/** What a route does and answers, for the server and for the OpenAPI document alike. */
export function Operation(
  summary: string,
  status: keyof typeof MEANINGS,
  view?: z.ZodType,
): MethodDecorator {
  return applyDecorators(
    HttpCode(status),
    ApiOperation({ summary }),
    ApiResponse({ status, description: MEANINGS[status], standardSchema: view }),
  );
}
