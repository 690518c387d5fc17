#include "broker/group/classic/records.h"

#include <assert.h>

#include "broker/group/classic/consumers.h"
#include "broker/group/classic/members.h"
#include "broker/group/classic/protocols.h"

static struct join_group_request_protocol_array
offered_by(const struct classic_group_record_member *stored, struct arena *arena)
{
    struct join_group_request_protocol_array offered = {0};

    ARRAY_RESERVE(arena, &offered, stored->protocols.count);
    FOR_EACH (protocol, stored->protocols)
        *join_group_request_protocol_add(arena, &offered) =
            (struct join_group_request_protocol){protocol->name, protocol->metadata};
    return offered;
}

static void set_timeouts(struct member *member, int32_t session_ms, int32_t rebalance_ms)
{
    member->session_timeout_ms = session_ms;
    member->rebalance_timeout_ms = rebalance_ms == -1 ? session_ms : rebalance_ms;
}

/* A record has only the protocol in use, so a live member keeps the others that it offers. Gives
 * whether they changed. */
static bool load_offers(struct classic_member *member,
                        struct join_group_request_protocol_array offered)
{
    struct bytes present = protocols_metadata(member);

    if (offered.count == 1 && !bytes_is_null(present) &&
        bytes_equal(present, offered.items[0].metadata))
        return false;
    protocols_set(member, offered);
    return true;
}

static bool has_these_members(const struct group *group, const struct classic_group_record *record)
{
    const struct classic_group_record_member *stored = record->members.items;

    if (group->type != &classic_group_type || group_member_count(group) != record->members.count)
        return false;
    FOR_EACH_MEMBER (member, group) {
        if (!bytes_equal(member->identity.id, stored++->member_id))
            return false;
    }
    return true;
}

/* Gives whether a subscription changed. */
static bool load_members(struct classic_group *classic, const struct classic_group_record *record)
{
    struct arena *arena = store_arena(classic->env->store);
    struct member *next = classic->group->members;
    bool has_changed = false;

    FOR_EACH (stored, record->members) {
        const struct member_identity identity = {stored->member_id, stored->instance_id,
                                                 stored->client_id, stored->client_host};
        struct classic_member *member =
            next != NULL ? as_classic(next) : classic_add_member(classic, &identity);
        next = member->member.by_id.next;
        set_timeouts(&member->member, stored->session_timeout_ms, stored->rebalance_timeout_ms);
        has_changed |= load_offers(member, offered_by(stored, arena));
        classic_set_assignment(member, stored->assignment);
    }
    return has_changed;
}

/* A live group has the record's members already, and they keep what they have parked. */
static void load_group(struct group *group, const struct classic_group_record *record)
{
    if (!has_these_members(group, record))
        group_set_type(group, &classic_group_type);
    struct classic_group *classic = group->body;
    bool has_new_topics = !bytes_equal(classic->protocol_name, record->protocol);

    classic->was_loaded_stale = record->is_stale;
    classic->state = record->members.count > 0 ? CLASSIC_STABLE : CLASSIC_EMPTY;
    classic->state_since_ms = record->state_since_ms;
    classic->is_first_round = false;
    classic->generation = record->generation;
    bytes_replace(&classic->protocol_type, record->protocol_type);
    bytes_replace(&classic->protocol_name, record->protocol);
    has_new_topics |= load_members(classic, record);

    struct classic_member *leader = classic_find(classic, record->leader);
    if (leader != NULL)
        classic->leader = leader;
    if (bytes_is_null(classic->protocol_name))
        classic->protocol_name = bytes_dup(protocols_select(classic));
    if (has_new_topics || group->members == NULL)
        consumers_read_topics(classic);
}

static void apply_group(void *groups, const void *raw_key, const void *record)
{
    const struct classic_group_key *key = raw_key;

    if (record == NULL) {
        group_clear_type(groups_find(groups, key->group), &classic_group_type);
        return;
    }
    struct group *group = groups_require(groups, key->group);
    load_group(group, record);
    struct classic_group *classic = group->body;
    classic->is_recorded = true;
    classic->restart_records = 0;
}

static void apply_restart(void *groups, const void *raw_key, const void *value)
{
    const struct classic_restart_key *key = raw_key;
    const struct classic_restart_record *record = value;
    struct group *group = groups_find(groups, key->group);

    if (record == NULL || group == NULL || group->type != &classic_group_type)
        return;
    struct classic_group *classic = group->body;
    struct member *member = group_find_static_member(group, record->instance_id);
    classic->restart_records = key->number + 1;
    if (member == NULL)
        return;
    struct join_group_request_protocol protocol = {classic->protocol_name, record->metadata};
    struct member_identity identity = member->identity;
    identity.id = record->member_id;
    member_set_identity(member, &identity);
    set_timeouts(member, record->session_timeout_ms, record->rebalance_timeout_ms);
    load_offers(as_classic(member), (struct join_group_request_protocol_array){&protocol, 1});
}

static const struct record_type group_record_type = {
    FIRST_GROUP_RECORD + 2,       "classic_group", &classic_group_key_schema,
    &classic_group_record_schema, apply_group,
};

static const struct record_type restart_type = {
    FIRST_GROUP_RECORD + 3,
    "classic_restart",
    &classic_restart_key_schema,
    &classic_restart_record_schema,
    apply_restart,
    GROUP_ID,
    offsetof(struct classic_restart_key, group),
};

void classic_register_records(struct groups *groups)
{
    store_register(groups->env->store, &group_record_type, groups);
    store_register(groups->env->store, &restart_type, groups);
}

