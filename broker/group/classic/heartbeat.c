/* Heartbeat, and holding its reply under --fast so that a rebalance can be announced at once. */
#include "broker/group/classic/state.h"

/* A reply that comes after the next heartbeat was due makes some clients skip that one. */
enum {
    RELEASE_MARGIN_MS = 60
};

void classic_answer_heartbeat(struct classic_member *member, enum kafka_error error)
{
    struct exchange *exchange = member->held_heartbeat;

    if (exchange == NULL)
        return;
    member->held_heartbeat = NULL;
    timer_stop(group_of(member)->env->clock, &member->hold_timer);
    if (peer_is_present(exchange->peer)) {
        member_heard(&member->member, exchange->peer);
        member_renew_session(&member->member);
    }
    ((struct heartbeat_response *)exchange->response)->error_code = error;
    exchange_finish(exchange);
}

static void on_hold_due(struct timer *timer)
{
    classic_answer_heartbeat(CONTAINER_OF(timer, struct classic_member, hold_timer), KAFKA_NONE);
}

static void on_hurry(struct exchange *exchange)
{
    classic_answer_heartbeat(exchange->holder, KAFKA_NONE);
}

/* These clients heartbeat in the background, at a fixed pace. Others would wait for the reply. */
static bool gains_from_hold(const struct peer *peer)
{
    static const char *const prefixes[] = {"apache-kafka-java", "librdkafka", "confluent-kafka",
                                           "kgo"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        size_t size = strlen(prefixes[i]);
        if (peer->software.size >= size && memcmp(peer->software.data, prefixes[i], size) == 0)
            return true;
    }
    return false;
}

static enum reply hold(struct classic_member *member, struct exchange *exchange)
{
    int32_t interval_ms =
        MIN(history_heartbeat_interval_ms(&member->member), member->member.session_timeout_ms / 3);

    if (interval_ms <= RELEASE_MARGIN_MS || !gains_from_hold(exchange->peer))
        return REPLY_NOW;
    classic_answer_heartbeat(member, KAFKA_NONE);
    member->held_heartbeat = exchange;
    exchange->holder = member;
    exchange->hurry = on_hurry;
    exchange->yields = true;
    member->hold_timer.fire = on_hold_due;
    timer_start(group_of(member)->env->clock, &member->hold_timer, REAL_TIME,
                interval_ms - RELEASE_MARGIN_MS);
    return REPLY_PARKED;
}

enum reply classic_heartbeat(struct group *group, struct exchange *exchange,
                             const struct heartbeat_request *request)
{
    struct classic_group *classic = group->body;
    struct heartbeat_response *response = exchange->response;
    struct classic_member *member;
    enum kafka_error error = classic_identify_current(
        classic, request->member_id, request->group_instance_id, request->generation_id, &member);

    response->error_code = error;
    if (error != KAFKA_NONE)
        return REPLY_NOW;
    history_member_heartbeat(&member->member);
    member_heard(&member->member, exchange->peer);
    member_renew_session(&member->member);
    if (classic->state == CLASSIC_PREPARING) {
        response->error_code = KAFKA_REBALANCE_IN_PROGRESS;
        return REPLY_NOW;
    }
    return classic->env->settings->fast ? hold(member, exchange) : REPLY_NOW;
}
