// A Gofer skill: counts the words of a text and, if asked, sets a reminder to read it.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GOFER(name) __attribute__((import_module("gofer"), import_name(name)))
GOFER("call") size_t gofer_call(const char *tool, size_t, const char *arguments, size_t);
GOFER("answer") size_t gofer_answer(char *to, size_t);

// The manifest travels inside the module.
__asm__(".section .custom_section.gofer.manifest,\"\",@\n.incbin \"manifest.json\"\n");

// Gives {"value":...} or {"error":{"code":...,"message":...}}.
static char *call(const char *tool, const char *arguments) {
  size_t size = gofer_call(tool, strlen(tool), arguments, strlen(arguments));
  char *answer = calloc(size + 1, 1);
  gofer_answer(answer, size);
  return answer;
}

static const char *closing_quote(const char *at) {
  while (*at != '"') at += *at == '\\' ? 2 : 1;
  return at;
}

// Where a field's text starts. Gofer has checked the input against the schema and writes it with
// no spaces, so it is {"name":"text",...}.
static const char *field(const char *json, const char *name) {
  for (const char *at = json; *at != '}';) {
    const char *key = at + 2, *value = closing_quote(key) + 3;
    if (!strncmp(key, name, strlen(name))) return value;
    at = closing_quote(value) + 1;
  }
  return NULL;
}

static int count_words(const char *at) {
  int words = 0, inside = 0;
  for (; *at != '"'; at++) {
    int space = *at == '\\' ? strchr("nrtf", *++at) != NULL : *at == ' ';
    words += !space && !inside;
    inside = !space;
  }
  return words;
}

int main(void) {
  char *input = NULL, *arguments;
  size_t size = 0;
  if (getdelim(&input, &size, 0, stdin) < 0) return 1;
  int words = count_words(field(input, "text"));

  const char *when = field(input, "remindAt");
  if (!when) return printf("{\"words\":%d}", words) < 0;

  asprintf(&arguments,
           "{\"kind\":\"reminder\",\"payload\":\"Read %d words (%d min)\",\"startTime\":\"%.*s\"}",
           words, words / 200 + 1, (int)(closing_quote(when) - when), when);
  char *answer = call("triggers.create", arguments);
  const char *success = "{\"value\":";
  if (strncmp(answer, success, strlen(success))) {
    fputs(answer, stderr);
    return 1;
  }
  printf("{\"words\":%d,\"reminder\":%s", words, answer + strlen(success));  // it ends with "}"
}
