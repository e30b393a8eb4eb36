// The two encodings of the tar format: header blocks and PAX records.
#pragma once
#include "tree.h"

enum { TAR_BLOCK_BYTES = 512, TAR_NAME_BYTES = 100 };

typedef void Sink(const void *bytes, size_t length);

void pax_record(Sink *sink, const char *key, const char *value, size_t value_length);
size_t pax_record_bytes(const char *key, size_t value_length);

// Names are cut to fit: a longer one needs a record before this block.
void pax_header(Sink *sink, char type, const char *name, const char *link, uint64_t size,
                const Node *node);
