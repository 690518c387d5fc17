/* A scrape goes in slices, with clients served between them. */
#include "broker/control/control.h"
#include "broker/control/metrics/measure.h"
#include "broker/control/route.h"

/* A slice ends with the group or topic that takes it past this. */
constexpr int SLICE_SAMPLES = 4096;
constexpr int PAUSE_MS = 1;

/* It lives in its call's arena, and holds names because anything may be deleted meanwhile. */
struct scrape {
    struct bytes_array groups;
    struct bytes_array topics;
    int32_t measured_count; /* Of the groups and then the topics. */
    struct partition_health health;
    struct samples samples;
};

static void measure_next(struct scrape *scrape, const struct broker *broker)
{
    int32_t at = scrape->measured_count++;

    if (at < scrape->groups.count) {
        const struct group *group = groups_find(broker->groups, scrape->groups.items[at]);
        if (group != NULL)
            measure_group(&scrape->samples, group);
        return;
    }
    const struct topic *topic =
        cluster_find_topic(broker->cluster, scrape->topics.items[at - scrape->groups.count]);
    if (topic != NULL)
        measure_topic(&scrape->samples, topic, &scrape->health);
}

static void write_samples(struct buffer *body, const void *samples)
{
    samples_write(body, samples);
}

static struct control_reply take_slice(struct control_call *call)
{
    struct scrape *scrape = call->state;
    size_t slice_end = scrape->samples.count + SLICE_SAMPLES;

    while (scrape->measured_count < scrape->groups.count + scrape->topics.count) {
        if (scrape->samples.count >= slice_end)
            return control_later(take_slice, PAUSE_MS);
        measure_next(scrape, call->broker);
    }
    measure_server(&scrape->samples, call->control->server, scrape->health);
    return control_reply_written((struct reply_writer){"text/plain; version=0.0.4; charset=utf-8",
                                                       write_samples, &scrape->samples});
}

static struct control_reply start_scrape(struct control_call *call)
{
    struct arena *arena = &call->arena;
    struct scrape *scrape = arena_alloc(arena, sizeof *scrape);

    *scrape = (struct scrape){.samples.arena = arena};
    FOR_EACH_GROUP (group, call->broker->groups)
        bytes_array_add(arena, &scrape->groups, arena_copy(arena, group->id));
    FOR_EACH_TOPIC (topic, call->broker->cluster)
        bytes_array_add(arena, &scrape->topics, arena_copy(arena, topic->name));
    call->state = scrape;
    return take_slice(call);
}

const struct route metrics_routes[] = {
    {"GET", "/metrics", "", start_scrape},
    {0},
};
