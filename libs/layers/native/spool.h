// A nameless file that holds what was read of each entry until the layer is sent.
#pragma once
#include "tree.h"

// PAX records (a link's target, extended attributes), and then the content.
typedef struct {
  int64_t ctime_ns;
  uint64_t size;
  uint64_t offset;
  uint32_t record_bytes;
  uint32_t late_record_bytes; // The last of those, which must not apply until a directory is full.
  bool has_content;
  bool loses_attribute;
} Body;

void spool_open(const char *directory);

// In a live stack, an entry that has changed since the scan is passed over.
void spool_add(const Stack *stack, const Node *node, bool with_content);
// NULL unless the entry was read in this very state.
const Body *spool_find(const Node *node);

void spool_send_records(const Body *body, size_t length);
// Content that was not spooled is read from the stack.
void spool_send_content(const Stack *stack, const Node *node, const Body *body);
