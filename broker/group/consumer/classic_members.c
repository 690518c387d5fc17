#include "broker/group/consumer/classic_members.h"

#include <stdlib.h>

#include "broker/group/consumer/admission.h"
#include "broker/group/consumer/embedded.h"
#include "broker/group/consumer/epochs.h"
#include "broker/group/consumer/leaving.h"
#include "broker/group/consumer/membership.h"
#include "broker/group/consumer/migration.h"
#include "broker/group/consumer/reconcile.h"

enum {
    FIRST_VERSION_TO_NEED_AN_ID = 4
};

struct join {
    struct consumer_group *group;
    struct exchange *exchange;
    const struct join_group_request *request;
    struct bytes member_id;
    struct verdict verdict;
    struct member_update update;
};

static bool shares_a_protocol(const struct join *join)
{
    FOR_EACH (protocol, join->request->protocols)
        if (consumer_group_supports(join->group, protocol->name))
            return bytes_equal(join->request->protocol_type, BYTES("consumer"));
    return false;
}

static bool find_joiner(struct join *join)
{
    const struct group *core = join->group->core;
    const struct join_group_request *request = join->request;
    struct member_update *update = &join->update;
    bool is_static = !bytes_is_null(request->group_instance_id),
         has_id = request->member_id.size > 0;

    if (join->group->env->settings->group_consumer_migration_policy == MIGRATION_DISABLED)
        return verdict_fail(&join->verdict, KAFKA_INCONSISTENT_GROUP_PROTOCOL);
    if (!consumer_check_room(core, join->member_id, request->group_instance_id, &join->verdict))
        return false;
    if (!shares_a_protocol(join))
        return verdict_fail(&join->verdict, KAFKA_INCONSISTENT_GROUP_PROTOCOL);
    if (!is_static && !has_id && join->exchange->version >= FIRST_VERSION_TO_NEED_AN_ID)
        return verdict_fail(&join->verdict, KAFKA_MEMBER_ID_REQUIRED);
    if (is_static && has_id)
        return consumer_find(core, join->member_id, request->group_instance_id, &update->consumer,
                             &join->verdict);
    update->consumer =
        consumer_of(is_static ? group_find_static_member(core, request->group_instance_id)
                              : group_find_member(core, join->member_id));
    update->takes_over = is_static && update->consumer != NULL;
    return true;
}

static int by_name_then_place(const void *left, const void *right)
{
    const struct join_group_request_protocol *const *a = left, *const *b = right;
    int order = bytes_compare((*a)->name, (*b)->name);
    return order != 0 ? order : (*a > *b) - (*a < *b);
}

/* In order, and each name once, so that a member counts once towards a protocol's support. */
static struct consumer_profile_protocol_array
read_protocols(struct join_group_request_protocol_array offered, struct arena *arena)
{
    const struct join_group_request_protocol **sorted =
        arena_calloc(arena, offered.count, sizeof *sorted);
    bool *is_repeat = arena_calloc(arena, offered.count, sizeof *is_repeat);
    struct consumer_profile_protocol_array protocols = {0};

    for (int32_t i = 0; i < offered.count; i++)
        sorted[i] = &offered.items[i];
    qsort(sorted, offered.count, sizeof *sorted, by_name_then_place);
    for (int32_t i = 1; i < offered.count; i++)
        is_repeat[sorted[i] - offered.items] = bytes_equal(sorted[i - 1]->name, sorted[i]->name);
    FOR_EACH (protocol, offered)
        if (!is_repeat[protocol - offered.items])
            *consumer_profile_protocol_add(arena, &protocols) =
                (struct consumer_profile_protocol){protocol->name, protocol->metadata};
    return protocols;
}

static bool read_join(struct join *join)
{
    const struct join_group_request *request = join->request;
    struct arena *arena = join->exchange->arena;
    struct consumer_profile *profile = &join->update.profile;
    const struct consumer_protocol_subscription *subscription = embedded_read_subscription(
        join->group->subscriptions.cluster, request->protocols.items[0].metadata,
        &join->update.owned, arena);

    if (subscription == NULL)
        return verdict_fail(&join->verdict, KAFKA_INCONSISTENT_GROUP_PROTOCOL);
    consumer_begin_update(&join->update, join->exchange, join->member_id,
                          request->group_instance_id);
    if (subscription->rack_id.size > 0)
        profile->rack_id = subscription->rack_id;
    if (request->rebalance_timeout_ms != -1)
        profile->rebalance_timeout_ms = request->rebalance_timeout_ms;
    profile->topics = topic_names_sorted(subscription->topics, arena);
    profile->regex = BYTES("");
    profile->session_timeout_ms = request->session_timeout_ms;
    profile->protocols = read_protocols(request->protocols, arena);
    join->update.client_reason = request->reason;
    return true;
}

