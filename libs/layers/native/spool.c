#include "spool.h"
#include "inode_map.h"
#include "memory.h"
#include "pax.h"
#include "wire.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char DEFAULT_ACL[] = "system.posix_acl_default";

static FILE *spool;
static uint64_t spool_bytes;
static InodeMap bodies;
static char chunk[256 * 1024];

static _Noreturn void fail_to_spool(void) {
  fail("Cannot hold the snapshot's files on the Docker host: %m.");
}

void spool_open(const char *directory) {
  static char buffer[256 * 1024];
  int file = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (file < 0 || !(spool = fdopen(file, "w"))) fail_to_spool();
  setvbuf(spool, buffer, _IOFBF, sizeof buffer);
}

static void put(const void *bytes, size_t length) {
  if (fwrite(bytes, 1, length, spool) != length) fail_to_spool();
  spool_bytes += length;
}

// False if the file ends early.
static bool copy(int file, uint64_t offset, uint64_t length, void (*sink)(const void *, size_t)) {
  for (uint64_t end = offset + length; offset < end;) {
    errno = ENODATA;
    ssize_t count = pread(file, chunk, smaller(end - offset, sizeof chunk), offset);
    if (count <= 0) return false;
    sink(chunk, count);
    offset += count;
  }
  return true;
}

// An O_PATH handle opens no device and no FIFO. Its link in /proc leads to that inode and no other.
typedef struct {
  int handle;
  char link[32];
} Pinned;

static Pinned pin(const Stack *stack, const Node *node) {
  Pinned pinned = {.handle = node_open(stack, node->layer, node, O_PATH)};
  snprintf(pinned.link, sizeof pinned.link, "/proc/self/fd/%d", pinned.handle);
  return pinned;
}

static bool is_as_scanned(const Pinned *pinned, const Node *node) {
  struct stat status;
  errno = ESTALE;
  return fstat(pinned->handle, &status) == 0 && status.st_ino == node->inode &&
         status.st_mode == node->mode && nanoseconds(status.st_ctim) == node->ctime_ns;
}

static bool copy_content(const Pinned *pinned, const Node *node,
                         void (*sink)(const void *, size_t)) {
  if (content_bytes(node) == 0) return true;
  int file = open(pinned->link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return false;
  bool is_whole = copy(file, 0, node->size, sink);
  close(file);
  return is_whole;
}

static bool put_link_target(const Pinned *pinned) {
  ssize_t length = readlinkat(pinned->handle, "", chunk, PATH_MAX);
  if (length >= 0) pax_record(put, "linkpath", chunk, length);
  return length >= 0;
}

static bool put_attribute(const Pinned *pinned, const char *name, Body *body) {
  ssize_t length = getxattr(pinned->link, name, chunk, XATTR_SIZE_MAX);
  if (length < 0) return false;
  char key[XATTR_NAME_MAX + 32];
  snprintf(key, sizeof key, "SCHILY.xattr.%s", name);
  // A PAX key ends at the first "=", and an empty value means "unset" to older engines.
  bool fits = !strchr(name, '=');
  if (fits) pax_record(put, key, chunk, length);
  if (!fits || length == 0) body->loses_attribute = true;
  return true;
}

static bool belongs_to_host(const char *name) {
  return strncmp(name, "trusted.", 8) == 0 || strcmp(name, "security.selinux") == 0;
}

static bool put_attributes(const Pinned *pinned, Body *body) {
  static char names[XATTR_LIST_MAX];
  ssize_t length = listxattr(pinned->link, NULL, 0);
  if (length > 0) length = listxattr(pinned->link, names, sizeof names);
  if (length < 0) return errno == ENOTSUP;
  bool has_default_acl = false;
  for (const char *name = names; name < names + length; name += strlen(name) + 1) {
    if (strcmp(name, "trusted.overlay.metacopy") == 0)
      unavailable("The host's overlayfs has metacopy on, so a file's content is in another layer.");
    if (strcmp(name, DEFAULT_ACL) == 0) has_default_acl = true;
    else if (!belongs_to_host(name) && !put_attribute(pinned, name, body)) return false;
  }
  // Whatever is unpacked into the directory afterwards would inherit it.
  uint64_t late_start = spool_bytes;
  if (has_default_acl && !put_attribute(pinned, DEFAULT_ACL, body)) return false;
  body->late_record_bytes = spool_bytes - late_start;
  return true;
}

static bool put_body(const Pinned *pinned, const Node *node, Body *body) {
  if (!is_as_scanned(pinned, node)) return false;
  if (S_ISLNK(node->mode) && !put_link_target(pinned)) return false;
  if (!put_attributes(pinned, body)) return false;
  body->record_bytes = spool_bytes - body->offset;
  return !body->has_content || copy_content(pinned, node, put);
}

void spool_add(const Stack *stack, const Node *node, bool with_content) {
  if (spool_find(node)) return;
  Pinned pinned = pin(stack, node);
  if (pinned.handle < 0) return;
  Body *body = allocate(1, sizeof *body);
  *body = (Body){node->ctime_ns, node->size, spool_bytes, .has_content = with_content};
  if (put_body(&pinned, node, body)) inode_map_put(&bodies, node->inode, body);
  else if (stack->is_live) free(body);
  else fail_to_read(node);
  close(pinned.handle);
}

const Body *spool_find(const Node *node) {
  const Body *body = inode_map_get(&bodies, node->inode);
  return body && body->ctime_ns == node->ctime_ns && body->size == node->size ? body : NULL;
}

static void send(uint64_t offset, uint64_t length) {
  if (fflush(spool) != 0 || !copy(fileno(spool), offset, length, wire_data)) fail_to_spool();
}

void spool_send_records(const Body *body, size_t length) { send(body->offset, length); }

void spool_send_content(const Stack *stack, const Node *node, const Body *body) {
  if (body->has_content) return send(body->offset + body->record_bytes, content_bytes(node));
  Pinned pinned = pin(stack, node);
  if (!is_as_scanned(&pinned, node) || !copy_content(&pinned, node, wire_data)) fail_to_read(node);
  close(pinned.handle);
}
