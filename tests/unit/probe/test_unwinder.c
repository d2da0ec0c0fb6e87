/* test_unwinder.c - real stacks: live, copied, cut short, and asleep. */
#include <alloca.h>
#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/sampling/task.h"
#include "agent/unwind/remote/mappings.h"
#include "agent/unwind/remote/unwinder.h"
#include "tests/unit/unit.h"

#define FRAME __attribute__((noinline, no_sanitize("address")))
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")
#define MAX_FRAMES 600

/* libgcc's view of a stack, innermost first. */
struct truth {
    int depth;
    void *frames[MAX_FRAMES];
};

static struct truth *truth; /* shared with children */
static struct unwinder *unwinder;
static struct calltree tree;
static uint32_t path;
static size_t copy_bytes; /* 0 to read the live stack */

static int set_up(void **state)
{
    (void)state;
    truth = mmap(NULL, sizeof(*truth), PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    unwinder = unwinder_create();
    copy_bytes = 0;
    return calltree_init(&tree);
}

static int tear_down(void **state)
{
    (void)state;
    calltree_clear(&tree);
    unwinder_destroy(unwinder);
    return munmap(truth, sizeof(*truth));
}

static int depth_of(uint32_t at)
{
    int depth = 0;

    for (; at; at = tree.paths.items[at].parent)
        depth++;
    return depth;
}

static uint32_t outer(uint32_t at, int frames)
{
    while (frames-- > 0)
        at = tree.paths.items[at].parent;
    return at;
}

static bool is_truncated(uint32_t at)
{
    const char *name = path_function(&tree, outer(at, depth_of(at) - 1))->name;

    return name && strcmp(name, FUNCTION_TRUNCATED) == 0;
}

/* The outermost 'count' frames must be the truth's. Modules are aligned to
 * pages, and only an interrupted frame's address is not one less.
 */
static void assert_true_callers(int count)
{
    uint32_t at = outer(path, depth_of(path) - count);

    assert_false(is_truncated(path));
    assert_true(count > 2 && depth_of(path) >= count);
    for (int i = truth->depth - count; i < truth->depth; i++) {
        assert_in_range(
            ((uintptr_t)truth->frames[i] - path_frame(&tree, at)->address) %
                4096,
            0, 1);
        at = outer(at, 1);
    }
}

/* A sanitizer's wrapper of backtrace is no caller. */
static FRAME void note_truth(void)
{
    void *here = __builtin_return_address(0);
    int depth = backtrace(truth->frames, MAX_FRAMES);
    int first = 0;

    while (first < depth && truth->frames[first] != here)
        first++;
    memmove(truth->frames, truth->frames + first,
            (depth - first) * sizeof(void *));
    truth->depth = depth - first;
}

static FRAME void unwind_here(void)
{
    static char bytes[4096];
    struct stack_copy copy = {.bytes = bytes, .size = copy_bytes};
    struct registers regs;
    static ucontext_t context;

    note_truth();
    getcontext(&context);
    registers_from_context(&regs, &context);
    for (size_t i = 0; i < copy_bytes; i++)
        bytes[i] = ((volatile char *)regs.values[REGISTER_SP])[i];
    path = unwinder_path(unwinder, getpid(), getpid(), &regs,
                         copy_bytes ? &copy : NULL, &tree);
}

static FRAME void recurse(int depth, void (*leaf)(void))
{
    if (depth > 0)
        recurse(depth - 1, leaf);
    else
        leaf();
    KEEP_FRAME();
}

static FRAME void with_alloca(size_t size, void (*leaf)(void))
{
    char *bytes = alloca(size);

    __asm__ volatile("" : : "r"(bytes) : "memory");
    leaf();
    KEEP_FRAME();
}

static void on_signal(int number)
{
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler): it is raised synchronously. */
    with_alloca(1 << 20, unwind_here);
    KEEP_FRAME();
}

static void raise_signal(void)
{
    raise(SIGUSR1);
    KEEP_FRAME();
}