/* The last KIP-848 member has come back, under its instance id, as a classic one. As in Kafka, the
 * classic group starts from the epoch before this join, even if its subscription has raised that.
 */
static bool join_and_downgrade(struct join *join, int32_t epoch_before, int32_t *generation)
{
    struct member_identity who = {join->member_id, join->request->group_instance_id,
                                  join->exchange->client_id, join->exchange->peer->host};
    struct trigger trigger = {CAUSE_MIGRATION, &who, join->request->reason};

    if (!consumer_group_needs_assignment(join->group) &&
        !consumer_advance(&join->update, &join->verdict))
        return false;
    bool is_settled = consumer_group_is_settled(join->group);
    *generation = join->update.consumer->progress.epoch;
    return migration_downgrade(join->group, epoch_before, is_settled ? NULL : &trigger) ||
           consumer_refuse_for_full_disk(&join->verdict);
}

static bool admit(struct join *join, int32_t *generation)
{
    struct consumer_group *group = join->group;
    struct member_update *update = &join->update;

    if (!find_joiner(join) || !read_join(join))
        return false;
    int32_t epoch_before = group->record.epoch;
    bool was_upgraded = update->consumer != NULL && !consumer_is_classic(update->consumer);
    if (!consumer_save_profile(group, update, join->exchange->peer, &join->verdict))
        return false;
    if (was_upgraded && !bytes_is_null(join->request->group_instance_id) &&
        migration_may_downgrade(group, group_member_count(group->core), group->classic_count))
        return join_and_downgrade(join, epoch_before, generation);
    if (!epoch_assign_if_due(group))
        return consumer_refuse_for_full_disk(&join->verdict);
    if (!consumer_advance(update, &join->verdict))
        return false;

    struct consumer *consumer = update->consumer;
    timer_stop(group->env->clock, &consumer->rebalance_deadline.timer);
    consumer_start_timeout(consumer, &consumer->sync_deadline);
    *generation = consumer->progress.epoch;
    epoch_follow_patterns(group);
    return true;
}

enum reply classic_member_join(struct group *core, struct exchange *exchange,
                               const struct join_group_request *request)
{
    struct join_group_response *response = exchange->response;
    struct join join = {core->body, exchange, request, request->member_id, {exchange->arena}};

    if (join.member_id.size == 0)
        join.member_id = consumer_new_member_id(core->groups, exchange->arena);
    if (admit(&join, &response->generation_id)) {
        response->protocol_type = request->protocol_type;
        response->protocol_name = request->protocols.items[0].name;
    } else {
        response->generation_id = -1;
        response->protocol_name = NULL_BYTES;
    }
    response->error_code = join.verdict.error;
    if (response->error_code == KAFKA_NONE || response->error_code == KAFKA_MEMBER_ID_REQUIRED)
        response->member_id = join.member_id;
    return REPLY_NOW;
}

static enum kafka_error find_classic(const struct group *core, struct bytes member_id,
                                     struct bytes instance_id, int32_t generation,
                                     struct consumer **consumer, struct arena *arena)
{
    struct verdict verdict = {arena};

    if (!consumer_find(core, member_id, instance_id, consumer, &verdict))
        return verdict.error;
    if (!consumer_is_classic(*consumer))
        return KAFKA_UNKNOWN_MEMBER_ID;
    return generation == (*consumer)->progress.epoch ? KAFKA_NONE : KAFKA_ILLEGAL_GENERATION;
}

static enum kafka_error ask_to_rejoin(struct consumer *consumer)
{
    if (!timer_is_running(&consumer->rebalance_deadline.timer))
        consumer_start_timeout(consumer, &consumer->rebalance_deadline);
    return KAFKA_REBALANCE_IN_PROGRESS;
}

