// Lists the paths in which two images differ. A directory's path ends in a slash.
#include "commands.h"
#include "images.h"
#include "memory.h"
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_BYTES = 128 * 1024 };

typedef struct {
  const char *kind;
  const char *path;
  bool is_directory;
} Change;

typedef LIST(Change) Changes;

static int open_content(const Stack *stack, const Node *node) {
  return node_open(stack, node->layer, node, S_ISLNK(node->mode) ? O_PATH : O_RDONLY);
}

// A link's content is its target, which always fits one chunk.
static void read_chunk(int file, const Node *node, char *chunk, size_t length) {
  ssize_t count =
      S_ISLNK(node->mode) ? readlinkat(file, "", chunk, length) : read(file, chunk, length);
  if (count != (ssize_t)length) fail_to_read(node);
}

static bool has_same_content(const Images *images, const Node *before, const Node *after) {
  static char old_chunk[CHUNK_BYTES], new_chunk[CHUNK_BYTES];
  int old_file = open_content(&images->before, before);
  int new_file = open_content(&images->after, after);
  bool is_same = true;
  for (uint64_t done = 0; is_same && done < after->size; done += CHUNK_BYTES) {
    size_t length = smaller(after->size - done, CHUNK_BYTES);
    read_chunk(old_file, before, old_chunk, length);
    read_chunk(new_file, after, new_chunk, length);
    is_same = memcmp(old_chunk, new_chunk, length) == 0;
  }
  close(old_file);
  close(new_file);
  return is_same;
}

static bool is_equal(const Images *images, const Node *before, const Node *after) {
  if (before->mode != after->mode || before->uid != after->uid || before->gid != after->gid)
    return false;
  if (S_ISDIR(after->mode)) return true;
  if (before->size != after->size) return false;
  return !(S_ISREG(after->mode) || S_ISLNK(after->mode)) || has_same_content(images, before, after);
}

// Not inlined, so that the path's buffer is no part of each level of the recursion.
static __attribute__((noinline)) void record(Changes *changes, const char *kind, const Node *node) {
  Path path;
  append(changes, ((Change){kind, duplicate(node_path(node, &path)), is_directory(node)}));
}

static void compare(const Images *images, Changes *changes, Node *before, Node *after) {
  for (Pairs pair = images_descend(images, before, after); pairs_next(&pair);) {
    if (images_share(images, pair.before, pair.after)) continue;
    if (!pair.before) record(changes, "added", pair.after);
    else if (!pair.after) record(changes, "removed", pair.before);
    else if (!is_equal(images, pair.before, pair.after)) record(changes, "changed", pair.after);
    compare(images, changes, pair.before, pair.after);
  }
}

static int by_path(const void *left, const void *right) {
  return strcmp(((const Change *)left)->path, ((const Change *)right)->path);
}

void images_diff(Request request) {
  Images images = images_open(request);
  Changes changes = {0};
  compare(&images, &changes, images.before_root, images.after_root);
  if (changes.count) qsort(changes.items, changes.count, sizeof(Change), by_path);
  for (Change *change = changes.items; change < changes.items + changes.count; change++)
    wire_note(change->kind, "%s%s", change->path, change->is_directory ? "/" : "");
}
