#include "broker/group/classic/pending_ids.h"

#include "broker/base/time_skips.h"

struct pending_id {
    struct bytes id;
    struct classic_group *classic;
    struct peer *peer;
    struct deadline deadline;
    void (*after_expiry)(struct classic_group *classic);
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
    timer_stop(classic->env->clock, &pending->deadline.timer);
    peer_hold(&pending->peer, NULL);
    bytes_free(pending->id);
    free(pending);
}

static void on_due(struct timer *timer)
{
    struct pending_id *pending = CONTAINER_OF(timer, struct pending_id, deadline.timer);
    void (*after_expiry)(struct classic_group *classic) = pending->after_expiry;
    struct classic_group *classic = pending->classic;

    skip_report_add(classic->env, "pending_id_expiry", classic->group->id, pending->id);
    free_pending_id(classic, pending);
    after_expiry(classic);
}

void pending_ids_add(struct classic_group *classic, struct bytes id, struct peer *peer,
                     int32_t timeout_ms, void (*after_expiry)(struct classic_group *classic))
{
    struct pending_id *pending = xcalloc(1, sizeof *pending);

    pending->id = bytes_dup(id);
    pending->classic = classic;
    peer_hold(&pending->peer, peer);
    pending->deadline.timer.fire = on_due;
    pending->after_expiry = after_expiry;
    deadline_start(classic->env->clock, &pending->deadline, &pending->peer, timeout_ms);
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
        due_ms = MAX(due_ms, each->deadline.timer.due_ms);
    return due_ms;
}

bool pending_ids_have_longer(const struct classic_group *classic)
{
    for (struct pending_id *each = classic->pending_ids; each != NULL; each = each->by_id.next) {
        if (shared_deadline_extra_ms(classic->env->clock, &classic->phase, each->peer) > 0)
            return true;
    }
    return false;
}

void pending_ids_clear(struct classic_group *classic)
{
    struct pending_id *pending, *next;

    HASH_ITER (by_id, classic->pending_ids, pending, next)
        free_pending_id(classic, pending);
}
