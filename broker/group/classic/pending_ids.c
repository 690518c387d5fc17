/* Ids that were handed out and have not joined yet. They start no rebalance, but hold one up. */
#include "broker/group/classic/state.h"

struct pending_id {
    struct bytes id;
    struct classic_group *classic;
    struct peer *peer;
    struct timer timer;
    UT_hash_handle by_id;
};

static struct pending_id *find(const struct classic_group *classic, struct bytes id)
{
    struct pending_id *pending;
    MAP_FIND(by_id, classic->pending_ids, id, pending);
    return pending;
}

static void free_pending_id(struct classic_group *classic, struct pending_id *pending)
{
    HASH_DELETE(by_id, classic->pending_ids, pending);
    classic->group->groups->pending_id_count--;
    timer_stop(classic->env->clock, &pending->timer);
    peer_hold(&pending->peer, NULL);
    bytes_free(pending->id);
    free(pending);
}

static void on_due(struct timer *timer)
{
    struct pending_id *pending = CONTAINER_OF(timer, struct pending_id, timer);
    struct classic_group *classic = pending->classic;

    skip_report_add(classic->group->groups->env, "pending_id_expiry", classic->group->id,
                    pending->id);
    free_pending_id(classic, pending);
    classic_advance_now(classic);
}

void pending_ids_add(struct classic_group *classic, struct bytes id, struct peer *peer,
                     int32_t timeout_ms)
{
    struct pending_id *pending = xcalloc(1, sizeof *pending);

    pending->id = bytes_dup(id);
    pending->classic = classic;
    peer_hold(&pending->peer, peer);
    pending->timer.fire = on_due;
    timer_start(classic->env->clock, &pending->timer, STATE_TIME, timeout_ms);
    MAP_ADD(by_id, classic->pending_ids, pending->id, pending);
    classic->group->groups->pending_id_count++;
}

bool pending_ids_contain(const struct classic_group *classic, struct bytes id)
{
    return find(classic, id) != NULL;
}

bool pending_ids_remove(struct classic_group *classic, struct bytes id)
{
    struct pending_id *pending = find(classic, id);

    if (pending == NULL)
        return false;
    free_pending_id(classic, pending);
    return true;
}

int64_t pending_ids_last_due_ms(const struct classic_group *classic)
{
    int64_t due_ms = 0;

    for (struct pending_id *each = classic->pending_ids; each != NULL; each = each->by_id.next)
        due_ms = MAX(due_ms, each->timer.due_ms);
    return due_ms;
}

bool pending_ids_any_present(const struct classic_group *classic)
{
    for (struct pending_id *each = classic->pending_ids; each != NULL; each = each->by_id.next) {
        if (peer_is_present(each->peer))
            return true;
    }
    return false;
}

void pending_ids_spare(struct classic_group *classic, int64_t skip_ms)
{
    struct clock *clock = classic->env->clock;

    for (struct pending_id *each = classic->pending_ids; each != NULL; each = each->by_id.next) {
        if (peer_is_present(each->peer))
            timer_start(clock, &each->timer, STATE_TIME,
                        each->timer.due_ms - clock->now_ms + skip_ms);
    }
}

void pending_ids_clear(struct classic_group *classic)
{
    struct pending_id *pending, *next;

    HASH_ITER (by_id, classic->pending_ids, pending, next)
        free_pending_id(classic, pending);
}
