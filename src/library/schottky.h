/*
 * libschottky builds and reads the keys of the PostgreSQL extension schottky, with no server.
 *
 * Values    They cross as JSON in UTF-8, spelled as to_jsonb spells them in UTC. No digit of a
 *           number is lost. JSON's null is SQL's NULL.
 * Ownership Arguments are only borrowed for the call. The caller owns each codec and each buffer
 *           that it is given, and releases them with schottky_close and schottky_free.
 * Threads   A codec never changes, so any number of threads may use it at once, until it is
 *           closed. For the most deeply nested values, a thread needs 512 KB of stack.
 * Errors    A call that fails returns why, and leaves its results empty, with nothing to release.
 *           schottky_error then has a message. No input can crash a call, provided that its
 *           pointers are valid; a pointer may be NULL only where that is said.
 */
#ifndef SCHOTTKY_H
#define SCHOTTKY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming, performance-enum-size): C. */

typedef enum schottky_status {
  SCHOTTKY_OK = 0,
  SCHOTTKY_BAD_DESCRIPTOR = 1, /* damaged, edited, or from a later release */
  SCHOTTKY_BAD_VALUE = 2,      /* not a value of its field, or one that has no exact key */
  SCHOTTKY_BAD_KEY = 3,        /* damaged, or of another descriptor */
  SCHOTTKY_BAD_LOCALE = 4,     /* this machine cannot treat the text exactly as the server does */
  SCHOTTKY_TOO_LARGE = 5       /* past a limit of size or nesting, or out of memory */
} schottky_status;

typedef struct schottky_codec schottky_codec;

/* A zero byte follows the data and is not counted, so JSON is also a C string. */
typedef struct schottky_buffer {
  uint8_t* data;
  size_t size;
} schottky_buffer;

/* NOLINTEND(modernize-use-using, readability-identifier-naming, performance-enum-size) */

/* Opens what schottky_describe returned, or an export's manifest. */
schottky_status schottky_open(const char* json, size_t size, schottky_codec** codec);
/* `codec` may be NULL. */
void schottky_close(schottky_codec* codec);

/* The descriptor's. It lasts as long as the codec. */
const char* schottky_fingerprint(const schottky_codec* codec);

/*
 * `values` is an array such as [42, "Ada"], or an object with the fields' names. With fewer values
 * than fields, the result is the prefix of the keys that have those leading fields.
 */
schottky_status schottky_encode(const schottky_codec* codec, const char* values,
                                schottky_buffer* key);
/*
 * The same, with each value spelled as in an SQL literal, or NULL. This can say what JSON cannot:
 * jsonb's own null, and an array's lower bounds.
 */
schottky_status schottky_encode_text(const schottky_codec* codec, const char* const* values,
                                     size_t count, schottky_buffer* key);

/* Gives an object with a member for each field. */
schottky_status schottky_decode(const schottky_codec* codec, const uint8_t* key, size_t size,
                                schottky_buffer* json);
/* The same, but the key may end after any field. */
schottky_status schottky_decode_prefix(const schottky_codec* codec, const uint8_t* key, size_t size,
                                       schottky_buffer* json);

/*
 * Each gives a range of keys, from `start` up to but not including `stop`. `prefix` is as the
 * values of schottky_encode. The first gives the keys that begin with it. The second keeps those
 * whose next field lies between `low` and `high`, as the SQL function does: an end that is NULL or
 * "null" is unbounded, and `brackets` is "[)", "[]", "()" or "(]", or NULL for the first.
 */
schottky_status schottky_prefix_bounds(const schottky_codec* codec, const char* prefix,
                                       schottky_buffer* start, schottky_buffer* stop);
schottky_status schottky_bounds(const schottky_codec* codec, const char* prefix, const char* low,
                                const char* high, const char* brackets, schottky_buffer* start,
                                schottky_buffer* stop);

/* Leaves the buffer empty. Freeing an empty one does nothing. */
void schottky_free(schottky_buffer* buffer);

/* The cause of this thread's last failure. It lasts until the thread's next one. */
const char* schottky_error(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif /* SCHOTTKY_H */
