// Finds the files that a box can change without a new ctime: through a shared memory map, or by a
// write that has already begun.
#pragma once
#include "memory.h"
#include "tree.h"

// A box sees other inode numbers than the upper directory has, and a name can be gone. The ctime
// is the same on both sides, and taking a file too many does no harm.
typedef struct {
  int64_t ctime_ns;
  uint64_t size;
} Stamp;

typedef LIST(Stamp) Writers;

// The box's own /proc, given the host's id of its first process.
int processes_open(const char *pid);

Writers writers_mapping(int processes);
Writers writers_mapping_or_holding(int processes);

// For a still box.
bool writers_include(const Writers *writers, const Node *node);
// For a live box, where a write under way changes the size.
bool writers_may_include(const Writers *writers, const Node *node);
