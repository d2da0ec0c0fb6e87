/* test_shipping.c - links, the checkpoints' schedule, and the timeline. */
#include "tests/unit/unit.h"

#include <sys/socket.h>

#include "common/model/timeline.h"
#include "common/shipping/journal.h"
#include "common/shipping/link.h"
#include "common/shipping/wait.h"

#define DAY_NS (86400 * NS_PER_S)

static void messages_outgrow_the_socket(void **state)
{
    static uint8_t large[3 << 20];
    struct link from = {0};
    struct link to = {0};
    struct message message;
    int ends[2];

    (void)state;
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    from.fd = ends[0];
    to.fd = ends[1];
    for (size_t i = 0; i < sizeof(large); i++)
        large[i] = (uint8_t)(i % 251);
    link_send(&from, 7, large, sizeof(large));
    link_send(&from, 8, NULL, 0);
    while (link_interest(&from).events & POLLOUT) {
        assert_false(link_take(&to, &message));
        link_pump(&to);
        link_pump(&from);
    }
    link_close(&from);
    link_pump(&to);
    assert_true(to.broken);
    require(link_take(&to, &message));
    assert_int_equal(message.size, sizeof(large));
    assert_memory_equal(message.data, large, sizeof(large));
    require(link_take(&to, &message));
    assert_int_equal(message.kind, 8);
    assert_false(link_take(&to, &message));
    link_close(&to);
}

static void checkpoints_bound_the_loss(void **state)
{
    const int64_t storing_ns = 500 * NS_PER_MS;

    (void)state;
    for (int64_t age_ns = 0; age_ns < DAY_NS;) {
        int64_t lost_ns = journal_interval_ns(age_ns) + storing_ns;

        assert_true(lost_ns <= later(2 * NS_PER_S, (age_ns + lost_ns) / 10));
        assert_true(lost_ns <= 30 * NS_PER_S);
        age_ns += journal_interval_ns(age_ns);
    }
}

static void a_timeline_stays_small_and_even(void **state)
{
    static struct timeline timeline;
    struct rank rank;

    (void)state;
    while (timeline.due_ns < DAY_NS)
        timeline_add(&timeline, &(struct gauge){.at_ns = timeline.due_ns});
    schema_init(&rank_schema, &rank);
    require(timeline_copy(&timeline, &(struct gauge){.at_ns = DAY_NS}, &rank) ==
            0);
    assert_in_range(rank.timeline.count, TIMELINE_POINTS / 2,
                    TIMELINE_POINTS + 1);
    assert_int_equal(rank.timeline.items[0].at_ns, 0);
    for (size_t i = 1; i < rank.timeline.count; i++)
        assert_in_range(rank.timeline.items[i].at_ns -
                            rank.timeline.items[i - 1].at_ns,
                        1, DAY_NS / (TIMELINE_POINTS / 2));
    schema_clear(&rank_schema, &rank);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_outgrow_the_socket),
        cmocka_unit_test(checkpoints_bound_the_loss),
        cmocka_unit_test(a_timeline_stays_small_and_even),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
