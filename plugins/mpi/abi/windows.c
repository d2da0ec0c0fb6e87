/* windows.c - hooks for the collective calls on one-sided windows. */
#include <stdlib.h>

#include "plugins/mpi/abi/hooks.h"

/* A window numbers its fences as a communicator does its collectives. */
struct window {
    MPI_Win handle;
    struct comm numbering;
    struct window *older;
};

static struct window *windows;

static struct window **link_to(MPI_Win handle)
{
    struct window **link = &windows;

    while (*link && (*link)->handle != handle)
        link = &(*link)->older;
    return link;
}

void window_end(struct wrapped *self, const MPI_Win *made)
{
    const struct operation *operation = &self->post.operation;
    struct window *window =
        self->ok && operation->key ? malloc(sizeof(*window)) : NULL;

    if (window) {
        *window = (struct window){
            .handle = *made,
            .numbering = {.id = hash_mix(operation->key) | 1,
                          .members = operation->peer,
                          .created = self->call.start},
            .older = windows,
        };
        windows = window;
    }
    collective_end(self);
}

/* With the right assertion a fence may return before the others have come. */
void fence_begin(struct wrapped *self, MPI_Win handle)
{
    struct window *window = *link_to(handle);

    collective_post(self, window ? &window->numbering : NULL, PATTERN_BARRIER,
                    NO_ROOT);
    self->post.operation.flags = 0;
    self->post.comm = NULL;
    self->call.thread->open->collective = 0;
}

void window_free_begin(struct wrapped *self, const MPI_Win *handle)
{
    struct window **link = handle ? link_to(*handle) : NULL;
    struct window *window = link ? *link : NULL;

    if (!window) {
        collective_post(self, NULL, PATTERN_BARRIER, NO_ROOT);
        return;
    }
    fence_begin(self, *handle);
    *link = window->older;
    free(window);
}
