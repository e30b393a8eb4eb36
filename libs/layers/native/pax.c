#include "pax.h"
#include "memory.h"
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

typedef struct {
  char name[TAR_NAME_BYTES], mode[8], uid[8], gid[8], size[12], mtime[12], checksum[8], type;
  char link[TAR_NAME_BYTES], magic[8], owner_names[64], major[8], minor[8], unused[167];
} Header;

_Static_assert(sizeof(Header) == TAR_BLOCK_BYTES, "a header is one block");

// A record starts with its own length, the digits included.
size_t pax_record_bytes(const char *key, size_t value_length) {
  size_t length = strlen(key) + value_length + strlen("0 =\n");
  for (size_t limit = 10; length >= limit; limit *= 10) length++;
  return length;
}

void pax_record(Sink *sink, const char *key, const char *value, size_t value_length) {
  char digits[24];
  sink(digits, sprintf(digits, "%zu ", pax_record_bytes(key, value_length)));
  sink(key, strlen(key));
  sink("=", 1);
  sink(value, value_length);
  sink("\n", 1);
}

// Octal where that fits, and otherwise base 256.
static void put_number(char *field, size_t width, int64_t value) {
  if (value >= 0 && value >> 3 * (width - 1) == 0) {
    for (size_t i = width - 1; i-- > 0; value >>= 3) field[i] = '0' + (value & 7);
    return;
  }
  for (size_t i = width; i-- > 0; value >>= 8) field[i] = value & 0xFF;
  field[0] |= 0x80;
}

#define PUT_NUMBER(field, value) put_number(field, sizeof field, value)

void pax_header(Sink *sink, char type, const char *name, const char *link, uint64_t size,
                const Node *node) {
  Header header = {.type = type};
  memcpy(header.name, name, smaller(strlen(name), TAR_NAME_BYTES));
  memcpy(header.link, link, smaller(strlen(link), TAR_NAME_BYTES));
  memcpy(header.magic, "ustar\0" "00", sizeof header.magic);
  PUT_NUMBER(header.mode, node->mode & ~S_IFMT);
  PUT_NUMBER(header.uid, node->uid);
  PUT_NUMBER(header.gid, node->gid);
  PUT_NUMBER(header.size, size);
  PUT_NUMBER(header.mtime, node->mtime_s);
  if (S_ISCHR(node->mode) || S_ISBLK(node->mode)) {
    PUT_NUMBER(header.major, major(node->size));
    PUT_NUMBER(header.minor, minor(node->size));
  }
  memset(header.checksum, ' ', sizeof header.checksum);
  unsigned sum = 0;
  for (size_t i = 0; i < sizeof header; i++) sum += ((unsigned char *)&header)[i];
  header.checksum[sizeof header.checksum - 1] = '\0';
  PUT_NUMBER(header.checksum, sum);
  sink(&header, sizeof header);
}
