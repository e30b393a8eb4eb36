#include "tree.h"
#include "memory.h"
#include "wire.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// Docker unpacks a layer under a prefix of its own, within the same PATH_MAX.
enum { MAX_PATH_BYTES = PATH_MAX - 256 };

Stack stack_open(char **directories, size_t count) {
  if (count > MAX_LAYERS) unavailable("The image has more than %d layers.", MAX_LAYERS);
  Stack stack = {.count = count};
  for (size_t i = 0; i < count; i++) {
    stack.roots[i] = open(directories[i], O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (stack.roots[i] < 0) unavailable("Cannot open Docker's directory %s: %m.", directories[i]);
  }
  return stack;
}

Node *tree_root(const Stack *stack) {
  Node *root = allocate(1, sizeof *root);
  *root = (Node){.name = "", .mode = S_IFDIR, .is_unsettled = true};
  for (size_t i = 0; i < stack->count; i++) root->layers |= (LayerSet)1 << i;
  return root;
}

const char *node_path(const Node *node, Path *path) {
  if (!node->parent) return "/";
  char *end = path->text + sizeof path->text - 1, *start = end;
  *end = '\0';
  for (; node->parent; node = node->parent) {
    size_t length = strlen(node->name);
    if (end - start + length >= MAX_PATH_BYTES)
      fail("A path is longer than the %d bytes that an image can hold. Shorten or remove ...%s",
           MAX_PATH_BYTES, end - 200);
    start -= length;
    memcpy(start, node->name, length);
    *--start = '/';
  }
  return start;
}

int node_open(const Stack *stack, size_t layer, const Node *node, int flags) {
  Path path;
  const char *relative = node->parent ? node_path(node, &path) + 1 : ".";
  struct open_how how = {
      .flags = flags | O_NOFOLLOW | O_CLOEXEC,
      .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV,
  };
  int file = syscall(SYS_openat2, stack->roots[layer], relative, &how, sizeof how);
  if (file >= 0) return file;
  if (errno == ENOSYS) unavailable("The host lacks openat2, which came with Linux 5.6.");
  if (stack->is_live && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP)) return -1;
  fail_to_read(node);
}

void fail_to_read(const Node *node) {
  Path path;
  fail("Cannot read %s: %m.", node_path(node, &path));
}

bool is_untouched(const Node *before, const Node *now) {
  return before && !before->is_absent && !before->is_unsettled && before->inode == now->inode &&
         before->ctime_ns == now->ctime_ns && before->mode == now->mode;
}

Pairs pairs_of(const Node *before, const Node *after) {
  return (Pairs){
      .next_before = before ? before->children : NULL,
      .before_left = before ? before->child_count : 0,
      .next_after = after ? after->children : NULL,
      .after_left = after ? after->child_count : 0,
  };
}

bool pairs_next(Pairs *pairs) {
  if (!pairs->before_left && !pairs->after_left) return false;
  int order = !pairs->before_left  ? 1
              : !pairs->after_left ? -1
                                   : strcmp(pairs->next_before->name, pairs->next_after->name);
  pairs->before = order <= 0 ? pairs->next_before++ : NULL;
  pairs->after = order >= 0 ? pairs->next_after++ : NULL;
  pairs->before_left -= order <= 0;
  pairs->after_left -= order >= 0;
  return true;
}
