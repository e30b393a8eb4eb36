#include "manifest.h"
#include "memory.h"
#include "wire.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The file is one record and one name per entry, parents first, and then a seal.
typedef struct __attribute__((packed)) {
  uint64_t inode;
  int64_t ctime_ns;
  uint32_t child_count;
  uint16_t mode;
  bool is_absent : 1, is_opaque : 1, is_copied_up : 1, is_unsettled : 1;
} Record;

// Nothing is synced, so the checksum is what tells a file that a power cut has torn.
typedef struct __attribute__((packed)) {
  uint64_t checksum;
  uint32_t version;
} Seal;

enum { VERSION = 1 };

static uint64_t checksum_of(const char *bytes, size_t length) {
  static const uint64_t FNV_PRIME = 0x100000001B3;
  uint64_t sum = length;
  for (size_t at = 0; at < length; at += sizeof sum) {
    uint64_t word = 0;
    memcpy(&word, bytes + at, smaller(sizeof word, length - at));
    sum = (sum ^ word ^ sum >> 32) * FNV_PRIME;
  }
  return sum;
}

static const char *parse(const char *bytes, Node *node, Node *parent) {
  const Record *record = (const Record *)bytes;
  *node = (Node){
      .name = bytes + sizeof *record,
      .parent = parent,
      .children = record->child_count ? allocate(record->child_count, sizeof(Node)) : NULL,
      .child_count = record->child_count,
      .inode = record->inode,
      .ctime_ns = record->ctime_ns,
      .mode = record->mode,
      .is_absent = record->is_absent,
      .is_opaque = record->is_opaque,
      .is_copied_up = record->is_copied_up,
      .is_unsettled = record->is_unsettled,
  };
  bytes = node->name + strlen(node->name) + 1;
  for (size_t i = 0; i < node->child_count; i++) bytes = parse(bytes, &node->children[i], node);
  return bytes;
}

static void print(FILE *stream, const Node *node) {
  Record record = {node->inode,     node->ctime_ns,  node->child_count,  node->mode,
                   node->is_absent, node->is_opaque, node->is_copied_up, node->is_unsettled};
  fwrite_unlocked(&record, sizeof record, 1, stream);
  fwrite_unlocked(node->name, strlen(node->name) + 1, 1, stream);
  for (size_t i = 0; i < node->child_count; i++) print(stream, &node->children[i]);
}

static const char *join(const char *directory, const char *name, Path *path) {
  snprintf(path->text, sizeof path->text, "%s/%s", directory, name);
  return path->text;
}

Node *manifest_load(const char *directory, const char *name) {
  Path path;
  int file = open(join(directory, name, &path), O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (file < 0 || fstat(file, &status) != 0 || (size_t)status.st_size <= sizeof(Seal)) return NULL;
  const char *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
  if (bytes == MAP_FAILED) return NULL;
  size_t length = status.st_size - sizeof(Seal);
  const Seal *seal = (const Seal *)(bytes + length);
  if (seal->version != VERSION || seal->checksum != checksum_of(bytes, length)) return NULL;
  Node *root = allocate(1, sizeof *root);
  parse(bytes, root, NULL);
  return root;
}

void manifest_save(const char *directory, const char *name, const Node *root) {
  char *bytes;
  size_t length;
  FILE *memory = open_memstream(&bytes, &length);
  if (memory) print(memory, root);
  if (!memory || ferror(memory) || fclose(memory) != 0) fail("Cannot list the box's files: %m.");
  Seal seal = {checksum_of(bytes, length), VERSION};
  Path path;
  mkdir(directory, 0700);
  FILE *file = fopen(join(directory, name, &path), "wxe");
  if (!file || !fwrite(bytes, length, 1, file) || !fwrite(&seal, sizeof seal, 1, file) ||
      fclose(file) != 0)
    fail("Cannot store the list of the box's files on the Docker host: %m.");
}

void manifest_remove_others(const char *directory, const char *kept_name) {
  DIR *stream = opendir(directory);
  if (!stream) return;
  for (struct dirent *entry; (entry = readdir(stream));) {
    if (entry->d_name[0] == '.' || strcmp(entry->d_name, kept_name) == 0) continue;
    if (unlinkat(dirfd(stream), entry->d_name, 0) != 0 && errno != ENOENT)
      fail("Cannot remove %s/%s: %m.", directory, entry->d_name);
  }
  closedir(stream);
  rmdir(directory);
}
