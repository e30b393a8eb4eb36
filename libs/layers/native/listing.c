#include "listing.h"
#include "memory.h"
#include "wire.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MIB = 1024 * 1024, MAX_HOLE_MIB = 256, MAX_ENTRIES = 6000000, STAT_BLOCK_BYTES = 512 };

typedef LIST(Node) Entries;

static atomic_size_t entries_held;

// A filesystem that compresses also uses fewer blocks than the size suggests, so ask it.
static uint32_t hole_mib(const Stack *stack, const Node *node, const struct stat *status) {
  int64_t missing_mib = (status->st_size - status->st_blocks * STAT_BLOCK_BYTES) / MIB;
  if (missing_mib <= 0) return 0;
  // Only a still tree is sure to hold the same file a moment later.
  if (stack->is_live) return smaller(missing_mib, UINT32_MAX);
  int file = node_open(stack, 0, node, O_RDONLY | O_NONBLOCK);
  bool has_holes = lseek(file, 0, SEEK_HOLE) < status->st_size;
  close(file);
  return has_holes ? smaller(missing_mib, UINT32_MAX) : 0;
}

static Omission omission_of(const Node *node) {
  if (strncmp(node->name, ".wh.", 4) == 0) return LEFT_OUT_NAME;
  if (S_ISSOCK(node->mode)) return LEFT_OUT_SOCKET;
  return node->hole_mib > MAX_HOLE_MIB ? LEFT_OUT_SPARSE : KEPT;
}

static void add_entry(const Stack *stack, int handle, Node node, Entries *entries) {
  struct stat status;
  if (fstatat(handle, node.name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
    if (stack->is_live && errno == ENOENT) return;
    fail_to_read(&node);
  }
  bool is_device = S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode);
  node.layers = (LayerSet)1 << node.layer;
  node.inode = status.st_ino;
  node.size = is_device ? status.st_rdev : (uint64_t)status.st_size;
  node.ctime_ns = nanoseconds(status.st_ctim);
  node.mtime_s = status.st_mtime;
  node.mode = status.st_mode;
  node.uid = status.st_uid;
  node.gid = status.st_gid;
  node.is_linked = !S_ISDIR(status.st_mode) && status.st_nlink > 1;
  if (stack->is_upper) {
    if (S_ISREG(node.mode)) node.hole_mib = hole_mib(stack, &node, &status);
    node.omission = omission_of(&node);
  }
  node.is_absent = node.omission != KEPT || (S_ISCHR(status.st_mode) && status.st_rdev == 0);
  if (entries->count == MAX_ENTRIES) unavailable("A directory has too many files to list.");
  append(entries, node);
}

static void read_overlay_marks(int handle, Node *directory) {
  char value = 0;
  fgetxattr(handle, "trusted.overlay.opaque", &value, 1);
  directory->is_opaque = value == 'y' && directory->parent;
  directory->is_copied_up =
      !directory->parent || fgetxattr(handle, "trusted.overlay.origin", NULL, 0) >= 0;
  if (fgetxattr(handle, "trusted.overlay.redirect", NULL, 0) >= 0)
    unavailable("The host's overlayfs has redirect_dir on, and a directory was renamed with it.");
}

static void read_layer(const Stack *stack, size_t layer, Node *directory, Entries *entries) {
  int handle = node_open(stack, layer, directory, O_RDONLY | O_DIRECTORY);
  if (handle < 0) return;
  read_overlay_marks(handle, directory);
  DIR *stream = fdopendir(handle);
  if (!stream) fail_to_read(directory);
  for (struct dirent *entry; errno = 0, entry = readdir(stream);) {
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
    Node node = {.name = duplicate(entry->d_name), .parent = directory, .layer = layer};
    add_entry(stack, handle, node, entries);
  }
  if (errno != 0 && !stack->is_live) fail_to_read(directory);
  closedir(stream);
}

static void read_known_names(const Stack *stack, Node *directory, const Node *known,
                             Entries *entries) {
  directory->is_opaque = known->is_opaque;
  directory->is_copied_up = known->is_copied_up;
  int handle = node_open(stack, 0, directory, O_PATH | O_DIRECTORY);
  if (handle < 0) return;
  for (size_t i = 0; i < known->child_count; i++)
    add_entry(stack, handle, (Node){.name = known->children[i].name, .parent = directory}, entries);
  close(handle);
}

static int by_name_then_top_first(const void *left, const void *right) {
  const Node *a = left, *b = right;
  int order = strcmp(a->name, b->name);
  return order ? order : b->layer - a->layer;
}

// Of each name the top entry stays. A directory also draws on the directories right below it.
static void fold_layers(const Stack *stack, Entries *entries) {
  if (entries->count == 0) return;
  qsort(entries->items, entries->count, sizeof(Node), by_name_then_top_first);
  size_t kept = 0;
  for (size_t i = 0; i < entries->count;) {
    Node top = entries->items[i++];
    bool is_merging = is_directory(&top);
    for (; i < entries->count && strcmp(entries->items[i].name, top.name) == 0; i++) {
      is_merging = is_merging && is_directory(&entries->items[i]);
      if (is_merging) top.layers |= entries->items[i].layers;
      free((char *)entries->items[i].name);
    }
    if (stack->is_upper || !top.is_absent) entries->items[kept++] = top;
  }
  entries->count = kept;
}

void list_directory(const Stack *stack, Node *directory, const Node *known) {
  Entries entries = {0};
  if (is_untouched(known, directory)) {
    read_known_names(stack, directory, known, &entries);
  } else {
    for (size_t layer = stack->count; layer-- > 0 && !directory->is_opaque;)
      if (directory->layers >> layer & 1) read_layer(stack, layer, directory, &entries);
    fold_layers(stack, &entries);
  }
  if ((entries_held += entries.count) > MAX_ENTRIES)
    unavailable("The box has too many files to list in memory.");
  directory->child_count = entries.count;
  directory->children = allocate(entries.count, sizeof(Node));
  if (entries.count) memcpy(directory->children, entries.items, entries.count * sizeof(Node));
  free(entries.items);
}
