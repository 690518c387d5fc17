/* A classic group in the journal. Between rebalances that finish, its state is only in memory, as
 * in Kafka: a restart goes back to the last stable generation. */
#include "broker/group/classic/state.h"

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

static void load_member(struct classic_group *classic,
                        const struct classic_group_record_member *stored)
{
    const struct member_identity identity = {stored->member_id, stored->instance_id,
                                             stored->client_id, stored->client_host};
    struct classic_member *member = classic_add_member(classic, &identity);

    set_timeouts(&member->member, stored->session_timeout_ms, stored->rebalance_timeout_ms);
    protocols_set(member, offered_by(stored, store_arena(classic->env->store)));
    classic_set_assignment(member, stored->assignment);
}

static void load_group(struct group *group, const struct classic_group_record *record)
{
    struct classic_group *classic = classic_new_body(group);

    group_set_type(group, &classic_ops, classic);
    classic->is_recorded = true;
    classic->was_loaded_stale = record->is_stale;
    classic->state = record->members.count > 0 ? CLASSIC_STABLE : CLASSIC_EMPTY;
    classic->state_since_ms = record->state_since_ms;
    classic->generation = record->generation;
    classic->protocol_type = bytes_dup(record->protocol_type);
    classic->protocol_name = bytes_dup(record->protocol);
    FOR_EACH (stored, record->members)
        load_member(classic, stored);

    struct classic_member *leader = classic_find(classic, record->leader);
    if (leader != NULL)
        classic->leader = leader;
    if (bytes_is_null(classic->protocol_name))
        classic->protocol_name = bytes_dup(protocols_select(classic));
    consumers_read_topics(classic);
}

static bool is_storing(const struct group *group)
{
    return group->ops == &classic_ops && ((struct classic_group *)group->body)->is_storing;
}

static void apply_group(void *groups, const void *raw_key, const void *record)
{
    const struct classic_group_key *key = raw_key;

    if (record == NULL) {
        group_clear_type(groups_find(groups, key->group), &classic_ops);
        return;
    }
    struct group *group = groups_require(groups, key->group);
    if (!is_storing(group))
        load_group(group, record);
}

static void load_restart(struct member *member, const struct classic_restart_record *record)
{
    struct join_group_request_protocol protocol = {group_of(as_classic(member))->protocol_name,
                                                   record->metadata};
    struct member_identity identity = member->identity;

    identity.id = record->member_id;
    member_set_identity(member, &identity);
    set_timeouts(member, record->session_timeout_ms, record->rebalance_timeout_ms);
    protocols_set(as_classic(member), (struct join_group_request_protocol_array){&protocol, 1});
}

static void apply_restart(void *groups, const void *raw_key, const void *value)
{
    const struct classic_restart_key *key = raw_key;
    const struct classic_restart_record *record = value;
    struct group *group = groups_find(groups, key->group);

    if (record == NULL || group == NULL || group->ops != &classic_ops)
        return;
    struct classic_group *classic = group->body;
    struct member *member = group_find_static_member(group, record->instance_id);
    classic->restart_records = key->number + 1;
    if (member != NULL && !classic->is_storing)
        load_restart(member, record);
}

static const struct record_type group_type = {
    FIRST_GROUP_RECORD + 2,       "classic_group", &classic_group_key_schema,
    &classic_group_record_schema, apply_group,
};

static const struct record_type restart_type = {
    FIRST_GROUP_RECORD + 3,         "classic_restart", &classic_restart_key_schema,
    &classic_restart_record_schema, apply_restart,
};

void classic_register_records(struct groups *groups)
{
    store_register(groups->env->store, &group_type, groups);
    store_register(groups->env->store, &restart_type, groups);
}

bool classic_is_recorded(const struct group *group)
{
    return ((const struct classic_group *)group->body)->is_recorded;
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
    store_stage(store, &group_type, &(struct classic_group_key){id}, record);
}

static void stage_restart_removals(const struct classic_group *classic)
{
    for (int32_t number = 0; number < classic->restart_records; number++)
        store_stage(classic->env->store, &restart_type,
                    &(struct classic_restart_key){classic->group->id, number}, NULL);
}

static bool commit_own_state(struct classic_group *classic)
{
    classic->is_storing = true;
    bool is_stored = store_commit(classic->env->store);
    classic->is_storing = false;
    return is_stored;
}

bool classic_store(struct classic_group *classic)
{
    struct store *store = classic->env->store;
    const struct classic_group_record record = record_of(classic, store_arena(store));

    stage_restart_removals(classic);
    stage_group(store, classic->group->id, &record);
    if (!commit_own_state(classic))
        return false;
    classic->is_recorded = true;
    classic->restart_records = 0;
    return true;
}

bool classic_store_restart(struct classic_member *member)
{
    struct classic_group *classic = group_of(member);
    const struct classic_restart_key key = {classic->group->id, classic->restart_records};
    const struct classic_restart_record record = {
        .instance_id = member->member.identity.instance_id,
        .member_id = member->member.identity.id,
        .session_timeout_ms = member->member.session_timeout_ms,
        .rebalance_timeout_ms = member->member.rebalance_timeout_ms,
        .metadata = protocols_metadata(member),
    };

    if (classic->restart_records >= group_member_count(classic->group))
        return classic_store(classic);
    store_stage(classic->env->store, &restart_type, &key, &record);
    return commit_own_state(classic);
}

bool classic_create(struct groups *groups, struct group *replaced, struct bytes id)
{
    const struct classic_group_record record = {.state_since_ms = groups->env->clock->now_ms};

    if (replaced != NULL)
        replaced->ops->stage_removal(replaced);
    stage_group(groups->env->store, id, &record);
    return store_commit(groups->env->store);
}

void classic_stage_removal(struct group *group)
{
    const struct classic_group *classic = group->body;

    stage_restart_removals(classic);
    stage_group(classic->env->store, group->id, NULL);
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
