/* board.c - values that ranks post for each other through the launcher's PMIx.
 */
#include "agent/carrier/board.h"

#ifdef HAVE_PMIX

#include <pmix.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/shipping/wait.h"

/* PMIX_TIMEOUT bounds nothing reliably, so an answer may come after its asker
 * has given up. Whichever of the two is done last frees the request.
 */
struct request {
    atomic_int holders;
    int done_fd;
    bool found;
    struct bytes value;
    pmix_proc_t from;
    pmix_key_t key;
    pmix_info_t refresh;
};

static pmix_proc_t self;

/* Open MPI's daemons can hang the job when asked for the value of a rank that
 * has left, so there the values are kept by mpirun. Slurm offers no such store.
 */
static bool uses_store(void)
{
    return getenv("OMPI_COMM_WORLD_RANK") != NULL;
}

static void name_stored(pmix_key_t stored, uint32_t rank, const char *key)
{
    snprintf(stored, sizeof(pmix_key_t), "%s.%s.%u", self.nspace, key, rank);
}

static int publish(const char *key, const pmix_value_t *value)
{
    pmix_info_t entry = {.value = *value};
    char *keys[] = {entry.key, NULL};

    name_stored(entry.key, self.rank, key);
    PMIx_Unpublish(keys, NULL, 0);
    return PMIx_Publish(&entry, 1) == PMIX_SUCCESS ? 0 : -1;
}

static int look_up(uint32_t rank, const char *key, struct bytes *value)
{
    pmix_pdata_t entry = {0};
    pmix_byte_object_t *found = &entry.value.data.bo;
    int status;

    name_stored(entry.key, rank, key);
    if (PMIx_Lookup(&entry, 1, NULL, 0) != PMIX_SUCCESS ||
        entry.value.type != PMIX_BYTE_OBJECT)
        return -1;
    status = bytes_add(value, found->bytes, found->size);
    free(found->bytes);
    return status;
}

int board_open(struct error *err)
{
    pmix_status_t status;

    if (!getenv("PMIX_NAMESPACE"))
        return error_set(err, "the launcher offers no PMIx");
    status = PMIx_Init(&self, NULL, 0);
    if (status != PMIX_SUCCESS)
        return error_set(err, "PMIx cannot start: %s",
                         PMIx_Error_string(status));
    return 0;
}

void board_close(void)
{
    PMIx_Finalize(NULL, 0);
}

char *board_local_ranks(void)
{
    pmix_proc_t job = self;
    pmix_value_t *value = NULL;
    char *ranks = NULL;

    job.rank = PMIX_RANK_WILDCARD;
    if (PMIx_Get(&job, PMIX_LOCAL_PEERS, NULL, 0, &value) != PMIX_SUCCESS)
        return NULL;
    if (value->type == PMIX_STRING && value->data.string)
        ranks = strdup(value->data.string);
    PMIX_VALUE_RELEASE(value);
    return ranks;
}

int board_post(const char *key, const void *data, size_t size)
{
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT,
                          .data.bo = {.bytes = (char *)data, .size = size}};

    if (uses_store())
        return publish(key, &value);
    return PMIx_Put(PMIX_GLOBAL, key, &value) == PMIX_SUCCESS ? 0 : -1;
}

int board_commit(void)
{
    return uses_store() || PMIx_Commit() == PMIX_SUCCESS ? 0 : -1;
}

static void release(struct request *request)
{
    if (atomic_fetch_sub(&request->holders, 1) > 1)
        return;
    close(request->done_fd);
    ARRAY_CLEAR(&request->value.data);
    free(request);
}

static void answer(pmix_status_t status, pmix_value_t *value, void *context)
{
    struct request *request = context;

    request->found =
        status == PMIX_SUCCESS && value && value->type == PMIX_BYTE_OBJECT &&
        bytes_add(&request->value, value->data.bo.bytes, value->data.bo.size) ==
            0;
    eventfd_write(request->done_fd, 1);
    release(request);
}

static int get(uint32_t rank, const char *key, struct bytes *value,
               int64_t deadline_ns)
{
    struct request *request = calloc(1, sizeof(*request));
    int status = -1;

    if (!request)
        return -1;
    request->holders = 2;
    request->done_fd = eventfd(0, EFD_CLOEXEC);
    request->from = self;
    request->from.rank = rank;
    snprintf(request->key, sizeof(request->key), "%s", key);
    /* The node's server keeps what it first heard of a rank, as in MPI_Init. */
    request->refresh =
        (pmix_info_t){.key = "pmix.get.refresh", /* named only from PMIx 4 on */
                      .value = {.type = PMIX_BOOL, .data.flag = true}};
    if (PMIx_Get_nb(&request->from, request->key, &request->refresh, 1, answer,
                    request) != PMIX_SUCCESS)
        request->holders = 1;
    else if (wait_readable(request->done_fd, deadline_ns) && request->found)
        status = bytes_add(value, request->value.data.items,
                           request->value.data.count);
    release(request);
    return status;
}

int board_fetch(uint32_t rank, const char *key, struct bytes *value,
                int64_t deadline_ns)
{
    return uses_store() ? look_up(rank, key, value)
                        : get(rank, key, value, deadline_ns);
}

#else

int board_open(struct error *err)
{
    return error_set(err, HPCPROF_COMMAND " was built without PMIx");
}

void board_close(void)
{
}

char *board_local_ranks(void)
{
    return NULL;
}

int board_post(const char *key, const void *data, size_t size)
{
    (void)key, (void)data, (void)size;
    return -1;
}

int board_commit(void)
{
    return -1;
}

int board_fetch(uint32_t rank, const char *key, struct bytes *value,
                int64_t deadline_ns)
{
    (void)rank, (void)key, (void)value, (void)deadline_ns;
    return -1;
}

#endif
