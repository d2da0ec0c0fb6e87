/* name.c - shortening function names, least telling part first. */
#include <ctype.h>
#include <string.h>

#include "merge/report/words/name.h"
#include "merge/report/words/text.h"

#define DOTS "..."
#define DOTS_LENGTH 3
#define DEEPEST_KEPT 2
#define LONGEST_IN_PROSE 24
#define LEAST_CLASS_WIDTH 7
#define MOST_NAMESPACES 8

static bool follows(const char *start, const char *at, const char *word)
{
    size_t length = strlen(word);

    return (size_t)(at - start) >= length && !memcmp(at - length, word, length);
}

/* Arguments are attached to a name, which tells them from "a < b", from an
 * aside in parentheses and from "operator<".
 */
static bool opens_arguments(const char *start, const char *at)
{
    return (*at == '<' || *at == '(') && at > start &&
           (isalnum((unsigned char)at[-1]) || strchr("_>)]", at[-1])) &&
           !follows(start, at, "operator");
}

static const char *find_closing(const char *opening)
{
    char closing = *opening == '<' ? '>' : ')';
    size_t depth = 0;

    for (const char *at = opening; *at; at++) {
        if (*at == *opening)
            depth++;
        else if (*at == closing && at[-1] != '-' && --depth == 0)
            return at;
    }
    return NULL;
}

/* Replace arguments that lie inside 'kept' others and exceed 'longest'. */
static const char *fold(struct pool *pool, const char *text, size_t kept,
                        size_t longest)
{
    char *folded = pool_alloc(pool, strlen(text) + 1, 1), *end = folded;
    const char *closings[DEEPEST_KEPT];
    size_t depth = 0;

    if (!folded)
        return text;
    for (const char *at = text; *at; at++) {
        const char *closing;

        *end++ = *at;
        if (depth > 0 && at >= closings[depth - 1])
            depth--;
        if (!opens_arguments(text, at))
            continue;
        if (!(closing = find_closing(at))) {
            memcpy(end, at + 1, strlen(at + 1) + 1);
            break;
        }
        if (depth < kept) {
            closings[depth++] = closing;
        } else if ((size_t)(closing - at - 1) > longest) {
            end = stpcpy(end, DOTS);
            at = closing - 1;
        }
    }
    return folded;
}

static const char *cut_middle(struct pool *pool, const char *name, size_t width)
{
    size_t head = width > DOTS_LENGTH ? (width - DOTS_LENGTH + 1) / 2 : 0;
    size_t tail = width > DOTS_LENGTH ? width - DOTS_LENGTH - head : 0;
    const char *end = name + text_fit(name, text_width(name) - tail);

    if (text_width(end) > tail)
        end += text_fit(end, 2);
    return pool_printf(pool, "%.*s" DOTS "%s", (int)text_fit(name, head), name,
                       end);
}

/* The first "::" that lies outside any arguments. */
static const char *find_scope(const char *name)
{
    for (const char *at = name; *at; at++) {
        if (opens_arguments(name, at) && !(at = find_closing(at)))
            break;
        if (at[0] == ':' && at[1] == ':' && at[2])
            return at;
    }
    return NULL;
}

const char *name_without_namespace(const char *name)
{
    const char *scope = find_scope(name);

    return scope && (find_scope(scope + 2) || name[0] == '(') ? scope + 2
                                                              : name;
}

const char *name_shorten(struct pool *pool, const char *name, size_t width)
{
    const char *scope;

    for (int kept = DEEPEST_KEPT; kept >= 0 && text_width(name) > width; kept--)
        name = fold(pool, name, kept, DOTS_LENGTH);
    for (int i = 0; i < MOST_NAMESPACES && text_width(name) > width; i++)
        name = name_without_namespace(name);
    if (text_width(name) <= width)
        return name;
    /* A method's name alone, such as "build", says too little. */
    scope = find_scope(name);
    if (scope && text_width(scope) + LEAST_CLASS_WIDTH <= width)
        return pool_printf(pool, "%s%s",
                           text_cut(pool, name, width - text_width(scope)),
                           scope);
    return cut_middle(pool, name, width);
}

const char *name_fold_in_prose(struct pool *pool, const char *prose)
{
    return fold(pool, prose, 0, LONGEST_IN_PROSE);
}
