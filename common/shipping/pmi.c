/* pmi.c - the few PMI-1 questions that Hydra answers without an "init". */
#include "common/shipping/pmi.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "common/base/clock.h"
#include "common/shipping/wait.h"

/* Long, because a reply that comes later is read by the application. */
#define REPLY_PATIENCE_NS (30 * NS_PER_S)

static bool ends_word(char c)
{
    return c == ' ' || c == '\n' || c == '\0';
}

static const char *find_value(const char *reply, size_t size, const char *key,
                              size_t *length)
{
    size_t key_length = strlen(key);

    for (size_t start = 0, end; start < size; start = end + 1) {
        for (end = start; end < size && !ends_word(reply[end]); end++)
            ;
        if (end - start > key_length && reply[start + key_length] == '=' &&
            memcmp(reply + start, key, key_length) == 0) {
            *length = end - start - key_length - 1;
            return reply + start + key_length + 1;
        }
    }
    return NULL;
}

int pmi_parse(const char *reply, size_t size, const char *key,
              char value[PMI_VALUE_BYTES])
{
    size_t length = 0;
    const char *found = find_value(reply, size, "rc", &length);

    if (found && (length != 1 || found[0] != '0'))
        return -1;
    found = find_value(reply, size, key, &length);
    if (!found || length == 0 || length >= PMI_VALUE_BYTES)
        return -1;
    memcpy(value, found, length);
    value[length] = '\0';
    return 0;
}

int pmi_ask(int fd, const char *command, const char *key,
            char value[PMI_VALUE_BYTES])
{
    int64_t deadline_ns = clock_now_ns() + REPLY_PATIENCE_NS;
    char line[1024];
    int length = snprintf(line, sizeof(line), "cmd=%s\n", command);
    size_t size = 0;

    /* Unlike write, send does no harm where the descriptor is now a file's. */
    if (send(fd, line, length, MSG_NOSIGNAL) != length)
        return -1;
    while (size < sizeof(line) && wait_readable(fd, deadline_ns)) {
        ssize_t got = recv(fd, line + size, sizeof(line) - size, MSG_DONTWAIT);

        if (got <= 0)
            return -1;
        size += (size_t)got;
        if (line[size - 1] == '\n')
            return pmi_parse(line, size, key, value);
    }
    return -1;
}
