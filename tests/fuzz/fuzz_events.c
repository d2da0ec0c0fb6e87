/* fuzz_events.c - a list of events is accepted, or refused with a reason. */
#include "agent/events/events.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    struct events events = {0};
    struct error err = {""};

    if (events_parse(&events, text, &err) == 0)
        expect(events.list.count > 0 && events.list.count <= EVENTS_MAX);
    else
        expect(err.text[0]);
    events_clear(&events);
    free(text);
    return 0;
}
