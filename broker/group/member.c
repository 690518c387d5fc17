#include "broker/group/member.h"

#include "broker/group/history/history.h"
#include "broker/group/history/lane.h"

enum {
    EXPIRY_RETRY_MS = 1000
};

/* What a removed member leaves for one that is added under its id in the same turn. */
struct handover {
    struct group *group;
    struct member_lane *lane; /* Its identity is the key. */
    struct peer *peer;
    int64_t heard_ms;
    UT_hash_handle by_id;
};

/* Apart from the member, since most have none. */
struct instance {
    struct member *member;
    UT_hash_handle by_id;
};

static struct clock *clock_of(const struct member *member)
{
    return member->group->groups->env->clock;
}

struct member *group_find_member(const struct group *group, struct bytes id)
{
    struct member *member;
    MAP_FIND(by_id, group->members, id, member);
    return member;
}

struct member *group_find_static_member(const struct group *group, struct bytes instance_id)
{
    struct instance *instance;
    MAP_FIND(by_id, group->instances, instance_id, instance);
    return instance != NULL ? instance->member : NULL;
}

static struct bytes put_text(char **next, struct bytes text)
{
    struct bytes copy = {*next, text.size};

    if (text.size > 0)
        memcpy(*next, text.data, text.size);
    *next += text.size;
    *(*next)++ = '\0';
    return copy;
}

struct member_identity identity_dup(const struct member_identity *from)
{
    char *next = xmalloc(from->id.size + from->instance_id.size + from->client_id.size +
                         from->client_host.size + 4);
    struct member_identity copy = {.id = put_text(&next, from->id)};

    if (!bytes_is_null(from->instance_id))
        copy.instance_id = put_text(&next, from->instance_id);
    copy.client_id = put_text(&next, from->client_id);
    copy.client_host = put_text(&next, from->client_host);
    return copy;
}

void identity_free(struct member_identity *identity)
{
    bytes_free(identity->id);
    *identity = (struct member_identity){0};
}

static void enlist(struct member *member)
{
    MAP_ADD(by_id, member->group->members, member->identity.id, member);
    if (member_is_static(member)) {
        member->instance = xcalloc(1, sizeof *member->instance);
        member->instance->member = member;
        MAP_ADD(by_id, member->group->instances, member->identity.instance_id, member->instance);
    }
}

static void delist(struct member *member)
{
    HASH_DELETE(by_id, member->group->members, member);
    if (member->instance != NULL)
        HASH_DELETE(by_id, member->group->instances, member->instance);
    free(member->instance);
    member->instance = NULL;
}

static void end_handover(struct groups *groups, struct handover *handover)
{
    HASH_DELETE(by_id, groups->handovers, handover);
    peer_hold(&handover->peer, NULL);
    free(handover);
}

void members_drop_handovers(struct groups *groups)
{
    timer_stop(groups->env->clock, &groups->handover_timer);
    while (groups->handovers != NULL) {
        struct member_lane *lane = groups->handovers->lane;
        end_handover(groups, groups->handovers);
        lane_retire(lane, groups->env->clock->now_ms);
    }
}

static void on_handovers_due(struct timer *timer)
{
    members_drop_handovers(CONTAINER_OF(timer, struct groups, handover_timer));
}

static void leave_handover(struct member *member)
{
    struct groups *groups = member->group->groups;
    struct handover *handover = xcalloc(1, sizeof *handover);

    handover->group = member->group;
    handover->lane = lane_detach(member);
    handover->heard_ms = member->heard_ms;
    peer_hold(&handover->peer, member->peer);
    MAP_ADD(by_id, groups->handovers, handover->lane->identity->id, handover);
    groups->handover_timer.fire = on_handovers_due;
    timer_start(groups->env->clock, &groups->handover_timer, REAL_TIME, 0);
}

static void take_handover(struct member *member)
{
    struct groups *groups = member->group->groups;
    struct handover *handover;

    MAP_FIND(by_id, groups->handovers, member->identity.id, handover);
    if (handover == NULL || handover->group != member->group)
        return;
    struct member_lane *lane = handover->lane;
    member->heard_ms = handover->heard_ms;
    peer_hold(&member->peer, handover->peer);
    end_handover(groups, handover);
    lane_attach(lane, member);
}

static void on_session_due(struct timer *timer)
{
    struct member *member = CONTAINER_OF(timer, struct member, session);
    struct group *group = member->group;

    if (group_has_coordinator(group) && !group->ops->expire_member(member, CAUSE_SESSION_EXPIRY))
        member_retry_later(member, timer);
}

void member_add(struct group *group, struct member *member, const struct member_identity *identity)
{
    member->group = group;
    member->identity = identity_dup(identity);
    member->session.fire = on_session_due;
    member->heard_ms = clock_of(member)->now_ms;
    enlist(member);
    group->groups->member_count++;
    take_handover(member);
    group_notify_watchers(group);
}

static bool identity_equal(const struct member_identity *a, const struct member_identity *b)
{
    return bytes_equal(a->id, b->id) && bytes_equal(a->instance_id, b->instance_id) &&
           bytes_is_null(a->instance_id) == bytes_is_null(b->instance_id) &&
           bytes_equal(a->client_id, b->client_id) && bytes_equal(a->client_host, b->client_host);
}

void member_set_identity(struct member *member, const struct member_identity *identity)
{
    if (identity_equal(&member->identity, identity))
        return;
    struct member_identity copy = identity_dup(identity);
    delist(member);
    identity_free(&member->identity);
    member->identity = copy;
    enlist(member);
}

void member_remove(struct member *member)
{
    if (member->lane != NULL)
        leave_handover(member);
    timer_stop(clock_of(member), &member->session);
    peer_hold(&member->peer, NULL);
    delist(member);
    identity_free(&member->identity);
    member->group->groups->member_count--;
    group_notify_watchers(member->group);
}

void member_heard(struct member *member, struct peer *peer)
{
    member->heard_ms = clock_of(member)->now_ms;
    if (member->peer == peer)
        return;
    peer_hold(&member->peer, peer);
    history_member_connected(member);
}

void member_renew_session(struct member *member)
{
    member_start_timer(member, &member->session, member->session_timeout_ms);
}

void member_start_timer(const struct member *member, struct timer *timer, int64_t delay_ms)
{
    const struct groups *groups = member->group->groups;

    if (peer_is_present(member->peer))
        delay_ms += groups->env->clock->skip_left_ms;
    timer_start(groups->env->clock, timer, STATE_TIME, delay_ms);
}

void member_retry_later(const struct member *member, struct timer *timer)
{
    timer_start(clock_of(member), timer, STATE_TIME,
                EXPIRY_RETRY_MS + member->group->groups->env->clock->skip_left_ms);
}

void member_spare(const struct member *member, struct timer *timer, int64_t skip_ms)
{
    struct clock *clock = clock_of(member);

    if (timer_is_running(timer) && peer_is_present(member->peer))
        timer_start(clock, timer, STATE_TIME, MAX(timer->due_ms - clock->now_ms, 1) + skip_ms);
}
