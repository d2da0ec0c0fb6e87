/* text.c - making any bytes safe to show, and measuring the result. */
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "merge/report/words/text.h"

#define ESCAPE_LENGTH 4 /* of "\xNN" */

/* The length of the character at 'text', or 0 if it is not valid UTF-8. The C
 * library decodes only where a UTF-8 locale is installed.
 */
static size_t decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;

    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    if (*code >= 0xd800 && *code <= 0xdfff)
        return 0;
    return *code >= least[length] && *code <= 0x10ffff ? length : 0;
}

static bool is_printable(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool reorders = (code >= 0x200b && code <= 0x200f) ||
                    (code >= 0x2028 && code <= 0x202e) ||
                    (code >= 0x2066 && code <= 0x2069);

    return !control && !reorders;
}

/* The length of the character at 'text', or 0 if it must be spelled out. */
static size_t allowed_length(const char *text, enum text_alphabet alphabet)
{
    uint32_t code;
    size_t length = decode(text, &code);

    if (alphabet != TEXT_UTF8 && !is_printable(code))
        return 0;
    return alphabet == TEXT_ASCII && length > 1 ? 0 : length;
}

static bool is_clean(const char *text, enum text_alphabet alphabet)
{
    for (size_t length; *text; text += length)
        if (!(length = allowed_length(text, alphabet)))
            return false;
    return true;
}

const char *text_clean(struct pool *pool, const char *text,
                       enum text_alphabet alphabet)
{
    char *clean, *end;

    if (!text || is_clean(text, alphabet))
        return text ? text : "";
    clean = end = pool_alloc(pool, strlen(text) + 1, ESCAPE_LENGTH);
    if (!clean)
        return "";
    while (*text) {
        size_t length = allowed_length(text, alphabet);

        if (length)
            end = mempcpy(end, text, length);
        else
            end += sprintf(end, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    return clean;
}

static size_t code_width(uint32_t code)
{
    static locale_t utf8;
    locale_t before;
    int width;

    if (code < 0x300 || (code >= 0x2500 && code < 0x25a0))
        return 1;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    before = uselocale(utf8);
    width = wcwidth((wchar_t)code);
    uselocale(before);
    return width < 0 ? 2 : width;
}

/* Advance while within 'limit' columns. Returns the columns used. */
static size_t advance(const char **text, size_t limit)
{
    size_t width = 0;

    while (**text) {
        uint32_t code;
        size_t length = decode(*text, &code);
        size_t more = length ? code_width(code) : 1;

        if (width + more > limit)
            break;
        width += more;
        *text += length ? length : 1;
    }
    return width;
}

size_t text_width(const char *text)
{
    return advance(&text, SIZE_MAX);
}

size_t text_fit(const char *text, size_t width)
{
    const char *end = text;

    advance(&end, width);
    return end - text;
}

const char *text_cut(struct pool *pool, const char *text, size_t width)
{
    if (!text[text_fit(text, width)])
        return text;
    return pool_printf(pool, "%.*s...",
                       (int)text_fit(text, width > 3 ? width - 3 : 0), text);
}

const char *text_quote(struct pool *pool, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789"
                                "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-+=.,/:@%";
    char *quoted, *end;

    if (text[0] && !text[strspn(text, plain)])
        return text;
    quoted = end = pool_alloc(pool, strlen(text) + 1, strlen("'\\''"));
    if (!quoted)
        return "";
    *end++ = '\'';
    for (; *text; text++)
        if (*text == '\'')
            end = stpcpy(end, "'\\''");
        else
            *end++ = *text;
    *end = '\'';
    return quoted;
}
