/* demangle.c - a linker's symbol as its programmer would write it. */
#include "agent/symbols/demangle.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef char *cxa_demangle_fn(const char *, char *, size_t *, int *);

/* The C++ runtime is loaded only for jobs that have C++ names. */
static cxa_demangle_fn *cxa_demangler(void)
{
    static cxa_demangle_fn *function;
    static bool tried;

    if (!tried) {
        void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY);

        if (runtime)
            *(void **)&function = dlsym(runtime, "__cxa_demangle");
        tried = true;
    }
    return function;
}

/* Cut the last "(...)", with the qualifiers that follow it. */
static void cut_parameters(char *name)
{
    char *close = strrchr(name, ')');
    int depth = 0;

    if (!close || strstr(close, "::"))
        return;
    for (char *at = close; at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            return;
        }
    }
}

static bool starts_operator(const char *name, const char *at)
{
    static const char word[] = "operator";
    size_t length = sizeof(word) - 1;

    return (at == name || at[-1] == ':' || at[-1] == ' ') &&
           strncmp(at, word, length) == 0 &&
           !isalnum((unsigned char)at[length]) && at[length] != '_';
}

/* Only templates have a return type. It ends at a space outside brackets. */
static void cut_return_type(char *name)
{
    const char *start = name;
    size_t length = strlen(name);
    int depth = 0;

    if (length == 0 || name[length - 1] != '>')
        return;
    for (const char *at = name; *at; at++) {
        if (depth == 0 && starts_operator(name, at))
            break;
        depth += (strchr("<({[", *at) != NULL) - (strchr(">)}]", *at) != NULL);
        if (depth == 0 && *at == ' ' && strncmp(at, " const::", 8) != 0)
            start = at + 1;
    }
    memmove(name, start, strlen(start) + 1);
}

static void cut_abi_tags(char *name)
{
    char *tag;

    while ((tag = strstr(name, "[abi:")) && strchr(tag, ']')) {
        const char *rest = strchr(tag, ']') + 1;

        memmove(tag, rest, strlen(rest) + 1);
    }
}

static char *demangle_cxx(const char *symbol)
{
    char *name = NULL;
    int status;

    if (strncmp(symbol, "_Z", 2) == 0 && cxa_demangler())
        name = cxa_demangler()(symbol, NULL, NULL, &status);
    if (name) {
        cut_abi_tags(name);
        cut_parameters(name);
        cut_return_type(name);
    }
    return name;
}

static char *demangle_fortran(const char *symbol)
{
    /* gfortran, Flang and Intel: PREFIX module INFIX procedure SUFFIX. */
    static const struct {
        const char *prefix;
        const char *infix;
        const char *suffix;
    } forms[] = {{"__", "_MOD_", ""}, {"_QM", "P", ""}, {"", "_mp_", "_"}};

    for (size_t i = 0; i < sizeof(forms) / sizeof(forms[0]); i++) {
        const char *module = symbol + strlen(forms[i].prefix);
        const char *infix;
        const char *procedure;
        char *name;
        int length;

        if (strncmp(symbol, forms[i].prefix, strlen(forms[i].prefix)) != 0 ||
            !islower((unsigned char)module[0]) ||
            !(infix = strstr(module, forms[i].infix)))
            continue;
        procedure = infix + strlen(forms[i].infix);
        length = (int)strlen(procedure) - (int)strlen(forms[i].suffix);
        if (length > 0 && strcmp(procedure + length, forms[i].suffix) == 0 &&
            asprintf(&name, "%.*s::%.*s", (int)(infix - module), module, length,
                     procedure) >= 0)
            return name;
    }
    return NULL;
}

char *demangle(const char *symbol)
{
    /* After '.' comes a clone's kind, and after '@' a symbol's version. */
    size_t length = symbol[0] == '.' ? strlen(symbol) : strcspn(symbol, ".@");
    const char *region = strstr(symbol + length, "._omp_fn.");
    char *stem = strndup(symbol, length);
    char *name;
    char *whole;

    if (!stem)
        return NULL;
    name = demangle_cxx(stem);
    if (!name)
        name = demangle_fortran(stem);
    if (name)
        free(stem);
    else
        name = stem;
    if (!region)
        return name;
    if (asprintf(&whole, "%s._omp_fn.%ld", name,
                 strtol(region + strlen("._omp_fn."), NULL, 10)) < 0)
        whole = NULL;
    free(name);
    return whole;
}
