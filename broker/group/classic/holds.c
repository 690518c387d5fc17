#include "broker/group/classic/holds.h"

#include "broker/group/classic/replies.h"

enum {
    /* A reply that comes after the next heartbeat was due makes some clients skip that one. */
    RELEASE_MARGIN_MS = 60,
    LONGEST_RESTING_HOLD_MS = 7000, /* franz-go gives a request up after 10 s. */
    LONGEST_SYNC_HOLD_MS = 500,
};

enum pace {
    PACE_UNKNOWN, /* It may do nothing else until the reply comes, so it is never held. */
    PACE_FIXED,   /* It counts its interval from each request. */
    PACE_RESTING, /* It counts from each reply, so the longer the hold, the better. */
};

/* Only clients that were measured to gain: sarama and KafkaJS stop delivering while they wait. */
static enum pace pace_of(const struct classic_member *member, const struct peer *peer)
{
    static const struct {
        const char *prefix;
        enum pace pace;
    } clients[] = {
        {"apache-kafka-java", PACE_FIXED},
        {"librdkafka", PACE_FIXED},
        {"confluent-kafka", PACE_FIXED},
        {"aiokafka", PACE_FIXED},
        {"kgo", PACE_RESTING},
        {"platformatic-kafka", PACE_RESTING},
    };
    /* aiokafka names itself only in its default client id. */
    struct bytes name =
        peer->software.size > 0 ? peer->software : member->member.identity.client_id;

    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        size_t size = strlen(clients[i].prefix);
        if (name.size >= size && memcmp(name.data, clients[i].prefix, size) == 0)
            return clients[i].pace;
    }
    return PACE_UNKNOWN;
}

void hold_release(struct classic_member *member, enum kafka_error error)
{
    struct exchange *exchange = member->held;

    if (exchange == NULL)
        return;
    member->held = NULL;
    timer_stop(group_of(member)->env->clock, &member->hold_timer);
    if (peer_is_present(exchange->peer)) {
        member_heard(&member->member, exchange->peer);
        member_renew_session(&member->member);
    }
    if (member->holds_sync)
        classic_fill_sync(member, exchange->response, error);
    else
        ((struct heartbeat_response *)exchange->response)->error_code = error;
    exchange_finish(exchange);
}

static void on_hold_due(struct timer *timer)
{
    hold_release(CONTAINER_OF(timer, struct classic_member, hold_timer), KAFKA_NONE);
}

static void on_hurry(struct exchange *exchange)
{
    hold_release(exchange->holder, KAFKA_NONE);
}

static void hold(struct classic_member *member, struct exchange *exchange, bool is_sync, int32_t ms)
{
    hold_release(member, KAFKA_NONE);
    member->held = exchange;
    member->holds_sync = is_sync;
    exchange->holder = member;
    exchange->hurry = on_hurry;
    exchange->yields = true;
    member->hold_timer.fire = on_hold_due;
    timer_start(group_of(member)->env->clock, &member->hold_timer, REAL_TIME, ms);
}

bool hold_heartbeat(struct classic_member *member, struct exchange *exchange)
{
    enum pace pace = pace_of(member, exchange->peer);
    int32_t ms = 0;

    if (pace == PACE_FIXED)
        ms = member->member.pulse.interval_ms - RELEASE_MARGIN_MS;
    /* franz-go sends a heartbeat before it ends a transaction, and waits for the reply. */
    if (pace == PACE_RESTING && !member->uses_transactions)
        ms = LONGEST_RESTING_HOLD_MS;
    if (ms <= 0)
        return false;
    hold(member, exchange, false, MIN(ms, member->member.session_timeout_ms / 3));
    member->member.pulse.is_held = true;
    return true;
}

/* A newcomer gets nothing until the second round of a cooperative rebalance, and would hear of that
 * round only at its first heartbeat. */
bool hold_sync(struct classic_member *member, struct exchange *exchange)
{
    if (!group_of(member)->env->settings->fast || member->must_revoke ||
        member->assigned_count > 0 || !group_of(member)->expects_second_round ||
        pace_of(member, exchange->peer) == PACE_UNKNOWN)
        return false;
    hold(member, exchange, true, LONGEST_SYNC_HOLD_MS);
    return true;
}
