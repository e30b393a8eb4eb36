// A stack of overlay directories, and the tree of entries that it shows.
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

enum { MAX_LAYERS = 128 };
typedef unsigned __int128 LayerSet;

typedef struct {
  int roots[MAX_LAYERS]; // Bottom first.
  size_t count;
  bool is_upper; // A box's own layer: its whiteouts matter, and it may hold what no image can.
  bool is_live;  // The box runs, so an entry may vanish at any moment.
} Stack;

typedef enum { KEPT, LEFT_OUT_SOCKET, LEFT_OUT_NAME, LEFT_OUT_SPARSE } Omission;

typedef struct Node {
  LayerSet layers; // For a directory, all that may add to it.
  const char *name;
  struct Node *parent;
  struct Node *children; // Sorted by name.
  uint64_t inode;
  uint64_t size; // For a device, its number.
  int64_t ctime_ns;
  int64_t mtime_s;
  uint32_t child_count;
  uint32_t mode, uid, gid;
  uint32_t hole_mib;
  uint8_t layer; // The one that supplies the entry.
  uint8_t omission;
  bool is_absent : 1;    // A whiteout, or left out.
  bool is_linked : 1;    // The file has other names.
  bool is_opaque : 1;    // The directory hides its namesakes in lower layers.
  bool is_copied_up : 1; // The directory has namesakes in lower layers.
  bool is_unsettled : 1; // It can change without getting another ctime.
  bool is_selected : 1;  // It goes into the new layer.
  bool needs_marker : 1; // It goes there as an opaque directory.
} Node;

// The path from the root, with a leading slash.
typedef struct {
  char text[PATH_MAX];
} Path;

Stack stack_open(char **directories, size_t count);
Node *tree_root(const Stack *stack);
const char *node_path(const Node *node, Path *path);

// Never follows a link. Gives -1 only in a live stack, for an entry that has gone.
int node_open(const Stack *stack, size_t layer, const Node *node, int flags);
_Noreturn void fail_to_read(const Node *node);

static inline int64_t nanoseconds(struct timespec time) {
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static inline bool is_directory(const Node *node) {
  return node && !node->is_absent && S_ISDIR(node->mode);
}

static inline uint64_t content_bytes(const Node *node) {
  return S_ISREG(node->mode) ? node->size : 0;
}

// True if nothing has touched the entry since it was recorded as `before`.
bool is_untouched(const Node *before, const Node *now);

// Walks the children of two directories by name. Either directory, and so either side, may be NULL.
typedef struct {
  Node *before, *after;
  Node *next_before, *next_after;
  size_t before_left, after_left;
} Pairs;

Pairs pairs_of(const Node *before, const Node *after);
bool pairs_next(Pairs *pairs);