static bool is_behind(const struct consumer *consumer)
{
    return consumer->progress.epoch < consumer->group->record.assignment_epoch;
}

static bool contradicts(struct bytes sent, struct bytes expected)
{
    return !bytes_is_null(sent) && !bytes_equal(sent, expected);
}

static enum kafka_error check_sync(struct consumer *consumer,
                                   const struct sync_group_request *request)
{
    if (contradicts(request->protocol_type, BYTES("consumer")) ||
        contradicts(request->protocol_name, consumer->protocols.items[0].name))
        return KAFKA_INCONSISTENT_GROUP_PROTOCOL;
    /* One that must revoke stays behind until it has, and learns what to revoke from this reply. */
    return is_behind(consumer) && consumer->progress.state != CONSUMER_REVOKING
               ? ask_to_rejoin(consumer)
               : KAFKA_NONE;
}

enum reply classic_member_sync(struct group *core, struct exchange *exchange,
                               const struct sync_group_request *request)
{
    struct sync_group_response *response = exchange->response;
    struct consumer *consumer;

    response->error_code = find_classic(core, request->member_id, request->group_instance_id,
                                        request->generation_id, &consumer, exchange->arena);
    if (response->error_code == KAFKA_NONE)
        response->error_code = check_sync(consumer, request);
    if (response->error_code != KAFKA_NONE)
        return REPLY_NOW;
    timer_stop(consumer->group->env->clock, &consumer->sync_deadline.timer);
    member_heard(&consumer->member, exchange->peer);
    consumer_renew_session(consumer);
    response->protocol_type = request->protocol_type;
    response->protocol_name = request->protocol_name;
    response->assignment =
        embedded_write_assignment(core->groups->cluster, consumer->assigned,
                                  consumer->protocols.items[0].metadata, exchange->arena);
    return REPLY_NOW;
}

enum reply classic_member_heartbeat(struct group *core, struct exchange *exchange,
                                    const struct heartbeat_request *request)
{
    struct heartbeat_response *response = exchange->response;
    struct consumer *consumer;

    response->error_code = find_classic(core, request->member_id, request->group_instance_id,
                                        request->generation_id, &consumer, exchange->arena);
    if (response->error_code != KAFKA_NONE)
        return REPLY_NOW;
    member_heartbeat(&consumer->member, exchange->peer);
    consumer_renew_session(consumer);
    if (is_behind(consumer) || consumer->progress.state == CONSUMER_REVOKING ||
        (consumer->progress.state == CONSUMER_WAITING && !consumer_waits_for_others(consumer)))
        response->error_code = ask_to_rejoin(consumer);
    return REPLY_NOW;
}

/* An administrator names a static member by its instance id alone. */
static enum kafka_error find_leaver(const struct group *core,
                                    const struct leave_group_response_member *named,
                                    struct consumer **consumer)
{
    if (bytes_is_null(named->group_instance_id))
        *consumer = consumer_of(group_find_member(core, named->member_id));
    else
        *consumer = consumer_of(group_find_static_member(core, named->group_instance_id));
    if (*consumer == NULL)
        return KAFKA_UNKNOWN_MEMBER_ID;
    return named->member_id.size == 0 ||
                   bytes_equal(named->member_id, (*consumer)->member.identity.id)
               ? KAFKA_NONE
               : KAFKA_FENCED_INSTANCE_ID;
}

void classic_members_leave(struct group *core, const struct leave_group_request *request,
                           struct leave_group_response *response)
{
    struct consumer **leavers = xcalloc(response->members.count + 1, sizeof *leavers);
    struct bytes reason =
        request->members.count > 0 ? request->members.items[0].reason : NULL_BYTES;
    size_t count = 0;

    FOR_EACH (named, response->members) {
        struct consumer *consumer;
        named->error_code = find_leaver(core, named, &consumer);
        if (named->error_code == KAFKA_NONE && !consumer->is_leaving) {
            consumer->is_leaving = true;
            leavers[count++] = consumer;
        }
    }
    if (count > 0 && !consumers_remove(leavers, count, CAUSE_LEAVE, reason))
        response->error_code = KAFKA_COORDINATOR_NOT_AVAILABLE;
    free(leavers);
}