/* Borrows from the group. Like Kafka's, it has only the protocol in use. */
static struct classic_group_record record_of(const struct classic_group *classic,
                                             struct arena *arena)
{
    struct classic_group_record record = {
        .protocol_type = classic->protocol_type,
        .protocol = classic->protocol_name,
        .generation = classic->generation,
        .leader = classic->leader != NULL ? classic->leader->member.identity.id : NULL_BYTES,
        .state_since_ms = classic->state_since_ms,
    };

    ARRAY_RESERVE(arena, &record.members, group_member_count(classic->group));
    FOR_EACH_MEMBER (member, classic->group) {
        struct classic_group_record_protocol *protocol = arena_alloc(arena, sizeof *protocol);
        as_classic(member)->place = record.members.count;
        protocol->name = classic->protocol_name;
        protocol->metadata = protocols_metadata(as_classic(member));
        *classic_group_record_member_add(arena, &record.members) =
            (struct classic_group_record_member){
                .member_id = member->identity.id,
                .instance_id = member->identity.instance_id,
                .client_id = member->identity.client_id,
                .client_host = member->identity.client_host,
                .session_timeout_ms = member->session_timeout_ms,
                .rebalance_timeout_ms = member->rebalance_timeout_ms,
                .protocols = {protocol, 1},
                .assignment = as_classic(member)->assignment,
            };
    }
    return record;
}

static void stage_group(struct store *store, struct bytes id,
                        const struct classic_group_record *record)
{
    store_stage(store, &group_record_type, &(struct classic_group_key){id}, record);
}

static void stage_restart_removals(const struct classic_group *classic)
{
    for (int32_t number = 0; number < classic->restart_records; number++)
        store_stage(classic->env->store, &restart_type,
                    &(struct classic_restart_key){classic->group->id, number}, NULL);
}

static void stage_whole(const struct classic_group *classic,
                        const struct classic_group_record *record)
{
    stage_restart_removals(classic);
    stage_group(classic->env->store, classic->group->id, record);
}

bool classic_store_assignment(struct classic_group *classic,
                              struct sync_group_request_assignment_array given)
{
    struct classic_group_record record = record_of(classic, store_arena(classic->env->store));

    assert(classic->state == CLASSIC_COMPLETING && classic->joined_count == 0);
    record.state_since_ms = classic->env->clock->now_ms;
    FOR_EACH (stored, record.members)
        stored->assignment = NULL_BYTES;
    FOR_EACH (each, given) {
        const struct classic_member *member = classic_find(classic, each->member_id);
        if (member != NULL)
            record.members.items[member->place].assignment = each->assignment;
    }
    stage_whole(classic, &record);
    return store_commit(classic->env->store);
}

void classic_store_empty(struct classic_group *classic)
{
    const struct classic_group_record record = {
        .protocol_type = classic->protocol_type,
        .generation = classic->generation + 1,
        .state_since_ms = classic->env->clock->now_ms,
    };

    assert(classic->group->members == NULL && classic->leader == NULL);
    stage_whole(classic, &record);
    if (store_commit(classic->env->store))
        return;
    log_warning(classic->env->logger, "group %.*s: the disk has no room to record that it is empty",
                BYTES_ARGS(classic->group->id));
    load_group(classic->group, &record);
}

bool classic_store_restart(struct classic_member *member, struct bytes id,
                           const struct join_group_request *request)
{
    struct classic_group *classic = group_of(member);
    struct store *store = classic->env->store;
    struct classic_restart_key key = {classic->group->id, classic->restart_records};
    const struct classic_restart_record record = {
        .instance_id = request->group_instance_id,
        .member_id = id,
        .session_timeout_ms = request->session_timeout_ms,
        .rebalance_timeout_ms = request->rebalance_timeout_ms,
        .metadata = protocols_offered_metadata(classic, request->protocols),
    };

    assert(classic->state == CLASSIC_STABLE);
    if (key.number >= group_member_count(classic->group)) {
        const struct classic_group_record whole = record_of(classic, store_arena(store));
        stage_whole(classic, &whole);
        key.number = 0;
    }
    store_stage(store, &restart_type, &key, &record);
    return store_commit(store);
}

bool classic_create(struct groups *groups, struct group *replaced, struct bytes id)
{
    const struct classic_group_record record = {.state_since_ms = groups->env->clock->now_ms};

    if (replaced != NULL)
        replaced->type->stage_removal(replaced);
    stage_group(groups->env->store, id, &record);
    return store_commit(groups->env->store);
}

void classic_stage_removal(struct group *group)
{
    stage_whole(group->body, NULL);
}

static void export_member(struct classic_group_record_member *exported,
                          const struct classic_member *member, struct arena *arena)
{
    struct bytes *texts[] = {&exported->member_id, &exported->instance_id, &exported->client_id,
                             &exported->client_host, &exported->assignment};

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_copy(arena, *texts[i]);
    exported->protocols.count = 0;
    for (const struct offer *offer = member->offers; offer < member->offers + member->offer_count;
         offer++) {
        *classic_group_record_protocol_add(arena, &exported->protocols) =
            (struct classic_group_record_protocol){arena_copy(arena, offer->protocol->name),
                                                   arena_copy(arena, offer->metadata)};
    }
}

struct classic_group_record classic_export(const struct group *group, struct arena *arena)
{
    struct classic_group_record record = record_of(group->body, arena);
    struct classic_group_record_member *next = record.members.items;

    record.protocol_type = arena_copy(arena, record.protocol_type);
    record.protocol = arena_copy(arena, record.protocol);
    record.leader = arena_copy(arena, record.leader);
    FOR_EACH_MEMBER (member, group)
        export_member(next++, as_classic(member), arena);
    return record;
}

void classic_stage_import(struct group *group, struct classic_group_record *record)
{
    record->state_since_ms = group->groups->env->clock->now_ms;
    stage_group(group->groups->env->store, group->id, record);
}
