/* main.c - write-manual FILE man [COMMAND] | bash | zsh, run by the build. */
#include <string.h>

#include "common/base/file.h"
#include "contrib/manual/manual.h"

static int write_document(FILE *out, const char *kind, const char *command,
                          struct error *err)
{
    if (strcmp(kind, "bash") == 0) {
        write_bash_completion(out);
        return 0;
    }
    if (strcmp(kind, "zsh") == 0) {
        write_zsh_completion(out);
        return 0;
    }
    for (enum command i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(kind, "man") == 0 &&
            strcmp(command_rows[i].name, command) == 0) {
            write_man(out, i);
            return 0;
        }
    return error_set(err, "no document is called '%s %s'", kind, command);
}

int main(int argc, char **argv)
{
    struct error err = {"usage: FILE man [COMMAND] | bash | zsh"};
    struct draft draft = {0};

    if (argc >= 3 && draft_open(&draft, argv[1], &err) == 0 &&
        write_document(draft.stream, argv[2], argc > 3 ? argv[3] : "", &err) ==
            0 &&
        draft_commit(&draft, &err) == 0)
        return 0;
    draft_discard(&draft);
    fprintf(stderr, "write-manual: %s\n", err.text);
    return 1;
}
