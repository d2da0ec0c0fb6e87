/* warning.c - what went wrong or is missing, for the report to say once. */
#include "common/model/warning.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define SELF struct warning
const struct schema warning_schema =
    SCHEMA(FIELD(TEXT, code), FIELD(TEXT, text));
#undef SELF

#define SELF struct warnings
const struct schema warnings_schema =
    SCHEMA(NESTED(ARRAY, list, &warning_schema));
#undef SELF

static bool same(const char *stored, const char *text)
{
    return stored && strcmp(stored, text) == 0;
}

int warnings_add(struct warnings *warnings, const char *code,
                 const char *format, ...)
{
    char text[1024];
    struct warning warning = {.code = (char *)code, .text = text};
    struct warning *added;
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    ARRAY_EACH (known, &warnings->list)
        if (same(known->code, code) && same(known->text, text))
            return 0;
    added = ARRAY_PUSH(&warnings->list);
    if (!added)
        return -1;
    if (schema_copy(&warning_schema, added, &warning) == 0)
        return 0;
    warnings->list.count--;
    return -1;
}

int warnings_add_all(struct warnings *warnings, const struct warnings *from)
{
    ARRAY_EACH (warning, &from->list)
        if (warning->code && warning->text &&
            warnings_add(warnings, warning->code, "%s", warning->text) < 0)
            return -1;
    return 0;
}

bool warnings_has(const struct warnings *warnings, const char *code)
{
    ARRAY_EACH (warning, &warnings->list)
        if (same(warning->code, code))
            return true;
    return false;
}

void warnings_clear(struct warnings *warnings)
{
    schema_clear(&warnings_schema, warnings);
}