static void test_deep_stack_through_signal_and_alloca(void **state)
{
    (void)state;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    recurse(500, raise_signal);
    assert_true(truth->depth > 500);
    assert_int_equal(depth_of(path), truth->depth);
    assert_true_callers(truth->depth - 1);
}

static void test_short_copy_is_labelled_and_never_patched(void **state)
{
    (void)state;
    copy_bytes = 512;
    recurse(200, unwind_here);
    assert_true(is_truncated(path));
    assert_in_range(depth_of(path), 3, 2 + 512 / 16);
}

static FRAME void sleep_for_good(void)
{
    note_truth();
    for (;;)
        sleep(60);
}

static FRAME void do_nothing(void)
{
    KEEP_FRAME();
}

static FRAME void call_deeper(void)
{
    with_alloca(64, do_nothing);
    KEEP_FRAME();
}

/* The first calls leave return addresses that look right in the second's array.
 */
static FRAME void sleep_over_stale_frames(void)
{
    static volatile size_t size = 8192;

    recurse(20, call_deeper);
    with_alloca(size, sleep_for_good);
    KEEP_FRAME();
}

static void test_sleeper_that_needs_its_frame_pointer(void **state)
{
    struct registers regs;
    struct task task;
    pid_t child = fork();

    (void)state;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sleep_over_stale_frames();
    }
    task_open(&task, child, child, false);
    for (int i = 0; i < 5000; i++, usleep(2000))
        if (truth->depth && task_read_state(&task, &regs) == TASK_ASLEEP)
            break;
    path = unwinder_path(unwinder, child, child, &regs, NULL, &tree);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_true_callers(truth->depth - 1);
    assert_in_range(depth_of(path) - truth->depth, 1, 4);
}

#if defined(__x86_64__)
#define CALL_FIRST_ARGUMENT                                                    \
    "sub $24, %rsp\n .cfi_def_cfa_offset 32\n call *%rdi\n add $24, %rsp\n"
#else
#define CALL_FIRST_ARGUMENT                                                    \
    "stp x29, x30, [sp, -32]!\n .cfi_def_cfa_offset 32\n"                      \
    ".cfi_offset 29, -32\n .cfi_offset 30, -24\n"                              \
    "blr x0\n ldp x29, x30, [sp], 32\n"
#endif

/* It remembers more states than the walker has room for. */
void forgetful(void (*leaf)(void));
__asm__(".text\n .balign 16\n forgetful: .cfi_startproc\n"
        ".rept 6\n .cfi_remember_state\n .endr\n" CALL_FIRST_ARGUMENT
        "ret\n .cfi_endproc");

static void test_libunwind_steps_where_the_walker_cannot(void **state)
{
    (void)state;
    forgetful(unwind_here);
#ifdef HAVE_UNWIND
    assert_true_callers(truth->depth - 1);
#else
    assert_true(is_truncated(path));
#endif
}

static void test_mappings_replace_what_they_overlap(void **state)
{
    static const struct mapping added[] = {
        {.start = 100, .end = 200, .offset = 1000},
        {.start = 300, .end = 400, .offset = 2000},
        {.start = 120, .end = 140, .offset = 3000},
        {.start = 190, .end = 310, .offset = 4000},
        {.start = 10, .end = 20, .offset = 5000},
    };
    static const uint64_t offsets[][2] = {{10, 5000},  {20, 0},     {119, 1019},
                                          {120, 3000}, {140, 1040}, {190, 4000},
                                          {309, 4119}, {310, 2010}, {400, 0}};
    struct mappings mappings = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(added); i++)
        assert_int_equal(mappings_add(&mappings, &added[i]), 0);
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        const struct mapping *found = mappings_find(&mappings, offsets[i][0]);

        assert_int_equal(found ? offsets[i][0] - found->start + found->offset
                               : 0,
                         offsets[i][1]);
    }
    ARRAY_CLEAR(&mappings.list);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_deep_stack_through_signal_and_alloca),
        TEST(test_short_copy_is_labelled_and_never_patched),
        TEST(test_sleeper_that_needs_its_frame_pointer),
        TEST(test_libunwind_steps_where_the_walker_cannot),
        TEST(test_mappings_replace_what_they_overlap),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
