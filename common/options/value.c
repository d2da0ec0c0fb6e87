/* value.c - checking an option's value and storing it. */
#include "common/options/value.h"

#include <stdlib.h>
#include <string.h>

int words_add(struct words *words, const char *word, struct error *err)
{
    const char **room = ARRAY_GROW(&words->list, 2);

    if (!room)
        return error_set(err, "out of memory reading the command line");
    room[0] = word;
    words->list.count--;
    return 0;
}

int option_truth(const char *text)
{
    static const char *const words[] = {"0",     "1",    "no",  "yes",
                                        "false", "true", "off", "on"};

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return (int)(i % 2);
    return -1;
}

static bool is_choice(const char *choices, const char *text)
{
    while (*choices) {
        size_t length = strcspn(choices, " ");

        if (length == strlen(text) && strncmp(choices, text, length) == 0)
            return true;
        choices += length + (choices[length] == ' ');
    }
    return false;
}

static int store_number(double *number, const struct option_row *row,
                        const char *text, struct error *err)
{
    char *end;

    *number = strtod(text, &end);
    if (end != text && *end == '\0' && *number >= row->least &&
        *number <= row->most)
        return 0;
    return error_set(err, "'%s' is not a number from %.10g to %.10g", text,
                     row->least, row->most);
}

int option_store(struct options *options, const struct option_row *row,
                 const char *text, struct error *err)
{
    void *value = (char *)options + row->offset;

    if (text[0] == '\0')
        return error_set(err, "the value is empty");
    switch (row->type) {
    case OPTION_FLAG:
        *(bool *)value = option_truth(text) == 1;
        if (option_truth(text) < 0)
            return error_set(err, "'%s' is neither 1 nor 0", text);
        return 0;
    case OPTION_TEXT:
        if (row->choices && !is_choice(row->choices, text))
            return error_set(err, "'%s' is not one of: %s", text, row->choices);
        *(const char **)value = text;
        return 0;
    case OPTION_WORDS:
        return words_add(value, text, err);
    case OPTION_NUMBER:
        return store_number(value, row, text, err);
    case OPTION_RANKS:
        return ranklist_parse(value, text, err);
    }
    return -1;
}
