#include "broker/group/member.h"

#include <assert.h>

#include "broker/base/time_skips.h"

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

bool group_is_settled(const struct group *group)
{
    const struct group_summary summary = group_summarize(group);

    if (strcmp(summary.state, "Stable") != 0 || summary.expects_second_round)
        return false;
    FOR_EACH_MEMBER (member, group) {
        if (group->type->awaits(member).action != NULL)
            return false;
    }
    return true;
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

struct member_identity member_identity_dup(const struct member_identity *from)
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

void member_identity_free(struct member_identity *identity)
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

static void on_session_due(struct timer *timer)
{
    struct member *member = CONTAINER_OF(timer, struct member, session.timer);
    struct group *group = member->group;

    if (group_has_coordinator(group) && !group->type->expire_member(member, CAUSE_SESSION_EXPIRY))
        deadline_retry_later(clock_of(member), &member->session);
}

void member_add(struct group *group, struct member *member, const struct member_identity *identity)
{
    member->group = group;
    member->identity = member_identity_dup(identity);
    member->session.timer.fire = on_session_due;
    member->pulse.heard_ms = clock_of(member)->real_ms;
    enlist(member);
    group->groups->member_count++;
    GROUP_EMIT(group, EVENT_GROUP_CHANGED);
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
    struct member_identity copy = member_identity_dup(identity);
    delist(member);
    member_identity_free(&member->identity);
    member->identity = copy;
    enlist(member);
}

void member_remove(struct member *member)
{
    struct group *group = member->group;

    timer_stop(clock_of(member), &member->session.timer);
    peer_hold(&member->peer, NULL);
    delist(member);
    member_identity_free(&member->identity);
    assert(group->groups->member_count > 0);
    group->groups->member_count--;
    GROUP_EMIT(group, EVENT_GROUP_CHANGED);
}

void member_leave(struct member *member, enum rebalance_cause cause)
{
    struct group *group = member->group;

    if (cause == CAUSE_SESSION_EXPIRY || cause == CAUSE_REBALANCE_TIMEOUT ||
        cause == CAUSE_SYNC_TIMEOUT)
        skip_report_add(group->groups->env, rebalance_cause_name(cause), group->id,
                        member->identity.id);
    GROUP_EMIT(group, EVENT_MEMBER_LEFT, .member = member, .cause = cause);
}

void member_heard(struct member *member, struct peer *peer)
{
    member->pulse.heard_ms = clock_of(member)->real_ms;
    if (member->peer == peer)
        return;
    peer_hold(&member->peer, peer);
    GROUP_EMIT(member->group, EVENT_MEMBER_CONNECTED, .member = member);
}

void member_heartbeat(struct member *member, struct peer *peer)
{
    struct member_pulse *pulse = &member->pulse;

    GROUP_EMIT(member->group, EVENT_MEMBER_HEARTBEAT, .member = member);
    member_heard(member, peer);
    if (pulse->heartbeat_ms != 0)
        pulse->interval_ms = (int32_t)MIN(pulse->heard_ms - pulse->heartbeat_ms, INT32_MAX / 4);
    pulse->heartbeat_ms = pulse->heard_ms;
    pulse->is_held = false;
}

void member_renew_session(struct member *member)
{
    deadline_start(clock_of(member), &member->session, &member->peer, member->session_timeout_ms);
}

void member_change_activity(struct member *member, enum group_event_kind kind)
{
    member->pulse.heartbeat_ms = 0;
    GROUP_EMIT(member->group, kind, .member = member);
}

struct carried_member {
    struct bytes id;
    struct peer *peer;
    struct member_pulse pulse;
    struct member_lane *lane;
};

bool group_commit_conversion(struct group *group)
{
    struct arena arena = {0};
    struct carried_member *first = arena_calloc(&arena, group_member_count(group), sizeof *first);
    struct carried_member *end = first;

    FOR_EACH_MEMBER (member, group) {
        *end = (struct carried_member){arena_copy(&arena, member->identity.id), NULL, member->pulse,
                                       member->lane};
        peer_hold(&end++->peer, member->peer);
    }
    bool is_recorded = store_commit(group->groups->env->store);
    for (struct carried_member *each = first; each < end; each++) {
        struct member *member = is_recorded ? group_find_member(group, each->id) : NULL;
        if (member != NULL) {
            peer_hold(&member->peer, each->peer);
            member->pulse = each->pulse;
            member->lane = each->lane;
            GROUP_EMIT(group, EVENT_MEMBER_MOVED, .member = member);
        }
        peer_hold(&each->peer, NULL);
    }
    arena_free(&arena);
    return is_recorded;
}
