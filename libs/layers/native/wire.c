#include "wire.h"
#include "memory.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FIELDS = 512, MAX_NOTE_BYTES = 8192, FRAME_BYTES = 256 * 1024 };

static char frame[FRAME_BYTES];
static size_t frame_length;

Request wire_request(void) {
  char *line = NULL;
  size_t capacity = 0;
  ssize_t length = getline(&line, &capacity, stdin);
  if (length <= 0 || line[length - 1] != '\n') _exit(0);
  line[length - 1] = '\0';
  Request request = {.fields = allocate(MAX_FIELDS, sizeof(char *))};
  while (line) {
    if (request.count == MAX_FIELDS) fail("A request has more than %d fields.", MAX_FIELDS);
    request.fields[request.count++] = strsep(&line, "\t");
  }
  return request;
}

static void end_frame(void) {
  if (frame_length == 0) return;
  printf("data\t%zu\n", frame_length);
  if (fwrite(frame, 1, frame_length, stdout) != frame_length) _exit(1);
  frame_length = 0;
}

void wire_data(const void *bytes, size_t length) {
  for (const char *rest = bytes; length > 0;) {
    size_t piece = smaller(length, FRAME_BYTES - frame_length);
    memcpy(frame + frame_length, rest, piece);
    frame_length += piece;
    rest += piece;
    length -= piece;
    if (frame_length == FRAME_BYTES) end_frame();
  }
}

static void write_note(const char *kind, const char *format, va_list arguments) {
  char text[MAX_NOTE_BYTES];
  vsnprintf(text, sizeof text, format, arguments);
  end_frame();
  printf("%s\t", kind);
  for (const unsigned char *byte = (unsigned char *)text; *byte; byte++) {
    if (*byte < ' ' || *byte == '%') printf("%%%02X", *byte);
    else putchar(*byte);
  }
  putchar('\n');
}

void wire_note(const char *kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_note(kind, format, arguments);
  va_end(arguments);
}

void wire_flush(void) {
  end_frame();
  if (fflush(stdout) != 0) _exit(1);
}

void wire_exit(const char *kind, const char *format, ...) {
  // Never released: of several failing threads, one speaks.
  flockfile(stdout);
  va_list arguments;
  va_start(arguments, format);
  write_note(kind, format, arguments);
  va_end(arguments);
  wire_flush();
  _exit(1);
}
